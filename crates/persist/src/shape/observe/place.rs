//! serde's traits for the [`Observer`]. They are compiled for every saved type.

use std::any::type_name;
use std::fmt::Display;

use serde::ser::{self, Serialize};

use super::Observer;
use crate::error::ValueError;
use crate::order::is_hash_set;
use crate::shape::{ENTITY, Part, PartId, Primitive, Shape};

/// The serializer for a value that belongs at one part.
pub(super) struct Place<'a> {
    pub(super) observer: &'a mut Observer,
    pub(super) id: PartId,
}

impl<'a> Place<'a> {
    /// For an option or a collection, whose `kind` of part is given the parts within.
    fn holder(self, kind: fn(&mut dyn FnMut() -> PartId) -> Part) -> Items<'a> {
        let wanted = std::mem::discriminant(&kind(&mut || Shape::ROOT));
        let fits = |part: &Part| std::mem::discriminant(part) == wanted;
        let id = self.observer.expect(self.id, &fits, &|it| kind(&mut || it.new_part(self.id)));
        Items { observer: self.observer, id }
    }
}

macro_rules! primitives {
    ($($method:ident($type:ty) $primitive:ident)*) => {$(
        fn $method(self, _: $type) -> Result<(), ValueError> {
            self.observer.leaf(self.id, Part::Primitive(Primitive::$primitive))
        }
    )*};
}

impl<'a> ser::Serializer for Place<'a> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Items<'a>;
    type SerializeMap = Items<'a>;
    type SerializeTuple = Fields<'a>;
    type SerializeTupleStruct = Fields<'a>;
    type SerializeTupleVariant = Fields<'a>;
    type SerializeStruct = Fields<'a>;
    type SerializeStructVariant = Fields<'a>;

    primitives! {
        serialize_bool(bool) Bool serialize_char(char) Char
        serialize_u8(u8) U8 serialize_u16(u16) U16 serialize_u32(u32) U32 serialize_u64(u64) U64
        serialize_i8(i8) I8 serialize_i16(i16) I16 serialize_i32(i32) I32 serialize_i64(i64) I64
        serialize_u128(u128) U128 serialize_i128(i128) I128
        serialize_f32(f32) F32 serialize_f64(f64) F64
        serialize_str(&str) String serialize_bytes(&[u8]) Bytes
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Result<(), ValueError> {
        self.serialize_str("")
    }

    fn serialize_none(self) -> Result<(), ValueError> {
        self.holder(|part| Part::Option(part()));
        Ok(())
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), ValueError> {
        self.holder(|part| Part::Option(part())).item(0, value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Items<'a>, ValueError> {
        Ok(self.holder(|part| Part::List(part())))
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<(), ValueError> {
        let mut list = match is_hash_set::<I>() {
            true => self.holder(|part| Part::Set(part())),
            false => self.holder(|part| Part::List(part())),
        };
        items.into_iter().try_for_each(|item| list.item(0, &item))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Items<'a>, ValueError> {
        Ok(self.holder(|part| Part::Map(part(), part())))
    }

    fn serialize_unit(self) -> Result<(), ValueError> {
        self.serialize_tuple(0)?.close()
    }

    fn serialize_tuple(self, _: usize) -> Result<Fields<'a>, ValueError> {
        let fits = |part: &Part| matches!(part, Part::Tuple(_));
        let id = self.observer.expect(self.id, &fits, &|_| Part::Tuple(Vec::new()));
        Ok(Fields::new(self.observer, id))
    }

    fn serialize_unit_struct(self, name: &str) -> Result<(), ValueError> {
        self.observer.tuple_struct(Some(self.id), name).close()
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &str,
        value: &T,
    ) -> Result<(), ValueError> {
        self.observer.tuple_struct(Some(self.id), name).only(value)
    }

    fn serialize_tuple_struct(self, name: &str, _: usize) -> Result<Fields<'a>, ValueError> {
        if name == ENTITY {
            self.observer.leaf(self.id, Part::Entity)?;
        }
        Ok(self.observer.tuple_struct((name != ENTITY).then_some(self.id), name))
    }

    fn serialize_struct(self, name: &str, _: usize) -> Result<Fields<'a>, ValueError> {
        Ok(self.observer.named_struct(Some(self.id), name))
    }

    fn serialize_unit_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
    ) -> Result<(), ValueError> {
        self.serialize_tuple_variant(name, index, variant, 0)?.close()
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), ValueError> {
        self.serialize_tuple_variant(name, index, variant, 1)?.only(value)
    }

    fn serialize_tuple_variant(
        self,
        name: &str,
        index: u32,
        variant: &str,
        _: usize,
    ) -> Result<Fields<'a>, ValueError> {
        let id = self.observer.variant(self.id, name, index, variant);
        Ok(self.observer.tuple_struct(id, variant))
    }

    fn serialize_struct_variant(
        self,
        name: &str,
        index: u32,
        variant: &str,
        _: usize,
    ) -> Result<Fields<'a>, ValueError> {
        let id = self.observer.variant(self.id, name, index, variant);
        Ok(self.observer.named_struct(id, variant))
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The inside of an option or a collection.
pub(super) struct Items<'a> {
    observer: &'a mut Observer,
    id: Option<PartId>,
}

