//! A deserializer that reads postcard, with bounds on depth, memory and time.

use serde::de::{self, Deserialize, DeserializeSeed, IntoDeserializer, Visitor};

use crate::Limits;
use crate::error::ValueError;

/// What an item that takes no bytes is charged, so that a huge count of them ends soon.
const EMPTY_ITEM: usize = 1024;

/// What decoding may still use.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    allowed: u64,
    memory: u64,
    depth: u32,
}

impl Budget {
    pub(crate) fn new(limits: &Limits) -> Self {
        Self { allowed: limits.bytes, memory: limits.bytes, depth: limits.depth }
    }

    /// For values that have been checked already.
    pub(crate) fn unlimited() -> Self {
        Self { allowed: u64::MAX, memory: u64::MAX, depth: u32::MAX }
    }

    /// The memory that has been charged.
    pub(crate) fn spent(&self) -> u64 {
        self.allowed - self.memory
    }

    pub(crate) fn descend(&mut self) -> Result<(), ValueError> {
        self.depth = self.depth.checked_sub(1).ok_or_else(ValueError::too_deep)?;
        Ok(())
    }

    pub(crate) fn ascend(&mut self) {
        self.depth += 1;
    }

    /// Charges for one item of a collection, which takes `size` there, and tells how much.
    #[inline(always)]
    pub(crate) fn charge_item(
        &mut self,
        size: usize,
        has_no_bytes: bool,
    ) -> Result<u64, ValueError> {
        let bytes = (size + if has_no_bytes { EMPTY_ITEM } else { 0 }) as u64;
        self.charge(bytes).map(|()| bytes)
    }

    #[inline(always)]
    pub(crate) fn charge(&mut self, bytes: u64) -> Result<(), ValueError> {
        self.memory =
            self.memory.checked_sub(bytes).ok_or_else(|| ValueError::memory(self.allowed))?;
        Ok(())
    }
}

/// Takes values from the front of a slice.
#[derive(Clone)]
pub(crate) struct Decoder<'de> {
    rest: &'de [u8],
    pub(crate) budget: Budget,
}

impl<'de> Decoder<'de> {
    pub(crate) fn new(bytes: &'de [u8], budget: Budget) -> Self {
        Self { rest: bytes, budget }
    }

    /// Runs `decode`, which must use up `bytes` exactly.
    pub(crate) fn exactly<R>(
        bytes: &'de [u8],
        budget: &mut Budget,
        decode: impl FnOnce(&mut Self) -> Result<R, ValueError>,
    ) -> Result<R, ValueError> {
        let mut decoder = Self::new(bytes, *budget);
        let value = decode(&mut decoder)?;
        *budget = decoder.budget;
        match decoder.rest.len() {
            0 => Ok(value),
            left => Err(ValueError::new(format_args!("{left} of its bytes are left over"))),
        }
    }

    /// The bytes that are still to be read.
    #[inline(always)]
    pub(crate) fn rest(&self) -> &'de [u8] {
        self.rest
    }

    /// Reads whether an option has a value.
    #[inline(always)]
    pub(crate) fn is_some(&mut self) -> Result<bool, ValueError> {
        match self.array()? {
            [flag @ (0 | 1)] => Ok(flag == 1),
            _ => Err(postcard::Error::DeserializeBadOption.into()),
        }
    }

    #[inline(always)]
    fn take<T: Deserialize<'de>>(&mut self) -> Result<T, ValueError> {
        let (value, rest) = postcard::take_from_bytes(self.rest)?;
        self.rest = rest;
        Ok(value)
    }

    /// A number of at most `bits` bits, seven to a byte.
    #[inline(always)]
    fn number(&mut self, bits: u32) -> Result<u64, ValueError> {
        let (mut number, mut shift) = (0, 0);
        loop {
            let [byte] = self.array()?;
            if shift + 7 >= bits && byte >> (bits - shift) != 0 {
                return Err(postcard::Error::DeserializeBadVarint.into());
            }
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
            shift += 7;
        }
    }

    #[inline(always)]
    pub(crate) fn count(&mut self) -> Result<usize, ValueError> {
        self.number(usize::BITS).map(|count| count as usize)
    }

    #[inline(always)]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], ValueError> {
        let split = self.rest.split_first_chunk();
        let (bytes, rest) = split.ok_or(postcard::Error::DeserializeUnexpectedEnd)?;
        self.rest = rest;
        Ok(*bytes)
    }

    #[inline(always)]
    pub(crate) fn nested<R>(
        &mut self,
        inner: impl FnOnce(&mut Self) -> Result<R, ValueError>,
    ) -> Result<R, ValueError> {
        let depth = self.budget.depth;
        self.budget.depth = depth.checked_sub(1).ok_or_else(ValueError::too_deep)?;
        let value = inner(self);
        self.budget.depth = depth;
        value
    }

    /// One item of a collection, charged for the memory that it takes there.
    #[inline(always)]
    pub(crate) fn item<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        let before = self.rest.len();
        let value = seed.deserialize(&mut *self)?;
        self.budget.charge_item(size_of::<S::Value>(), self.rest.len() == before)?;
        Ok(value)
    }
}

