//! The deserializer that makes a Rust value of a `Value`.

use std::borrow::Cow;

use serde::de::value::{SeqDeserializer, StrDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Error, Unexpected, Visitor};
use shoal_ids::Entity;

use crate::{ENTITY, MAX_DEPTH, Step, Value, ValueError};

type Outcome<T> = Result<T, ValueError>;
type Names = &'static [&'static str];

impl Value {
    /// Makes a `T`.
    ///
    /// Numbers convert where they fit, a `Some` may be left off, and the forms that a `Value` has
    /// in JSON are understood. A field that has a serde default may be absent.
    ///
    /// # Errors
    /// If the value does not fit, has a field that the type lacks, or has a field or key twice.
    pub fn to<T: DeserializeOwned>(&self) -> Result<T, ValueError> {
        T::deserialize(self.deserializer())
    }

    /// The deserializer behind [`to`](Self::to), for a `DeserializeSeed`.
    pub fn deserializer<'de>(&self) -> impl de::Deserializer<'de, Error = ValueError> {
        Source { value: self, depth: 0, is_key: false }
    }
}

#[derive(Clone, Copy)]
struct Source<'v> {
    value: &'v Value,
    depth: u32,
    /// JSON has only text for keys, so here text may stand for a number or a `bool`.
    is_key: bool,
}

impl<'v> Source<'v> {
    /// An option or newtype descends into the same value, so the value's own depth is no bound.
    #[inline]
    fn descend(self, value: &'v Value) -> Outcome<Self> {
        if self.depth == MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        Ok(Self { value, depth: self.depth + 1, ..self })
    }

    #[cold]
    fn mismatch(self, expected: &dyn de::Expected) -> ValueError {
        let found = match self.value {
            Value::Unit => Unexpected::Other("nothing"),
            Value::Bool(value) => Unexpected::Bool(*value),
            Value::Int(value) => {
                i64::try_from(*value).map_or(Unexpected::Other("an integer"), Unexpected::Signed)
            }
            Value::F32(value) => Unexpected::Float((*value).into()),
            Value::F64(value) => Unexpected::Float(*value),
            Value::String(text) => Unexpected::Str(text),
            Value::Entity(_) => Unexpected::Other("an entity"),
            Value::Option(_) => Unexpected::Other("an option"),
            Value::List(_) => Unexpected::Other("a list"),
            Value::Map(_) => Unexpected::Other("a map"),
            Value::Struct(_) => Unexpected::Other("a struct"),
            Value::Variant(..) => Unexpected::Other("a variant"),
        };
        ValueError::invalid_type(found, expected)
    }

    /// `is_wide` types also come as text, since JavaScript cannot hold all of their values.
    #[inline]
    fn integer(self, is_wide: bool) -> Option<i128> {
        match self.value {
            Value::Int(number) => Some(*number),
            Value::String(text) if is_wide || self.is_key => text.parse().ok(),
            Value::F32(_) | Value::F64(_) => {
                let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 9e15;
                self.value.as_f64().filter(is_whole).map(|number| number as i128)
            }
            _ => None,
        }
    }

    #[inline]
    fn float(self) -> Option<f64> {
        match self.value {
            Value::String(text) => {
                text.parse().ok().filter(|it: &f64| self.is_key || !it.is_finite())
            }
            Value::Option(_) => None,
            other => other.as_f64(),
        }
    }

    fn entity(self) -> Outcome<Entity> {
        let parse = |text: &str| {
            let (index, generation) = text.split_once('v')?;
            let (index, generation): (u32, u32) = (index.parse().ok()?, generation.parse().ok()?);
            Entity::from_bits(u64::from(generation) << 32 | u64::from(index))
        };
        let found = match self.value {
            Value::Entity(entity) => Some(*entity),
            Value::String(text) if text == "PLACEHOLDER" => Some(Entity::PLACEHOLDER),
            Value::String(text) => parse(text),
            _ => None,
        };
        found.ok_or_else(|| self.mismatch(&"an entity, such as \"3v1\""))
    }

    fn entries(self, names: Option<Names>) -> Outcome<Option<Entries<'v>>> {
        let all = match self.value {
            Value::Struct(fields) => Pairs::Fields(fields),
            Value::Map(entries) => Pairs::Entries(entries),
            Value::List(pairs) if names.is_none() && pairs.iter().all(|it| pair(it).is_some()) => {
                Pairs::Listed(pairs)
            }
            Value::Unit if names.is_some() => Pairs::Fields(&[]),
            _ => return Ok(None),
        };
        // A struct notices a repeated field by itself, where a map keeps the last value.
        if names.is_none() {
            let keys = (0..).map_while(|index| all.get(index));
            let mut keys: Vec<_> = keys.filter_map(|(key, _)| key.as_value()).collect();
            keys.sort_by(|a, b| a.total_cmp(b));
            if let Some(same) = keys.windows(2).find(|pair| pair[0].total_cmp(pair[1]).is_eq()) {
                return Err(ValueError::new(format_args!("the key `{}` is given twice", same[0])));
            }
        }
        Ok(Some(Entries { outer: self, all, names, next: 0 }))
    }

    fn visit_entries<'de, V: Visitor<'de>>(
        self,
        names: Option<Names>,
        visitor: V,
    ) -> Outcome<V::Value> {
        match self.entries(names)? {
            Some(entries) => visitor.visit_map(entries),
            None => Err(self.mismatch(&visitor)),
        }
    }
}

