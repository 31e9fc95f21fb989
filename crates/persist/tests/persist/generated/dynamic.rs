//! serde's traits for the values of a generated type, as its derives would implement them.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Mutex;

use serde::de::{self, DeserializeSeed, Error, VariantAccess};
use serde::ser::{SerializeStruct, SerializeTuple, SerializeTupleStruct};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::model::{Member, Type, Value};

thread_local! {
    static TYPE: RefCell<Type> = const { RefCell::new(Type::Bool) };
}

/// serde wants lists of names that live for ever. Here the leak sanitizer can still reach them.
static NAME_LISTS: Mutex<BTreeSet<&[&str]>> = Mutex::new(BTreeSet::new());

/// Sets what a [`Row`] is on this thread.
pub(super) fn set_type(of: &Type) {
    TYPE.set(of.clone());
}

pub(super) struct Row(pub(super) Value);

impl Serialize for Row {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        TYPE.with_borrow(|of| Typed(&self.0, of, 0).serialize(to))
    }
}

impl<'de> Deserialize<'de> for Row {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        TYPE.with_borrow(|of| of.deserialize(from).map(Self))
    }
}

/// A value, its type, and its depth, which tells the types of each level apart by name.
struct Typed<'a>(&'a Value, &'a Type, usize);

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let (Self(value, of, depth), name) = (self, ["A", "B", "C", "D"][self.2]);
        let items = if let Value::Many(items) = value { &items[..] } else { &[] };
        let typed = |value, of| Typed(value, of, depth + 1);
        match (value, of) {
            (Value::Bool(value), _) => to.serialize_bool(*value),
            (Value::Text(value), _) => to.serialize_str(value),
            (&&Value::Integer(number), &&Type::Integer(bits, is_signed)) => match (bits, is_signed)
            {
                (8, false) => to.serialize_u8(number as _),
                (16, false) => to.serialize_u16(number as _),
                (32, false) => to.serialize_u32(number as _),
                (_, false) => to.serialize_u64(number as _),
                (8, true) => to.serialize_i8(number as _),
                (16, true) => to.serialize_i16(number as _),
                (32, true) => to.serialize_i32(number as _),
                (_, true) => to.serialize_i64(number as _),
            },
            (Value::Variant(index, inner), Type::Enum(variants)) => {
                let Member { name: variant, of, .. } = &variants[*index];
                to.serialize_newtype_variant(name, *index as u32, variant, &typed(inner, of))
            }
            (_, Type::Option(of)) => items.first().map(|item| typed(item, of)).serialize(to),
            (_, Type::List(of)) => to.collect_seq(items.iter().map(|item| typed(item, of))),
            (_, Type::Map(of)) => {
                to.collect_map((0..u8::MAX).zip(items.iter().map(|it| typed(it, of))))
            }
            (_, Type::Array(of, len)) => {
                let mut array = to.serialize_tuple(*len)?;
                items.iter().try_for_each(|item| array.serialize_element(&typed(item, of)))?;
                array.end()
            }
            (_, Type::Tuple(fields)) => {
                let mut tuple = to.serialize_tuple_struct(name, fields.len())?;
                items
                    .iter()
                    .zip(fields)
                    .try_for_each(|(it, of)| tuple.serialize_field(&typed(it, of)))?;
                tuple.end()
            }
            (_, Type::Struct(fields)) => {
                let mut record = to.serialize_struct(name, fields.len())?;
                for (item, field) in items.iter().zip(fields) {
                    record.serialize_field(field.name, &typed(item, &field.of))?;
                }
                record.end()
            }
            _ => unreachable!("the value is of its type"),
        }
    }
}

/// Each member's name and alias, sorted, as the derive lists them.
fn names(members: &[Member]) -> &'static [&'static str] {
    let own = |it: &Member| [it.name].into_iter().chain(it.alias).collect::<BTreeSet<_>>();
    let names: Vec<_> = members.iter().flat_map(own).collect();
    let mut lists = NAME_LISTS.lock().unwrap();
    let list = lists.get(&names[..]).copied().unwrap_or_else(|| names.leak());
    lists.insert(list);
    list
}

