#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod compare;
mod error;
mod from_value;
mod intern;
mod lookup;
mod path;
mod plain;
mod to_value;
mod value;

pub use error::{ValueError, nearest};
pub use intern::intern;
pub use path::{Path, Step};
pub use value::Value;

/// The name under which an `Entity` shows itself to serde, as a tuple struct.
const ENTITY: &str = "ShoalEntity";

/// The most levels within a value, counting each option and newtype. It bounds the stack in use.
const MAX_DEPTH: u32 = 256;
