#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod catalog;
mod transition;

pub use catalog::{Catalog, EdgeId};
pub use transition::Transition;
#[doc(hidden)]
pub use transition::{Origin, Placement};