impl<'de> DeserializeSeed<'de> for &Type {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        match self {
            Type::Bool => bool::deserialize(from).map(Value::Bool),
            Type::Text => String::deserialize(from).map(Value::Text),
            Type::Integer(8, false) => from.deserialize_u8(self),
            Type::Integer(16, false) => from.deserialize_u16(self),
            Type::Integer(32, false) => from.deserialize_u32(self),
            Type::Integer(_, false) => from.deserialize_u64(self),
            Type::Integer(8, true) => from.deserialize_i8(self),
            Type::Integer(16, true) => from.deserialize_i16(self),
            Type::Integer(32, true) => from.deserialize_i32(self),
            Type::Integer(_, true) => from.deserialize_i64(self),
            Type::Option(_) => from.deserialize_option(self),
            Type::List(_) => from.deserialize_seq(self),
            Type::Map(_) => from.deserialize_map(self),
            Type::Array(_, len) => from.deserialize_tuple(*len, self),
            Type::Tuple(fields) => from.deserialize_tuple_struct("T", fields.len(), self),
            Type::Struct(fields) => from.deserialize_struct("S", names(fields), self),
            Type::Enum(variants) => from.deserialize_enum("E", names(variants), self),
        }
    }
}

impl Type {
    fn item(&self) -> &Self {
        let (Self::Option(of) | Self::List(of) | Self::Map(of) | Self::Array(of, _)) = self else {
            unreachable!("only these are asked")
        };
        of
    }
}

impl<'de> de::Visitor<'de> for &Type {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Integer(number.into()))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(Value::Integer(number.into()))
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Many(Vec::new()))
    }

    fn visit_some<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        Ok(Value::Many(vec![self.item().deserialize(from)?]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let fields: Vec<&Type> = match self {
            Type::Array(of, len) => vec![of; *len],
            Type::Tuple(fields) => fields.iter().collect(),
            Type::Struct(fields) => fields.iter().map(|field| &field.of).collect(),
            _ => {
                let items = std::iter::from_fn(|| from.next_element_seed(self.item()).transpose());
                return items.collect::<Result<_, _>>().map(Value::Many);
            }
        };
        let field = |of| from.next_element_seed(of)?.ok_or_else(|| Error::invalid_length(0, &self));
        fields.into_iter().map(field).collect::<Result<_, _>>().map(Value::Many)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut from: A) -> Result<Value, A::Error> {
        let Type::Struct(fields) = self else {
            let entry = || from.next_entry_seed(std::marker::PhantomData::<u8>, self.item());
            let entries = std::iter::repeat_with(entry).map_while(Result::transpose);
            return entries.map(|it| Ok(it?.1)).collect::<Result<_, _>>().map(Value::Many);
        };
        let mut values = vec![None; fields.len()];
        while let Some(at) = from.next_key_seed(Identifier(fields))?.map(|at| at as usize) {
            if values[at].replace(from.next_value_seed(&fields[at].of)?).is_some() {
                return Err(Error::duplicate_field(fields[at].name));
            }
        }
        let value = |(value, field): (Option<_>, &Member)| {
            let default = field.has_default.then_some(Value::Default);
            value.or(default).ok_or_else(|| Error::missing_field(field.name))
        };
        values.into_iter().zip(fields).map(value).collect::<Result<_, _>>().map(Value::Many)
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, from: A) -> Result<Value, A::Error> {
        let Type::Enum(variants) = self else { unreachable!("only an enum asks") };
        let (at, variant) = from.variant_seed(Identifier(variants))?;
        let inner = variant.newtype_variant_seed(&variants[at as usize].of)?;
        Ok(Value::Variant(at as usize, inner.into()))
    }
}

/// Like the enum by which the derive identifies a field or variant.
#[derive(Clone, Copy)]
#[rustfmt::skip]
enum Position { P0, P1, P2, P3, P4, P5, P6, P7 }

struct Identifier<'a>(&'a [Member]);

impl<'de> DeserializeSeed<'de> for Identifier<'_> {
    type Value = Position;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Position, D::Error> {
        from.deserialize_identifier(self)
    }
}

impl de::Visitor<'_> for Identifier<'_> {
    type Value = Position;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name or an index")
    }

    fn visit_u64<E: Error>(self, index: u64) -> Result<Position, E> {
        use Position::*;
        let known = &[P0, P1, P2, P3, P4, P5, P6, P7][..self.0.len()];
        known.get(index as usize).copied().ok_or_else(|| E::custom("there is no such member"))
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Position, E> {
        let index = self.0.iter().position(|member| member.answers_to(name));
        self.visit_u64(index.map_or(u64::MAX, |index| index as u64))
    }
}
