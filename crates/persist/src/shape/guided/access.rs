//! serde's traits for [`Guided`]. They are compiled for every saved type, so they hold little logic.

use std::any::type_name;

use serde::de::{self, DeserializeSeed, IntoDeserializer, Visitor};

use super::{Guided, Source};
use crate::error::ValueError;
use crate::shape::request::{Names, Request, identify};
use crate::shape::{Field, PartId, Primitive};

macro_rules! exact {
    ($($method:ident $primitive:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            self.primitive(Primitive::$primitive)?;
            (&mut self.plain).$method(visitor)
        }
    )*};
}

macro_rules! numbers {
    ($($method:ident $visit:ident $primitive:ident $field:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            match self.primitive(Primitive::$primitive)? {
                None => (&mut self.plain).$method(visitor),
                Some(widened) => visitor.$visit(widened.$field as _),
            }
        }
    )*};
}

impl<'de> Guided<'de, '_> {
    fn visit_fields<V: Visitor<'de>>(
        &mut self,
        source: Source<'_>,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.nested(|from| {
            let mut elements = Elements { from, source, next: 0, len };
            let value = visitor.visit_seq(&mut elements)?;
            elements.finish().map(|()| value)
        })
    }
}

impl<'de> de::Deserializer<'de> for &mut Guided<'de, '_> {
    type Error = ValueError;

    exact! {
        deserialize_bool Bool deserialize_char Char deserialize_str String deserialize_string String
        deserialize_bytes Bytes deserialize_byte_buf Bytes
    }

