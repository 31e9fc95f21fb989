//! A serializer that writes postcard, and refuses what postcard would not read back.

use std::any::type_name;
use std::fmt::{Display, Write};

use serde::ser::{self, Serialize};

use crate::error::ValueError;
use crate::forms::{Forms, join, mix, name_token};
use crate::order::{Order, is_hash_set, is_randomly_seeded, sort_items};
use crate::primitive::Primitive;

/// What each kind of call adds to the hash of a form. A primitive adds its code.
mod token {
    pub(super) const VALUE: u64 = 1;
    pub(super) const UNIT: u64 = 2;
    pub(super) const OPTION: u64 = 3;
    pub(super) const LIST: u64 = 4;
    pub(super) const SET: u64 = 5;
    pub(super) const MAP: u64 = 6;
    pub(super) const TUPLE_STRUCT: u64 = 8;
    pub(super) const STRUCT: u64 = 9;
    pub(super) const ENUM: u64 = 10;
    pub(super) const PRIMITIVE: u64 = 16;
    /// This is only added to the hash, so it is far from any difference between the others.
    pub(super) const END: u64 = 0x1319_8a2e_0370_7345;
}

/// Writes values to the front of a slice. As it never grows that, a field is a few instructions,
/// and a small type's `serialize` is inlined. That of `[f32; 3]` only just is, and a save takes twice
/// as long where it is not, so run `cargo xtask bench save` after any change here.
pub(crate) struct Serializer<'r> {
    room: &'r mut [u8],
    /// Goes on counting past the end of the room. That is no error, so users' code never sees it.
    pub(crate) len: usize,
    /// How many more levels a value may nest.
    depth: u32,
    order: Order,
    /// Every NaN is written as the same one.
    has_one_nan: bool,
    /// The hash of the calls so far.
    pub(crate) form: u64,
    pub(crate) forms: &'r mut Forms,
}

impl<'r> Serializer<'r> {
    #[inline(always)]
    pub(crate) fn new(room: &'r mut [u8], depth: u32, order: Order, forms: &'r mut Forms) -> Self {
        Self { room, len: 0, depth, order, has_one_nan: order != Order::AsGiven, form: 0, forms }
    }

    #[inline(always)]
    pub(crate) fn begin_value(&mut self) {
        self.form = mix(0, token::VALUE);
    }

    #[inline(always)]
    fn mix(&mut self, token: u64) -> &mut Self {
        self.form = mix(self.form, token);
        self
    }

    #[inline(always)]
    fn primitive(&mut self, primitive: Primitive) -> &mut Self {
        self.form = join(self.form, token::PRIMITIVE + primitive as u64);
        self
    }

    #[inline(always)]
    fn put(&mut self, bytes: &[u8]) -> Result<(), ValueError> {
        let end = self.len.wrapping_add(bytes.len());
        if let Some(place) = self.room.get_mut(self.len..end) {
            place.copy_from_slice(bytes);
        }
        self.len = end;
        Ok(())
    }

    #[inline]
    fn number(&mut self, mut number: u64) -> Result<(), ValueError> {
        while number >= 0x80 {
            self.put(&[number as u8 | 0x80])?;
            number >>= 7;
        }
        self.put(&[number as u8])
    }

    fn long_number(&mut self, mut number: u128) -> Result<(), ValueError> {
        while number > u64::MAX.into() {
            self.put(&[number as u8 | 0x80])?;
            number >>= 7;
        }
        self.number(number as u64)
    }

    #[inline]
    fn counted_bytes(&mut self, bytes: &[u8]) -> Result<(), ValueError> {
        self.number(bytes.len() as u64)?;
        self.put(bytes)
    }

    /// Goes one level deeper. Given `resume`, what is written there is a form of its own, and the
    /// hash goes on from `resume` afterwards.
    #[inline(always)]
    fn nest(&mut self, resume: Option<u64>) -> Result<Nested<'_, 'r>, ValueError> {
        self.depth = self.depth.checked_sub(1).ok_or_else(ValueError::too_deep)?;
        Ok(Nested { start: self.form, resume, to: self })
    }

