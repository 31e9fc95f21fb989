//! A serializer that writes postcard, and refuses what postcard would not read back.

use postcard::ser_flavors::Flavor;
use serde::ser::{self, Serialize};

use crate::error::Fault;

/// Appends values to a buffer.
pub(crate) struct Encoder {
    postcard: postcard::Serializer<Buffer>,
    /// How many more levels a value may nest.
    depth: u32,
    /// Whether equal values must give equal bytes: one NaN, and map entries sorted.
    canonical: bool,
}

struct Buffer(Vec<u8>);

impl Buffer {
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        // Growing by value keeps the vector's address private, so its length can stay in a register.
        #[cold]
        #[inline(never)]
        fn grow<const N: usize>(mut full: Vec<u8>, bytes: [u8; N]) -> Vec<u8> {
            full.extend_from_slice(&bytes);
            full
        }

        if self.0.capacity().wrapping_sub(self.0.len()) >= N {
            self.0.extend_from_slice(&bytes);
        } else {
            let full = std::mem::take(&mut self.0);
            self.0 = grow(full, bytes);
        }
    }
}

impl Flavor for Buffer {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.put([byte]);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        self.0.extend_from_slice(bytes);
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Encoder {
    pub(crate) fn new(depth: u32) -> Self {
        let postcard = postcard::Serializer { output: Buffer(Vec::new()) };
        Self { postcard, depth, canonical: false }
    }

    pub(crate) fn canonical(depth: u32) -> Self {
        Self { canonical: true, ..Self::new(depth) }
    }

    #[inline(always)]
    pub(crate) fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.postcard.output.0
    }

    #[inline(always)]
    fn nan<T>(&self, canonical: T, given: T) -> T {
        std::hint::cold_path();
        if self.canonical { canonical } else { given }
    }

    #[inline(always)]
    fn nest(&mut self) -> Result<Nested<'_>, Fault> {
        self.depth = self.depth.checked_sub(1).ok_or_else(Fault::too_deep)?;
        Ok(Nested(self))
    }

    #[inline(always)]
    fn nested<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        let nested = self.nest()?;
        value.serialize(&mut *nested.0)?;
        nested.close()
    }

    #[inline]
    fn counted(&mut self, len: Option<usize>) -> Result<Counted<'_>, Fault> {
        ser::Serializer::serialize_seq(&mut self.postcard, len)?;
        Ok(Counted { nested: self.nest()?, missing: len.unwrap_or(0), starts: Vec::new() })
    }
}

macro_rules! forward {
    ($($method:ident($type:ty))*) => {$(
        #[inline(always)]
        fn $method(self, value: $type) -> Result<(), Fault> {
            Ok(self.postcard.$method(value)?)
        }
    )*};
}

impl<'a> ser::Serializer for &'a mut Encoder {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Counted<'a>;
    type SerializeMap = Counted<'a>;
    type SerializeTuple = Nested<'a>;
    type SerializeTupleStruct = Nested<'a>;
    type SerializeTupleVariant = Nested<'a>;
    type SerializeStruct = Nested<'a>;
    type SerializeStructVariant = Nested<'a>;

    forward! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u128(u128) serialize_i128(i128) serialize_unit_struct(&'static str)
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Result<(), Fault> {
        let bits =
            if value.is_nan() { self.nan(0x7fc0 << 16, value.to_bits()) } else { value.to_bits() };
        self.postcard.output.put(bits.to_le_bytes());
        Ok(())
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Result<(), Fault> {
        let bits =
            if value.is_nan() { self.nan(0x7ff8 << 48, value.to_bits()) } else { value.to_bits() };
        self.postcard.output.put(bits.to_le_bytes());
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), Fault> {
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result<(), Fault> {
        self.serialize_u8(0)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Fault> {
        self.serialize_u8(1)?;
        self.nested(value)
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Result<(), Fault> {
        self.serialize_u32(index)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<(), Fault> {
        self.nested(value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Result<(), Fault> {
        self.serialize_u32(index)?;
        self.nested(value)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Counted<'a>, Fault> {
        self.counted(len)
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Counted<'a>, Fault> {
        self.counted(len)
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Nested<'a>, Fault> {
        self.nest()
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Nested<'a>, Fault> {
        self.nest()
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Nested<'a>, Fault> {
        self.nest()
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Nested<'a>, Fault> {
        self.serialize_u32(index)?;
        self.nest()
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Nested<'a>, Fault> {
        self.serialize_u32(index)?;
        self.nest()
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The inside of a struct or tuple.
pub(crate) struct Nested<'a>(&'a mut Encoder);

impl Nested<'_> {
    #[inline(always)]
    fn close(self) -> Result<(), Fault> {
        self.0.depth += 1;
        Ok(())
    }
}

macro_rules! nested {
    ($($trait:ident::$method:ident($($key:ty)?))*) => {$(
        impl ser::$trait for Nested<'_> {
            type Ok = ();
            type Error = Fault;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<(), Fault> {
                value.serialize(&mut *self.0)
            }

            $(fn skip_field(&mut self, key: $key) -> Result<(), Fault> {
                Err(Fault::new(format_args!(
                    "the field `{key}` is left out, which shifts the rest; remove its `skip_serializing_if`"
                )))
            })?

            #[inline(always)]
            fn end(self) -> Result<(), Fault> {
                self.close()
            }
        }
    )*};
}

nested! {
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(&'static str)
    SerializeStructVariant::serialize_field(&'static str)
}

/// The inside of a sequence or map, whose length is already written.
pub(crate) struct Counted<'a> {
    nested: Nested<'a>,
    missing: usize,
    /// Where each map entry starts, if they are to be sorted.
    starts: Vec<usize>,
}

impl Counted<'_> {
    #[inline]
    fn close(self) -> Result<(), Fault> {
        if self.missing != 0 {
            return Err(Fault::new("a collection gives another number of items than it announces"));
        }
        self.nested.close()
    }
}

impl ser::SerializeSeq for Counted<'_> {
    type Ok = ();
    type Error = Fault;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        self.missing = self.missing.wrapping_sub(1);
        value.serialize(&mut *self.nested.0)
    }

    #[inline]
    fn end(self) -> Result<(), Fault> {
        self.close()
    }
}

impl ser::SerializeMap for Counted<'_> {
    type Ok = ();
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Fault> {
        if self.nested.0.canonical {
            self.starts.push(self.nested.0.bytes().len());
        }
        ser::SerializeSeq::serialize_element(self, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Fault> {
        value.serialize(&mut *self.nested.0)
    }

    fn end(mut self) -> Result<(), Fault> {
        if let [first, _, ..] = self.starts[..] {
            let bytes = self.nested.0.bytes();
            self.starts.push(bytes.len());
            let mut entries: Vec<_> =
                self.starts.windows(2).map(|at| &bytes[at[0]..at[1]]).collect();
            entries.sort_unstable();
            let sorted = entries.concat();
            bytes[first..].copy_from_slice(&sorted);
        }
        self.close()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_bytes_are_postcards() {
        let map = BTreeMap::from([(300u16, Ok::<_, ()>("a")), (2, Err(()))]);
        let value = (-70_000i64, 1.5f32, f64::MIN, 'é', Some(vec![None, Some(true)]), map, 1u8..4);
        let mut encoder = Encoder::new(8);
        value.serialize(&mut encoder).unwrap();
        assert_eq!(*encoder.bytes(), postcard::to_allocvec(&value).unwrap());
    }
}
