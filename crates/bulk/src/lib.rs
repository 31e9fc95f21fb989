#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod move_picks;
mod permute;
mod picks;
mod refill;
mod rows;
mod sequence;

pub use picks::{Pick, Picks};
pub use rows::Rows;
#[doc(hidden)]
pub use sequence::{Sequence, Stretch};
