//! Values of a part that the shape does not know, such as an untagged enum. They are plain data.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use shoal_value::{Step, Value};

use super::Parser;
use super::value::key_step;
use crate::Format;
use crate::grammar::{ENTITY_KEY, FLOAT_KEY, PAIRS_KEY};
use crate::limits::Size;

pub(super) struct Unknown<'p, 'g> {
    pub(super) parser: &'p mut Parser<'g>,
    pub(super) depth: u32,
}

impl<'de> DeserializeSeed<'de> for Unknown<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        self.parser.enter_value(self.depth)?;
        from.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Unknown<'_, '_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128, visit_f64 f64);

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        self.parser.count(Size::of_text(text)).map(|()| text.into())
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Value, E> {
        self.parser.count(bytes.len() as u64).map(|()| bytes.to_vec().into())
    }

    /// ron gives this for any bare word, and does not tell which.
    fn visit_unit<E: Error>(self) -> Result<Value, E> {
        match self.parser.format {
            Format::Json => Ok(Value::Unit),
            Format::Ron => Err(E::custom(
                "this part's shape is unknown, so write a variant's name in quotes, and `None` for nothing",
            )),
        }
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Unit)
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        Self { depth: self.depth + 1, ..self }.deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let (mut all, depth) = (Vec::new(), self.depth + 1);
        while let Some(item) = self.parser.within(Step::Index(all.len()), |parser| {
            items.next_element_seed(Unknown { parser, depth })
        })? {
            all.push(item);
        }
        Ok(Value::List(all))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let (mut all, depth, mut escaped) = (Vec::new(), self.depth + 1, None);
        while let Some(key) = map.next_key_seed(Unknown { parser: self.parser, depth })? {
            if escaped.is_some() {
                return Err(Error::custom("expected nothing after a key that starts with `$`"));
            }
            let special = key.as_str().filter(|_| all.is_empty());
            if special == Some(ENTITY_KEY) {
                escaped = Some(map.next_value_seed(Reference(self.parser))?);
                continue;
            }
            let value = self
                .parser
                .within(key_step(&key), |parser| map.next_value_seed(Unknown { parser, depth }))?;
            match special {
                Some(FLOAT_KEY) => {
                    escaped = Some(value.to::<f64>().map_err(A::Error::custom)?.into())
                }
                Some(PAIRS_KEY) => {
                    escaped = Some(
                        pairs(value).ok_or_else(|| A::Error::custom("expected a list of pairs"))?,
                    )
                }
                _ => all.push((key, value)),
            }
        }
        Ok(escaped.unwrap_or(Value::Map(all)))
    }
}

fn pairs(list: Value) -> Option<Value> {
    let items = |value| if let Value::List(items) = value { Some(items) } else { None };
    let pair = |value| <[Value; 2]>::try_from(items(value)?).ok().map(Into::into);
    items(list)?.into_iter().map(pair).collect::<Option<_>>().map(Value::Map)
}

struct Reference<'p, 'g>(&'p mut Parser<'g>);

impl<'de> DeserializeSeed<'de> for Reference<'_, '_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        let reference = self.0.word(from, "an entity's label")?;
        Ok(self.0.refer(reference).into())
    }
}