impl Items<'_> {
    fn item<T: Serialize + ?Sized>(&mut self, index: usize, value: &T) -> Result<(), ValueError> {
        let part = self.id.and_then(|id| self.observer.shape[id].children().nth(index));
        self.observer.visit(part, value)
    }
}

impl ser::SerializeSeq for Items<'_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        self.item(0, value)
    }

    fn end(self) -> Result<(), ValueError> {
        Ok(())
    }
}

impl ser::SerializeMap for Items<'_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), ValueError> {
        self.item(0, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        self.item(1, value)
    }

    fn end(self) -> Result<(), ValueError> {
        Ok(())
    }
}

/// The inside of a tuple, a struct or a variant.
pub(super) struct Fields<'a> {
    observer: &'a mut Observer,
    id: Option<PartId>,
    next: usize,
    /// A tuple's elements of one Rust type share a part, so that an array has one for all.
    by_type: Vec<(&'static str, PartId)>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(observer: &'a mut Observer, id: Option<PartId>) -> Self {
        Self { observer, id, next: 0, by_type: Vec::new() }
    }

    fn next_part(&mut self, key: &str, rust_name: &'static str) -> Option<PartId> {
        let id = self.id?;
        let shared = self.by_type.iter().find(|(name, _)| *name == rust_name).map(|it| it.1);
        let part = self.observer.field(id, self.next, key, shared)?;
        let is_new_tuple = matches!(self.observer.shape[id], Part::Tuple(_))
            && !self.observer.notes[id.index()].is_complete;
        self.by_type.extend((is_new_tuple && shared.is_none()).then_some((rust_name, part)));
        self.next += 1;
        Some(part)
    }

    fn field<T: Serialize + ?Sized>(&mut self, key: &str, value: &T) -> Result<(), ValueError> {
        let part = self.next_part(key, type_name::<T>());
        self.observer.visit(part, value)
    }

    fn only<T: Serialize + ?Sized>(mut self, value: &T) -> Result<(), ValueError> {
        self.field("", value).and_then(|()| self.close())
    }

    fn close(self) -> Result<(), ValueError> {
        let Some(id) = self.id else { return Ok(()) };
        self.observer.notes[id.index()].is_complete = true;
        if self.observer.shape[id].field_count() != Some(self.next) {
            self.observer.make_irregular(id);
        }
        Ok(())
    }
}

macro_rules! fields {
    ($($trait:ident::$method:ident($($key:ident)?))*) => {$(
        impl ser::$trait for Fields<'_> {
            type Ok = ();
            type Error = ValueError;

            fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($key: &'static str,)?
                value: &T,
            ) -> Result<(), ValueError> {
                self.field([$($key,)? ""][0], value)
            }

            fn end(self) -> Result<(), ValueError> {
                self.close()
            }
        }
    )*};
}

fields! {
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(key)
    SerializeStructVariant::serialize_field(key)
}