    numbers! {
        deserialize_u8 visit_u8 U8 integer deserialize_i8 visit_i8 I8 integer
        deserialize_u16 visit_u16 U16 integer deserialize_i16 visit_i16 I16 integer
        deserialize_u32 visit_u32 U32 integer deserialize_i32 visit_i32 I32 integer
        deserialize_u64 visit_u64 U64 integer deserialize_i64 visit_i64 I64 integer
        deserialize_u128 visit_u128 U128 integer deserialize_i128 visit_i128 I128 integer
        deserialize_f32 visit_f32 F32 float deserialize_f64 visit_f64 F64 float
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        (&mut self.plain).deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let [inner, _] = self.holder(Request::Option, type_name::<V>())?;
        if !self.plain.is_some()? {
            return visitor.visit_none();
        }
        self.nested(|from| from.within(Some(inner), |from| visitor.visit_some(from)))
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        self.deserialize_unit_struct("", visitor)
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.unit(name).and_then(|()| visitor.visit_unit())
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.unwrap_newtype();
        self.nested(|from| visitor.visit_newtype_struct(from))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let parts = self.holder(Request::List, type_name::<V>())?;
        self.nested(|from| {
            let mut items = Items::new(from, parts)?;
            let value = visitor.visit_seq(&mut items)?;
            items.finish().map(|()| value)
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let parts = self.holder(Request::Map, type_name::<V>())?;
        self.nested(|from| {
            let mut items = Items::new(from, parts)?;
            let value = visitor.visit_map(&mut items)?;
            items.finish().map(|()| value)
        })
    }

    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        let source = self.fields(Request::Tuple(len), type_name::<V>())?;
        self.visit_fields(source, len, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        let request = Request::tuple_struct(name, len);
        if request == Request::Entity && self.entity()? {
            return (&mut self.plain).deserialize_tuple(len, visitor);
        }
        let source = self.fields(request, type_name::<V>())?;
        self.visit_fields(source, len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: Names,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        match self.fields(Request::Struct(name, names), type_name::<V>())? {
            Source::ByName(stored) => self.nested(|from| {
                let mut fields = ByName::new(from, stored, names);
                let value = visitor.visit_map(&mut fields)?;
                fields.finish().map(|()| value)
            }),
            source => self.visit_fields(source, names.len(), visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: Names,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        let (index, name, part) =
            self.variant(Request::Enum(name, names), names, type_name::<V>())?;
        self.within(Some(part), |from| visitor.visit_enum(Case { from, index, name, names }))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The elements of a tuple, or the fields of a struct in order. The type asks for `len` at most.
struct Elements<'a, 'de, 's, 'f> {
    from: &'a mut Guided<'de, 's>,
    source: Source<'f>,
    next: usize,
    len: usize,
}

impl Elements<'_, '_, '_, '_> {
    /// `None` at the end. The part is `None` for an element that takes from what is pending.
    fn advance(&mut self) -> Option<Option<PartId>> {
        if self.next == self.len {
            return None;
        }
        let part = self.part(self.next);
        match part {
            Some(_) => self.next += 1,
            None => self.from.note_difference(),
        }
        part
    }

    fn part(&self, index: usize) -> Option<Option<PartId>> {
        match self.source {
            Source::Unnamed(parts) => parts.get(index).copied().map(Some),
            Source::InOrder(fields) | Source::ByName(fields) => {
                fields.get(index).map(|field| Some(field.part))
            }
            Source::Repeated(part) => Some(Some(part)),
            Source::Flat => Some(None),
        }
    }

    fn finish(self) -> Result<(), ValueError> {
        let is_counted = !matches!(self.source, Source::Repeated(_) | Source::Flat);
        if is_counted && self.part(self.next).is_some() {
            return Err(self
                .from
                .refuse("the type has fewer fields, and no name tells which are gone"));
        }
        Ok(())
    }
}

impl<'de> de::SeqAccess<'de> for Elements<'_, 'de, '_, '_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        let Some(part) = self.advance() else { return Ok(None) };
        self.from.within(part, |from| seed.deserialize(from)).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.next)
    }
}

/// The items of a list, or the entries of a map.
struct Items<'a, 'de, 's> {
    from: &'a mut Guided<'de, 's>,
    parts: [PartId; 2],
    left: usize,
    /// The first item has shown that the rest can be read by position.
    is_settled: bool,
}

impl<'a, 'de, 's> Items<'a, 'de, 's> {
    fn new(from: &'a mut Guided<'de, 's>, parts: [PartId; 2]) -> Result<Self, ValueError> {
        Ok(Self { left: from.plain.count()?, from, parts, is_settled: false })
    }

    /// Reads a key or an item (`which` is 0), or a map's value (1), and charges for its memory.
    fn read<S: DeserializeSeed<'de>>(
        &mut self,
        which: usize,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        let before = self.from.plain.rest().len();
        let value = self.from.within(Some(self.parts[which]), |from| seed.deserialize(from))?;
        let is_empty = which == 0 && self.from.plain.rest().len() == before;
        let charged = self.from.plain.budget.charge_item(size_of::<S::Value>(), is_empty)?;
        self.from.findings.heaviest_item = self.from.findings.heaviest_item.max(charged);
        Ok(value)
    }

    fn advance(&mut self) -> bool {
        self.left.checked_sub(1).inspect(|&left| self.left = left).is_some()
    }

    fn finish(self) -> Result<(), ValueError> {
        if self.left == 0 { Ok(()) } else { Err(self.from.refuse("the type takes fewer items")) }
    }
}

impl<'de> de::SeqAccess<'de> for Items<'_, 'de, '_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        if !self.advance() {
            return Ok(None);
        } else if self.is_settled {
            return self.from.plain.item(seed).map(Some);
        }
        let value = self.read(0, seed)?;
        self.is_settled =
            self.from.is_uniform[self.parts[0].index()] && self.from.findings.differs_at.is_none();
        Ok(Some(value))
    }

    fn size_hint(&self) -> Option<usize> {
        // A false count must not become an allocation.
        (self.left <= self.from.plain.rest().len()).then_some(self.left)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de, '_> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        self.advance().then(|| self.read(0, seed)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        self.read(1, seed)
    }

    fn size_hint(&self) -> Option<usize> {
        de::SeqAccess::size_hint(self)
    }
}

/// The stored fields of a struct, offered by name to a type that has these `names`.
struct ByName<'a, 'de, 's, 'f> {
    from: &'a mut Guided<'de, 's>,
    stored: &'f [Field],
    names: Names,
    next: usize,
    /// The first stored field that the type lacks, and how many there are.
    lost: Option<(usize, usize)>,
    is_done: bool,
}