fn pair(value: &Value) -> Option<&[Value; 2]> {
    if let Value::List(items) = value { items.as_array() } else { None }
}

fn visit_integer<'de, V: Visitor<'de>>(number: i128, visitor: V) -> Outcome<V::Value> {
    match (u64::try_from(number), i64::try_from(number)) {
        (Ok(small), _) => visitor.visit_u64(small),
        (_, Ok(small)) => visitor.visit_i64(small),
        _ => visitor.visit_i128(number),
    }
}

fn visit_entity<'de, V: Visitor<'de>>(entity: Entity, visitor: V) -> Outcome<V::Value> {
    visitor.visit_seq(SeqDeserializer::new([entity.index(), entity.generation()].into_iter()))
}

macro_rules! integers {
    ($($method:ident $is_wide:literal),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
            match self.integer($is_wide) {
                Some(number) => visit_integer(number, visitor),
                None => Err(self.mismatch(&visitor)),
            }
        }
    )*};
}

macro_rules! forward {
    ($($method:ident($($argument:ty),*) => $target:ident),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $argument,)* visitor: V) -> Outcome<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Source<'_> {
    type Error = ValueError;

    integers!(deserialize_u8 false, deserialize_u16 false, deserialize_u32 false, deserialize_u64 true);
    integers!(deserialize_i8 false, deserialize_i16 false, deserialize_i32 false, deserialize_i64 true);
    integers!(deserialize_i128 true);
    forward!(deserialize_char() => deserialize_str, deserialize_string() => deserialize_str);
    forward!(deserialize_bytes() => deserialize_byte_buf, deserialize_tuple(usize) => deserialize_seq);
    forward!(deserialize_unit_struct(&'static str) => deserialize_unit);
    forward!(deserialize_identifier() => deserialize_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::Unit => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Int(value) => visit_integer(*value, visitor),
            Value::F32(value) => visitor.visit_f32(*value),
            Value::F64(value) => visitor.visit_f64(*value),
            Value::String(text) => visitor.visit_str(text),
            Value::Entity(entity) => visit_entity(*entity, visitor),
            Value::Option(_) => self.deserialize_option(visitor),
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) | Value::Struct(_) => self.deserialize_map(visitor),
            Value::Variant(name, content) if **content == Value::Unit => visitor.visit_str(name),
            Value::Variant(name, content) => {
                let all = Pairs::One(name, content);
                visitor.visit_map(Entries { outer: self, all, names: None, next: 0 })
            }
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::String(text)
                if self.is_key
                    && let Ok(value) = text.parse() =>
            {
                visitor.visit_bool(value)
            }
            _ => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_u128<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::String(text) if let Ok(number) = text.parse() => visitor.visit_u128(number),
            _ => self.deserialize_i128(visitor),
        }
    }

    #[inline]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        if let Value::F32(value) = *self.value {
            return visitor.visit_f32(value);
        }
        match self.float().filter(|&wide| wide.is_finite() == (wide as f32).is_finite()) {
            Some(wide) => visitor.visit_f32(wide as f32),
            None => Err(self.mismatch(&visitor)),
        }
    }

    #[inline]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.float() {
            Some(value) => visitor.visit_f64(value),
            None => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::String(text) => visitor.visit_str(text),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        visitor.visit_byte_buf(de::Deserialize::deserialize(self)?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let inner = match self.value {
            Value::Option(None) | Value::Unit => return visitor.visit_none(),
            Value::Option(Some(inner)) => inner,
            bare => bare,
        };
        visitor.visit_some(self.descend(inner)?)
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        match self.value {
            Value::Unit => visitor.visit_unit(),
            Value::Map(entries) if entries.is_empty() => visitor.visit_unit(),
            Value::Struct(fields) if fields.is_empty() => visitor.visit_unit(),
            _ => Err(self.mismatch(&visitor)),
        }
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Outcome<V::Value> {
        visitor.visit_newtype_struct(self.descend(self.value)?)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        let all = match self.value {
            Value::List(items) => &items[..],
            _ => return Err(self.mismatch(&visitor)),
        };
        let mut items = Items { outer: self, all, next: 0 };
        let value = visitor.visit_seq(&mut items)?;
        if items.next < all.len() {
            return Err(ValueError::invalid_length(all.len(), &&*format!("{} items", items.next)));
        }
        Ok(value)
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        len: usize,
        visitor: V,
    ) -> Outcome<V::Value> {
        match self.value {
            _ if name == ENTITY => visit_entity(self.entity()?, visitor),
            Value::Unit if len == 0 => visitor.visit_seq(Items { outer: self, all: &[], next: 0 }),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Outcome<V::Value> {
        self.visit_entries(None, visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: Names,
        visitor: V,
    ) -> Outcome<V::Value> {
        self.visit_entries(Some(names), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: Names,
        visitor: V,
    ) -> Outcome<V::Value> {
        let (name, content): (&str, _) = match self.value {
            Value::Variant(name, content) => (name, &**content),
            Value::String(name) => (name, &Value::Unit),
            Value::Struct(fields) if let [(name, content)] = &fields[..] => (name, content),
            Value::Map(all) if let [(Value::String(name), content)] = &all[..] => (name, content),
            _ => return Err(self.mismatch(&visitor)),
        };
        visitor.visit_enum(Variant { name, content: self.descend(content)? })
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

struct Items<'v> {
    outer: Source<'v>,
    all: &'v [Value],
    next: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = ValueError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let index = self.next;
        let Some(item) = self.all.get(index) else { return Ok(None) };
        self.next += 1;
        let value = seed.deserialize(self.outer.descend(item)?);
        value.map(Some).map_err(|error| error.within(&[Step::Index(index)]))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.all.len() - self.next)
    }
}

/// The forms that the entries of a map or the fields of a struct may come in.
#[derive(Clone, Copy)]
enum Pairs<'v> {
    Fields(&'v [(Cow<'static, str>, Value)]),
    Entries(&'v [(Value, Value)]),
    Listed(&'v [Value]),
    One(&'v str, &'v Value),
}

#[derive(Clone, Copy)]
enum Key<'v> {
    Name(&'v str),
    Value(&'v Value),
}

impl<'v> Pairs<'v> {
    #[inline]
    fn get(self, index: usize) -> Option<(Key<'v>, &'v Value)> {
        match self {
            Self::Fields(all) => all.get(index).map(|(name, value)| (Key::Name(name), value)),
            Self::Entries(all) => all.get(index).map(|(key, value)| (Key::Value(key), value)),
            Self::Listed(all) => pair(all.get(index)?).map(|[key, value]| (Key::Value(key), value)),
            Self::One(name, value) => (index == 0).then_some((Key::Name(name), value)),
        }
    }
}

impl<'v> Key<'v> {
    fn as_value(self) -> Option<&'v Value> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }

    #[inline]
    fn text(self) -> Cow<'v, str> {
        match self {
            Self::Name(name) => name.into(),
            Self::Value(key) => key.key_text().unwrap_or_else(|| key.to_string().into()),
        }
    }
}

struct Entries<'v> {
    outer: Source<'v>,
    all: Pairs<'v>,
    /// The fields of the struct that is being made, unless it is a map.
    names: Option<Names>,
    next: usize,
}

impl<'de> de::MapAccess<'de> for Entries<'_> {
    type Error = ValueError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<Option<S::Value>> {
        let Some((key, _)) = self.all.get(self.next) else { return Ok(None) };
        match (key, self.names) {
            (_, Some(names)) => {
                // serde's derive would pass over a field that it does not know.
                let name = key.text();
                if !names.contains(&&*name) {
                    return Err(ValueError::unknown_field(&name, names));
                }
                seed.deserialize(StrDeserializer::new(&name))
            }
            (Key::Name(name), None) => {
                seed.deserialize(Source { value: &name.into(), is_key: true, ..self.outer })
            }
            (Key::Value(key), None) => {
                seed.deserialize(Source { is_key: true, ..self.outer.descend(key)? })
            }
        }
        .map(Some)
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Outcome<S::Value> {
        let (key, value) =
            self.all.get(self.next).ok_or_else(|| ValueError::new("no key is left"))?;
        self.next += 1;
        seed.deserialize(self.outer.descend(value)?).map_err(|error| within(&key.text(), error))
    }
}

#[cold]
fn within(name: &str, error: ValueError) -> ValueError {
    error.within(&[Step::Name(name.to_owned().into())])
}

struct Variant<'v> {
    name: &'v str,
    content: Source<'v>,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = ValueError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<(S::Value, Self)> {
        Ok((seed.deserialize(StrDeserializer::<ValueError>::new(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = ValueError;

    fn unit_variant(self) -> Outcome<()> {
        self.newtype_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Outcome<S::Value> {
        seed.deserialize(self.content).map_err(|error| within(self.name, error))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Outcome<V::Value> {
        let value = de::Deserializer::deserialize_tuple_struct(self.content, "", len, visitor);
        value.map_err(|error| within(self.name, error))
    }

    fn struct_variant<V: Visitor<'de>>(self, names: Names, visitor: V) -> Outcome<V::Value> {
        self.content.visit_entries(Some(names), visitor).map_err(|error| within(self.name, error))
    }
}
