//! The serializer that turns a value into words.

use serde::ser::{self, Serialize};
use shoal_ids::Entity;

use super::{ENTITY, entity_from, variant_word};
use crate::error::ValueError;

type Written = Result<(), ValueError>;

/// Appends values to a list of words.
#[derive(Default)]
pub(crate) struct WordWriter {
    pub(crate) words: Vec<u32>,
    /// Where each entity handle starts.
    handles: Vec<usize>,
}

impl WordWriter {
    #[inline]
    pub(crate) fn clear(&mut self) {
        self.words.clear();
        self.handles.clear();
    }

    #[inline(always)]
    pub(crate) fn write<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        value.serialize(self)
    }

    /// Replaces each handle but the placeholder.
    pub(crate) fn map_handles(&mut self, mut map: impl FnMut(Entity) -> Entity) {
        for &start in &self.handles {
            if let Some([index, generation]) = self.words[start..].first_chunk_mut()
                && let Some(entity) = entity_from(*index, *generation)
                && entity != Entity::PLACEHOLDER
            {
                let mapped = map(entity);
                (*index, *generation) = (mapped.index(), mapped.generation());
            }
        }
    }

    #[inline(always)]
    fn put<const N: usize>(&mut self, words: [u32; N]) -> Written {
        self.words.extend_from_slice(&words);
        Ok(())
    }

    fn counted(&mut self) -> Counted<'_> {
        self.words.push(0);
        Counted { count_at: self.words.len() - 1, writer: self }
    }
}

macro_rules! one_word {
    ($($method:ident $type:ty;)*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Written {
            self.put([value as u32])
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut WordWriter {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Counted<'a>;
    type SerializeMap = Counted<'a>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    one_word! {
        serialize_bool bool; serialize_char char; serialize_u8 u8; serialize_u16 u16;
        serialize_u32 u32; serialize_i8 i8; serialize_i16 i16; serialize_i32 i32;
    }

    #[inline(always)]
    fn serialize_u64(self, value: u64) -> Written {
        self.put([value as u32, (value >> 32) as u32])
    }

    #[inline(always)]
    fn serialize_i64(self, value: i64) -> Written {
        self.serialize_u64(value as u64)
    }

    fn serialize_u128(self, value: u128) -> Written {
        self.put([0, 32, 64, 96].map(|shift| (value >> shift) as u32))
    }

    fn serialize_i128(self, value: i128) -> Written {
        self.serialize_u128(value as u128)
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Written {
        self.put([value.to_bits()])
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Written {
        self.serialize_u64(value.to_bits())
    }

    fn serialize_str(self, value: &str) -> Written {
        self.serialize_bytes(value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        let pack = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &it| word << 8 | u32::from(it));
        self.words.push(value.len() as u32);
        self.words.extend(value.chunks(4).map(pack));
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Written {
        self.put([0])
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        self.words.push(1);
        self.write(value)
    }

    #[inline]
    fn serialize_unit(self) -> Written {
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Written {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Written {
        self.put([variant_word(variant)])
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Written {
        self.write(value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Written {
        self.words.push(variant_word(variant));
        self.write(value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Counted<'a>, ValueError> {
        Ok(self.counted())
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Counted<'a>, ValueError> {
        Ok(self.counted())
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Self, ValueError> {
        Ok(self)
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, name: &str, len: usize) -> Result<Self, ValueError> {
        if name == ENTITY && len == 2 {
            self.handles.push(self.words.len());
        }
        Ok(self)
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Self, ValueError> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, ValueError> {
        self.words.push(variant_word(variant));
        Ok(self)
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &str,
        _: usize,
    ) -> Result<Self, ValueError> {
        self.words.push(variant_word(variant));
        Ok(self)
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// Implements one of serde's traits for the fields of a tuple, struct or variant.
macro_rules! fields {
    ($trait:ident $method:ident $(, $key:ident)?) => {
        impl ser::$trait for &mut WordWriter {
            type Ok = ();
            type Error = ValueError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: &$key,)? value: &T) -> Written {
                self.write(value)
            }

            $(fn skip_field(&mut self, name: &$key) -> Written {
                let remedy = "which its reader cannot tell; remove `skip_serializing_if`";
                Err(ValueError::new(format_args!("it leaves out `{name}`, {remedy}")))
            })?

            #[inline(always)]
            fn end(self) -> Written {
                Ok(())
            }
        }
    };
}
fields!(SerializeTuple serialize_element);
fields!(SerializeTupleStruct serialize_field);
fields!(SerializeTupleVariant serialize_field);
fields!(SerializeStruct serialize_field, str);
fields!(SerializeStructVariant serialize_field, str);

/// A list or a map, whose first word counts its items.
pub(crate) struct Counted<'a> {
    writer: &'a mut WordWriter,
    count_at: usize,
}

impl ser::SerializeSeq for Counted<'_> {
    type Ok = ();
    type Error = ValueError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.writer.words[self.count_at] += 1;
        self.writer.write(value)
    }

    fn end(self) -> Written {
        Ok(())
    }
}

impl ser::SerializeMap for Counted<'_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Written {
        ser::SerializeSeq::serialize_element(self, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Written {
        self.writer.write(value)
    }

    fn end(self) -> Written {
        Ok(())
    }
}