impl<'a, 'de, 's, 'f> ByName<'a, 'de, 's, 'f> {
    fn new(from: &'a mut Guided<'de, 's>, stored: &'f [Field], names: Names) -> Self {
        Self { from, stored, names, next: 0, lost: None, is_done: false }
    }

    /// The name of the next stored field that the type has. The others on the way are dropped.
    fn advance(&mut self) -> Result<Option<&'static str>, ValueError> {
        while let Some(field) = self.stored.get(self.next) {
            if let Some(name) = self.names.iter().find(|name| **name == field.name) {
                return Ok(Some(name));
            }
            self.from.drop_field(self.from.at.0, self.stored, self.next)?;
            self.lost.get_or_insert((self.next, 0)).1 += 1;
            self.next += 1;
        }
        Ok(None)
    }

    /// After the last stored field, for a type that has `count` fields.
    fn check_gains(&mut self, count: usize) -> Result<(), ValueError> {
        self.is_done = true;
        if count == self.stored.len() - self.lost.map_or(0, |(_, lost)| lost) {
            return Ok(());
        }
        self.from.note_difference();
        match self.lost.filter(|_| !self.from.rules.drop_unmatched) {
            None => Ok(()),
            Some((first, _)) => Err(self.from.refuse(format!(
                "`{0}` is gone and another field is new; if it was renamed, add \
                 `#[serde(alias = \"{0}\")]`, and if not, use `LoadOptions::drop_unmatched_fields`",
                self.stored[first].name.escape_debug()
            ))),
        }
    }

    fn finish(self) -> Result<(), ValueError> {
        if self.is_done { Ok(()) } else { Err(self.from.refuse("the type leaves fields unread")) }
    }
}

impl<'de> de::MapAccess<'de> for ByName<'_, 'de, '_, '_> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        let next = self.advance()?;
        // After the stored fields, the position of the type's last name tells how many it has.
        let Some(name) = next.or(self.names.last().copied()) else {
            return self.check_gains(0).map(|()| None);
        };
        let (key, position) = identify::<_, ValueError>(seed, name)?;
        if next.is_none() {
            return self
                .check_gains(position.map_or(self.names.len(), |last| last + 1))
                .map(|()| None);
        } else if position != Some(self.next) {
            self.from.note_difference();
        }
        Ok(Some(key))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        let part = self.stored.get(self.next).ok_or_else(|| self.from.mismatch())?.part;
        self.next += 1;
        self.from.within(Some(part), |from| seed.deserialize(from))
    }
}

/// One stored variant, whose fields are pending.
struct Case<'a, 'de, 's> {
    from: &'a mut Guided<'de, 's>,
    index: u32,
    /// Its name in the type. Without one it goes by its index.
    name: Option<&'static str>,
    names: Names,
}

impl<'de, 'a, 's> de::EnumAccess<'de> for Case<'a, 'de, 's> {
    type Error = ValueError;
    type Variant = &'a mut Guided<'de, 's>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), ValueError> {
        let Some(name) = self.name else {
            let index = IntoDeserializer::<ValueError>::into_deserializer(self.index);
            return Ok((seed.deserialize(index)?, self.from));
        };
        let (case, position) = identify::<_, ValueError>(seed, name)?;
        let position = position.or_else(|| self.names.iter().position(|other| *other == name));
        if position != Some(self.index as usize) {
            self.from.note_difference();
        }
        Ok((case, self.from))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Guided<'de, '_> {
    type Error = ValueError;

    fn unit_variant(self) -> Result<(), ValueError> {
        self.unit("")
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        self.unwrap_newtype();
        self.nested(|from| seed.deserialize(from))
    }

    fn tuple_variant<V: Visitor<'de>>(
        self,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        de::Deserializer::deserialize_tuple_struct(self, "", len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(
        self,
        names: Names,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        de::Deserializer::deserialize_struct(self, "", names, visitor)
    }
}