    /// Writes a variant's index, and gives the hash to go on from after its fields.
    #[inline(always)]
    fn variant(
        &mut self,
        names: [&'static str; 2],
        index: u32,
        kind: u64,
    ) -> Result<u64, ValueError> {
        let resume = self.mix(name_token(names[0]) ^ token::ENUM << 56).form;
        self.mix(name_token(names[1])).mix(u64::from(index) << 8 | kind).number(index.into())?;
        Ok(resume)
    }

    #[inline(always)]
    fn end_form(&mut self, resume: u64) {
        self.forms.add(std::mem::replace(&mut self.form, resume));
    }

    #[inline]
    fn counted(
        &mut self,
        len: Option<usize>,
        kind: u64,
        is_sorted: bool,
    ) -> Result<Counted<'_, 'r>, ValueError> {
        let missing = len.ok_or(postcard::Error::SerializeSeqLengthUnknown)?;
        self.mix(kind).number(missing as u64)?;
        let items = (missing as u64).saturating_mul(if kind == token::MAP { 2 } else { 1 });
        self.forms.items = self.forms.items.saturating_add(items);
        let starts = is_sorted.then(Vec::new);
        Ok(Counted { nested: self.nest(None)?, missing, last: [0; 2], starts })
    }
}

macro_rules! primitives {
    ($($method:ident($value:ident: $type:ty) $primitive:ident => $write:ident($bytes:expr);)*) => {$(
        #[inline(always)]
        fn $method(self, $value: $type) -> Result<(), ValueError> {
            self.primitive(Primitive::$primitive).$write($bytes)
        }
    )*};
}

impl<'a, 'r> ser::Serializer for &'a mut Serializer<'r> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Counted<'a, 'r>;
    type SerializeMap = Counted<'a, 'r>;
    type SerializeTuple = Nested<'a, 'r>;
    type SerializeTupleStruct = Nested<'a, 'r>;
    type SerializeTupleVariant = Nested<'a, 'r>;
    type SerializeStruct = Nested<'a, 'r>;
    type SerializeStructVariant = Nested<'a, 'r>;

