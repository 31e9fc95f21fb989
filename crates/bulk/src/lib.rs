#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod move_picks;
mod picks;
mod rows;

pub use picks::{Pick, Picks};
pub use rows::Rows;
