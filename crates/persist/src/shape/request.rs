//! What a type's `Deserialize` asks a deserializer for.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::de::DeserializeSeed;
use serde::de::value::BorrowedStrDeserializer;

use super::{ENTITY, Primitive};

/// The names of a struct's fields or of an enum's variants, in order, with their aliases among them.
pub(super) type Names = &'static [&'static str];

/// One call of a `deserialize_*` method. A variant's fields count as a struct with no name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Request {
    Primitive(Primitive),
    Entity,
    Option,
    List,
    Map,
    Tuple(usize),
    TupleStruct(&'static str, usize),
    Struct(&'static str, Names),
    Enum(&'static str, Names),
}

impl Request {
    pub(super) fn tuple_struct(name: &'static str, len: usize) -> Self {
        if name == ENTITY { Self::Entity } else { Self::TupleStruct(name, len) }
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Primitive(primitive) => primitive.fmt(f),
            Self::Entity => f.write_str("Entity"),
            Self::Option => f.write_str("Option<_>"),
            Self::List => f.write_str("[_]"),
            Self::Map => f.write_str("Map<_, _>"),
            Self::Tuple(0) | Self::TupleStruct("", 0) => f.write_str("()"),
            Self::Tuple(len) => write!(f, "[_; {len}]"),
            Self::TupleStruct(name, 0) => f.write_str(name),
            Self::TupleStruct(name, len) => {
                write!(f, "{name}({})", vec!["_"; len.min(64)].join(", "))
            }
            Self::Struct("", fields) => write!(f, "{{ {} }}", fields.join(", ")),
            Self::Struct(name, fields) => write!(f, "{name} {{ {} }}", fields.join(", ")),
            Self::Enum(name, variants) => write!(f, "{name} {{ {} }}", variants.join(" | ")),
        }
    }
}

/// Has `seed` identify the field or variant called `name`, and also tells its position in the type.
///
/// [`Names`] cannot tell that, since it does not mark the aliases. But serde's derive identifies a
/// field or variant by a case of an enum that is declared in the same order. For an identifier of
/// any other kind, the position is `None`.
pub(super) fn identify<'de, S: DeserializeSeed<'de>, E: serde::de::Error>(
    seed: S,
    name: &'static str,
) -> Result<(S::Value, Option<usize>), E> {
    let identifier = seed.deserialize(BorrowedStrDeserializer::new(name))?;
    let mut position = Discriminant(None);
    std::mem::discriminant(&identifier).hash(&mut position);
    Ok((identifier, position.0))
}

/// Catches the number of an enum's discriminant, which shows it only to a hasher.
struct Discriminant(Option<usize>);

impl Hasher for Discriminant {
    fn write_isize(&mut self, number: isize) {
        self.0 = number.try_into().ok();
    }

    fn write(&mut self, _: &[u8]) {}

    fn finish(&self) -> u64 {
        0
    }
}

#[cfg(test)]
mod tests {
    use std::marker::PhantomData;

    use super::*;
    use crate::error::ValueError;

    #[test]
    fn an_alias_has_the_position_of_its_field() {
        #[derive(serde::Deserialize)]
        #[serde(field_identifier, rename_all = "lowercase")]
        enum Name {
            #[serde(alias = "life")]
            Hp,
            Mana,
        }
        let position = |name| identify::<_, ValueError>(PhantomData::<Name>, name).unwrap().1;
        assert_eq!(["hp", "life", "mana"].map(position), [Some(0), Some(0), Some(1)]);
        assert_eq!(identify::<_, ValueError>(PhantomData::<String>, "hp").unwrap().1, None);
    }
}