macro_rules! forward {
    ($($method:ident $visit:ident)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            visitor.$visit(self.take()?)
        }
    )*};
}

macro_rules! numbers {
    ($($method:ident $visit:ident $type:ident)*) => {$(
        #[inline(always)]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
            let number = self.number($type::BITS)?;
            let signed = (number >> 1) ^ (number & 1).wrapping_neg();
            visitor.$visit(if $type::MIN == 0 { number } else { signed } as $type)
        }
    )*};
}

impl<'de> de::Deserializer<'de> for &mut Decoder<'de> {
    type Error = ValueError;

    numbers! {
        deserialize_u16 visit_u16 u16 deserialize_u32 visit_u32 u32 deserialize_u64 visit_u64 u64
        deserialize_i16 visit_i16 i16 deserialize_i32 visit_i32 i32 deserialize_i64 visit_i64 i64
    }

    forward! {
        deserialize_bool visit_bool deserialize_char visit_char
        deserialize_u8 visit_u8 deserialize_i8 visit_i8
        deserialize_u128 visit_u128 deserialize_i128 visit_i128
        deserialize_str visit_borrowed_str deserialize_string visit_borrowed_str
        deserialize_bytes visit_borrowed_bytes deserialize_byte_buf visit_borrowed_bytes
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, ValueError> {
        Err(ValueError::new(
            "it needs a self-describing format, as `untagged`, `tag` and `flatten` do",
        ))
    }

    #[inline(always)]
    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_f32(f32::from_le_bytes(self.array()?))
    }

    #[inline(always)]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_f64(f64::from_le_bytes(self.array()?))
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        if self.is_some()? {
            self.nested(|decoder| visitor.visit_some(decoder))
        } else {
            visitor.visit_none()
        }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        visitor.visit_unit()
    }

    #[inline(always)]
    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.nested(|decoder| visitor.visit_newtype_struct(decoder))
    }

    #[inline]
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let left = self.count()?;
        self.nested(|decoder| visitor.visit_seq(Items::<true> { decoder, left }))
    }

    #[inline]
    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, ValueError> {
        let left = self.count()?;
        self.nested(|decoder| visitor.visit_map(Items::<true> { decoder, left }))
    }

    #[inline(always)]
    fn deserialize_tuple<V: Visitor<'de>>(
        self,
        left: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.nested(|decoder| visitor.visit_seq(Items::<false> { decoder, left }))
    }

    #[inline(always)]
    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.deserialize_tuple(len, visitor)
    }

    #[inline(always)]
    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        visitor.visit_enum(self)
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The fields of a struct or, if the data gives their number (`COUNTED`), a collection's items.
struct Items<'a, 'de, const COUNTED: bool> {
    decoder: &'a mut Decoder<'de>,
    left: usize,
}

impl<'de, const COUNTED: bool> de::SeqAccess<'de> for Items<'_, 'de, COUNTED> {
    type Error = ValueError;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        if COUNTED { self.decoder.item(seed) } else { seed.deserialize(&mut *self.decoder) }
            .map(Some)
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        // A false count must not become an allocation.
        (!COUNTED || self.left <= self.decoder.rest.len()).then_some(self.left)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_, 'de, true> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, ValueError> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        self.decoder.budget.charge(size_of::<S::Value>() as u64)?;
        seed.deserialize(&mut *self.decoder)
    }

    fn size_hint(&self) -> Option<usize> {
        de::SeqAccess::size_hint(self)
    }
}

impl<'de> de::EnumAccess<'de> for &mut Decoder<'de> {
    type Error = ValueError;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self), ValueError> {
        let index = self.number(u32::BITS)? as u32;
        Ok((seed.deserialize(IntoDeserializer::<ValueError>::into_deserializer(index))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for &mut Decoder<'de> {
    type Error = ValueError;

    #[inline]
    fn unit_variant(self) -> Result<(), ValueError> {
        Ok(())
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<S::Value, ValueError> {
        self.nested(|decoder| seed.deserialize(decoder))
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(
        self,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        de::Deserializer::deserialize_tuple(self, len, visitor)
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(
        self,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, ValueError> {
        de::Deserializer::deserialize_tuple(self, fields.len(), visitor)
    }
}
