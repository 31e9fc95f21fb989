//! Components whose fields are defined at run time.
//!
//! One whose fields are all numbers or booleans is plain bytes in its column: each field in turn,
//! little-endian, with no padding. Any other is a list of values.

mod codec;
mod definition;
mod field_type;
mod rows;
mod schema;

pub use definition::Definition;
pub use field_type::FieldType;
pub use rows::{Number, NumberField, NumberRow};
pub(crate) use schema::Schema;
