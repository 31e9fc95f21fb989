//! A `Value` in a self-describing format such as JSON, with no type to guide it.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use crate::Value;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unit => to.serialize_unit(),
            Self::Bool(value) => to.serialize_bool(*value),
            Self::Int(value) => match (u64::try_from(*value), i64::try_from(*value)) {
                (Ok(small), _) => to.serialize_u64(small),
                (_, Ok(small)) => to.serialize_i64(small),
                _ => to.collect_str(value),
            },
            Self::F32(value) if value.is_finite() => to.serialize_f32(*value),
            Self::F64(value) if value.is_finite() => to.serialize_f64(*value),
            Self::F32(_) | Self::F64(_) | Self::Entity(_) => to.collect_str(self),
            Self::String(text) => to.serialize_str(text),
            Self::Option(value) => value.serialize(to),
            Self::List(items) => to.collect_seq(items),
            Self::Map(entries) => {
                let by_text = entries.iter().map(|(key, value)| Some((key.key_text()?, value)));
                match by_text.collect::<Option<Vec<_>>>() {
                    Some(by_text) => to.collect_map(by_text),
                    None => to.collect_seq(entries),
                }
            }
            Self::Struct(fields) => to.collect_map(fields.iter().map(|it| (&it.0, &it.1))),
            Self::Variant(name, content) if **content == Self::Unit => to.serialize_str(name),
            Self::Variant(name, content) => to.collect_map([(name, content)]),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Anything)
    }
}

struct Anything;

macro_rules! scalars {
    ($($method:ident $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Anything {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_i128 i128, visit_u128 u128);
    scalars!(visit_f32 f32, visit_f64 f64, visit_str &str, visit_string String);

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Value, E> {
        Ok(bytes.to_vec().into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Unit)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Option(None))
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        Ok(Some(Value::deserialize(from)?).into())
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        Value::deserialize(from)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries.collect::<Result<_, _>>().map(Value::Map)
    }
}
