//! The types that a run-time field can have, and their values in serde and in bytes.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, SeqAccess, Visitor};
use serde::ser::{Error, Serialize, Serializer};
use shoal_ids::Entity;
use shoal_value::{Value, ValueError};

use super::rows::sealed::Bytes;
use crate::{ReflectError, ReflectErrorKind};

/// The most lists within one another.
pub(super) const MAX_NESTING: usize = 8;

macro_rules! field_types {
    ($($variant:ident $type:ident),*) => {
        /// The type of a field of a [`Definition`](crate::Definition).
        ///
        /// As text it is `bool`, a number's Rust name, `string`, `entity`, or a list such as `[f32]`.
        ///
        /// ```
        /// # use shoal_reflect::FieldType;
        /// assert_eq!("[u8]".parse(), Ok(FieldType::List(Box::new(FieldType::U8))));
        /// ```
        #[derive(Clone, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum FieldType {
            $(#[doc = concat!("`", stringify!($type), "`.")] $variant,)*
            /// Text.
            String,
            /// An entity or none, as an `Option<Entity>` is.
            Entity,
            /// Any number of one type.
            List(Box<FieldType>),
        }

        const NAMED: &[(&str, FieldType)] = &[
            $((stringify!($type), FieldType::$variant),)*
            ("string", FieldType::String),
            ("entity", FieldType::Entity),
        ];

        impl FieldType {
            /// The bytes of one value, if it is a number or a `bool`.
            pub(super) fn size(&self) -> Option<usize> {
                match self {
                    $(Self::$variant => Some(size_of::<$type>()),)*
                    _ => None,
                }
            }

            /// Reads a number or `bool` from the start of `bytes`.
            #[inline]
            pub(super) fn unpack(&self, bytes: &[u8]) -> Value {
                match self {
                    $(Self::$variant => $type::read(bytes).into(),)*
                    _ => unreachable!("only numbers and booleans are packed"),
                }
            }

            /// Writes a number or `bool` of this type to the start of `bytes`.
            pub(super) fn pack(&self, value: &Value, bytes: &mut [u8]) {
                match self {
                    $(Self::$variant => value.to::<$type>().expect("the value was checked").write(bytes),)*
                    _ => unreachable!("only numbers and booleans are packed"),
                }
            }
        }

        impl<'de> DeserializeSeed<'de> for Seed<'_> {
            type Value = Value;

            fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
                match self.0 {
                    $(FieldType::$variant => $type::deserialize(from).map(Value::from),)*
                    FieldType::String => String::deserialize(from).map(Value::from),
                    FieldType::Entity => Option::<Entity>::deserialize(from).map(Value::from),
                    FieldType::List(item) => from.deserialize_seq(Items(item)),
                }
            }
        }

        impl Serialize for Typed<'_> {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                match *self {
                    $(Self(FieldType::$variant, value) => value.to::<$type>().map_err(S::Error::custom)?.serialize(to),)*
                    Self(FieldType::Entity, value) => value.as_entity().serialize(to),
                    Self(FieldType::List(item), Value::List(all)) => to.collect_seq(all.iter().map(|it| Typed(item, it))),
                    Self(_, text) => text.serialize(to),
                }
            }
        }
    };
}
field_types!(Bool bool, U8 u8, U16 u16, U32 u32, U64 u64, I8 i8, I16 i16, I32 i32, I64 i64, F32 f32, F64 f64);

/// Reads a value of a field's type.
pub(super) struct Seed<'a>(pub(super) &'a FieldType);

/// Writes a value as the Rust type that its field's type stands for.
pub(super) struct Typed<'a>(pub(super) &'a FieldType, pub(super) &'a Value);

struct Items<'a>(&'a FieldType);

impl<'de> Visitor<'de> for Items<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a list of {}", self.0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element_seed(Seed(self.0)).transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }
}

impl FieldType {
    /// How many lists are within one another.
    pub(super) fn nesting(&self) -> usize {
        std::iter::successors(Some(self), |it| {
            if let Self::List(item) = it { Some(&**item) } else { None }
        })
        .count()
            - 1
    }

    /// Zero, or what is empty. If `is_filled`, no option or list is empty, so all of the shape shows.
    pub(super) fn simplest(&self, is_filled: bool) -> Value {
        match self {
            Self::String => "".into(),
            Self::Entity => is_filled.then_some(Entity::PLACEHOLDER).into(),
            Self::List(item) => {
                Value::List(is_filled.then(|| item.simplest(true)).into_iter().collect())
            }
            plain => plain.unpack(&[0; 8]),
        }
    }
}

impl Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(item) => write!(f, "[{item}]"),
            _ => {
                f.write_str(NAMED.iter().find(|named| named.1 == *self).map_or("", |named| named.0))
            }
        }
    }
}

impl FromStr for FieldType {
    type Err = ReflectError;

    fn from_str(text: &str) -> Result<Self, ReflectError> {
        let (mut name, mut lists) = (text.trim(), 0);
        while let Some(item) = name
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'))
            .filter(|_| lists < MAX_NESTING)
        {
            (name, lists) = (item.trim(), lists + 1);
        }
        let Some((_, item)) = NAMED.iter().find(|named| named.0 == name) else {
            let error =
                ValueError::unknown("type of field", name, NAMED.iter().map(|named| named.0));
            return Err(ReflectError::of_value(ReflectErrorKind::UnknownName, "", error));
        };
        Ok((0..lists).fold(item.clone(), |item, _| Self::List(Box::new(item))))
    }
}