    primitives! {
        serialize_bool(value: bool) Bool => put(&[value.into()]);
        serialize_u8(value: u8) U8 => put(&[value]);
        serialize_i8(value: i8) I8 => put(&[value as u8]);
        serialize_u16(value: u16) U16 => number(value.into());
        serialize_u32(value: u32) U32 => number(value.into());
        serialize_u64(value: u64) U64 => number(value);
        serialize_i16(value: i16) I16 => number(zigzag(value.into()));
        serialize_i32(value: i32) I32 => number(zigzag(value.into()));
        serialize_i64(value: i64) I64 => number(zigzag(value));
        serialize_u128(value: u128) U128 => long_number(value);
        serialize_i128(value: i128) I128 => long_number(((value << 1) ^ (value >> 127)) as u128);
        serialize_char(value: char) Char => counted_bytes(value.encode_utf8(&mut [0; 4]).as_bytes());
        serialize_str(value: &str) String => counted_bytes(value.as_bytes());
        serialize_bytes(value: &[u8]) Bytes => counted_bytes(value);
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Result<(), ValueError> {
        let bits = if self.has_one_nan & value.is_nan() { 0x7fc0 << 16 } else { value.to_bits() };
        self.primitive(Primitive::F32).put(&bits.to_le_bytes())
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Result<(), ValueError> {
        let bits = if self.has_one_nan & value.is_nan() { 0x7ff8 << 48 } else { value.to_bits() };
        self.primitive(Primitive::F64).put(&bits.to_le_bytes())
    }

    /// serde's own version panics if the `Display` fails.
    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<(), ValueError> {
        let mut text = String::new();
        write!(text, "{value}").map_err(|_| ValueError::new("its `Display` gave an error"))?;
        self.serialize_str(&text)
    }

    #[inline]
    fn serialize_unit_struct(self, name: &'static str) -> Result<(), ValueError> {
        self.mix(name_token(name)).serialize_unit()
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), ValueError> {
        self.mix(token::UNIT);
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result<(), ValueError> {
        self.mix(token::OPTION).put(&[0])
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), ValueError> {
        self.mix(token::OPTION).put(&[1])?;
        self.nest(Some(self.form))?.only(value)
    }

    #[inline]
    fn serialize_unit_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
    ) -> Result<(), ValueError> {
        self.variant([name, variant], index, token::UNIT).map(|resume| self.end_form(resume))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        value: &T,
    ) -> Result<(), ValueError> {
        self.serialize_tuple_struct(name, 1)?.only(value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<(), ValueError> {
        self.serialize_tuple_variant(name, index, variant, 1)?.only(value)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Counted<'a, 'r>, ValueError> {
        self.counted(len, token::LIST, self.order == Order::AllSorted)
    }

    #[inline]
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<(), ValueError> {
        let mut items = items.into_iter();
        let (least, most) = items.size_hint();
        let len = most.filter(|&most| most == least);
        let mut list = if is_hash_set::<I>() {
            let is_random = self.order == Order::Canonical && is_randomly_seeded(type_name::<I>());
            self.forms.has_unsorted_set |=
                self.order == Order::Canonical && !is_random && least > 1;
            self.counted(len, token::SET, is_random || self.order == Order::AllSorted)?
        } else {
            self.serialize_seq(len)?
        };
        items.try_for_each(|item| list.item(&item))?;
        list.close()
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Counted<'a, 'r>, ValueError> {
        self.counted(len, token::MAP, self.order != Order::AsGiven)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Nested<'a, 'r>, ValueError> {
        // Its elements and its end mark it in the hash.
        self.nest(None)
    }

    #[inline(always)]
    fn serialize_tuple_struct(
        self,
        name: &'static str,
        _: usize,
    ) -> Result<Nested<'a, 'r>, ValueError> {
        self.mix(name_token(name) ^ token::TUPLE_STRUCT << 56).nest(None)
    }

    #[inline(always)]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Nested<'a, 'r>, ValueError> {
        self.mix(name_token(name) ^ token::STRUCT << 56).nest(None)
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Nested<'a, 'r>, ValueError> {
        let resume = self.variant([name, variant], index, token::TUPLE_STRUCT)?;
        self.nest(Some(resume))
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        name: &'static str,
        index: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Nested<'a, 'r>, ValueError> {
        let resume = self.variant([name, variant], index, token::STRUCT)?;
        self.nest(Some(resume))
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

#[inline(always)]
pub(crate) fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

/// The inside of a struct, tuple, variant or `Some`.
pub(crate) struct Nested<'a, 'r> {
    to: &'a mut Serializer<'r>,
    /// The hash as it was on entering.
    start: u64,
    resume: Option<u64>,
}

impl Nested<'_, '_> {
    #[inline(always)]
    fn only<T: Serialize + ?Sized>(self, value: &T) -> Result<(), ValueError> {
        value.serialize(&mut *self.to)?;
        self.close()
    }

    #[inline(always)]
    fn close(self) -> Result<(), ValueError> {
        self.to.form = self.to.form.wrapping_add(token::END);
        self.to.depth += 1;
        if let Some(resume) = self.resume {
            self.to.end_form(resume);
        }
        Ok(())
    }
}

impl ser::SerializeTuple for Nested<'_, '_> {
    type Ok = ();
    type Error = ValueError;

    /// Elements of one type share a part of the shape, so their hashes start alike.
    #[inline(always)]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        let start = self.start ^ name_token(type_name::<T>());
        let earlier = std::mem::replace(&mut self.to.form, start);
        value.serialize(&mut *self.to)?;
        self.to.form = join(earlier, self.to.form);
        Ok(())
    }

    #[inline(always)]
    fn end(self) -> Result<(), ValueError> {
        self.close()
    }
}

macro_rules! fields {
    ($($trait:ident($($key:ident)?))*) => {$(
        impl ser::$trait for Nested<'_, '_> {
            type Ok = ();
            type Error = ValueError;

            #[inline(always)]
            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                $($key: &'static str,)?
                value: &T,
            ) -> Result<(), ValueError> {
                value.serialize(&mut *self.to $(.mix(name_token($key)))?)
            }

            $(fn skip_field(&mut self, $key: &'static str) -> Result<(), ValueError> {
                Err(ValueError::new(format_args!(
                    "the field `{}` is left out, which shifts the rest; remove its `skip_serializing_if`",
                    $key,
                )))
            })?

            #[inline(always)]
            fn end(self) -> Result<(), ValueError> {
                self.close()
            }
        }
    )*};
}

fields! {
    SerializeTupleStruct() SerializeTupleVariant() SerializeStruct(key) SerializeStructVariant(key)
}

/// The inside of a sequence or map, whose length is already written.
pub(crate) struct Counted<'a, 'r> {
    nested: Nested<'a, 'r>,
    missing: usize,
    /// The form of the last item or key, and that of the last value of a map.
    last: [u64; 2],
    /// Where each item or entry starts, if they are to be sorted. They stay in the room until then.
    starts: Option<Vec<usize>>,
}

impl Counted<'_, '_> {
    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        self.missing = self.missing.wrapping_sub(1);
        if let Some(starts) = &mut self.starts {
            starts.push(self.nested.to.len);
        }
        self.write(0, value)
    }

    #[inline]
    fn write<T: Serialize + ?Sized>(&mut self, which: usize, value: &T) -> Result<(), ValueError> {
        let to = &mut *self.nested.to;
        to.form = mix(self.nested.start, which as u64);
        value.serialize(&mut *to)?;
        if std::mem::replace(&mut self.last[which], to.form) != to.form {
            to.forms.add(to.form);
        }
        Ok(())
    }

    #[inline]
    fn close(self) -> Result<(), ValueError> {
        if self.missing != 0 {
            return Err(ValueError::new(
                "a collection gives another number of items than it announces",
            ));
        }
        let to = &mut *self.nested.to;
        if let (Some(starts), Some(bytes)) = (self.starts, to.room.get_mut(..to.len)) {
            sort_items(bytes, starts);
        }
        to.form = self.nested.start;
        self.nested.close()
    }
}

impl ser::SerializeSeq for Counted<'_, '_> {
    type Ok = ();
    type Error = ValueError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        self.item(value)
    }

    #[inline]
    fn end(self) -> Result<(), ValueError> {
        self.close()
    }
}

impl ser::SerializeMap for Counted<'_, '_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), ValueError> {
        self.item(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        self.write(1, value)
    }

    fn end(self) -> Result<(), ValueError> {
        self.close()
    }
}
