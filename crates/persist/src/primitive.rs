//! The types from which serde builds all others.

use std::fmt;

/// One of serde's primitive types. `usize` and `isize` are `U64` and `I64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is the Rust type of the same name")]
pub enum Primitive {
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    I8,
    I16,
    I32,
    I64,
    I128,
    F32,
    F64,
    Char,
    String,
    /// What serde's `serialize_bytes` writes. A plain `Vec<u8>` is a list.
    Bytes,
}

impl Primitive {
    /// In the order of their codes in a save.
    pub(crate) const ALL: [Self; 16] = {
        use Primitive::*;
        [Bool, U8, U16, U32, U64, U128, I8, I16, I32, I64, I128, F32, F64, Char, String, Bytes]
    };

    /// The bytes that one takes in memory, not counting any on the heap.
    pub(crate) fn size(self) -> u64 {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 | Self::Char => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
            Self::U128 | Self::I128 => 16,
            Self::String | Self::Bytes => 24,
        }
    }
}

impl fmt::Display for Primitive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{self:?}");
        f.write_str(&if *self == Self::String { name } else { name.to_lowercase() })
    }
}
