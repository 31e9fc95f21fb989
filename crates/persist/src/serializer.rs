//! A serializer that writes postcard, and refuses what postcard would not read back.

use serde::ser::{self, Serialize};

use crate::error::ValueError;

/// Writes values to the front of a slice. As it never grows that, a field is a few instructions,
/// and a small type's `serialize` is inlined.
pub(crate) struct Serializer<'r> {
    room: &'r mut [u8],
    /// Goes on counting past the end of the room. That is no error, so users' code never sees it.
    pub(crate) len: usize,
    /// How many more levels a value may nest.
    depth: u32,
    /// Whether equal values must give equal bytes: one NaN, and map entries sorted.
    canonical: bool,
}

impl<'r> Serializer<'r> {
    #[inline(always)]
    pub(crate) fn new(room: &'r mut [u8], depth: u32, canonical: bool) -> Self {
        Self { room, len: 0, depth, canonical }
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

    #[inline(always)]
    fn nest(&mut self) -> Result<Nested<'_, 'r>, ValueError> {
        self.depth = self.depth.checked_sub(1).ok_or_else(ValueError::too_deep)?;
        Ok(Nested(self))
    }

    #[inline(always)]
    fn nested<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        let nested = self.nest()?;
        value.serialize(&mut *nested.0)?;
        nested.close()
    }

    #[inline]
    fn counted(&mut self, len: Option<usize>) -> Result<Counted<'_, 'r>, ValueError> {
        let missing = len.ok_or(postcard::Error::SerializeSeqLengthUnknown)?;
        self.number(missing as u64)?;
        Ok(Counted { nested: self.nest()?, missing })
    }
}

macro_rules! primitives {
    ($($method:ident($value:ident: $type:ty) => $write:ident($bytes:expr);)*) => {$(
        #[inline(always)]
        fn $method(self, $value: $type) -> Result<(), ValueError> {
            self.$write($bytes)
        }
    )*};
}

impl<'a, 'r> ser::Serializer for &'a mut Serializer<'r> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Counted<'a, 'r>;
    type SerializeMap = Entries<'a, 'r>;
    type SerializeTuple = Nested<'a, 'r>;
    type SerializeTupleStruct = Nested<'a, 'r>;
    type SerializeTupleVariant = Nested<'a, 'r>;
    type SerializeStruct = Nested<'a, 'r>;
    type SerializeStructVariant = Nested<'a, 'r>;

    primitives! {
        serialize_bool(value: bool) => put(&[value.into()]);
        serialize_u8(value: u8) => put(&[value]);
        serialize_i8(value: i8) => put(&[value as u8]);
        serialize_u16(value: u16) => number(value.into());
        serialize_u32(value: u32) => number(value.into());
        serialize_u64(value: u64) => number(value);
        serialize_i16(value: i16) => number(zigzag(value.into()));
        serialize_i32(value: i32) => number(zigzag(value.into()));
        serialize_i64(value: i64) => number(zigzag(value));
    }

    fn serialize_u128(self, mut value: u128) -> Result<(), ValueError> {
        while value > u64::MAX.into() {
            self.put(&[value as u8 | 0x80])?;
            value >>= 7;
        }
        self.serialize_u64(value as u64)
    }

    fn serialize_i128(self, value: i128) -> Result<(), ValueError> {
        self.serialize_u128(((value << 1) ^ (value >> 127)) as u128)
    }

    #[inline(always)]
    fn serialize_f32(self, value: f32) -> Result<(), ValueError> {
        let mut bits = value.to_bits();
        if self.canonical && value.is_nan() {
            std::hint::cold_path();
            bits = 0x7fc0 << 16;
        }
        self.put(&bits.to_le_bytes())
    }

    #[inline(always)]
    fn serialize_f64(self, value: f64) -> Result<(), ValueError> {
        let mut bits = value.to_bits();
        if self.canonical && value.is_nan() {
            std::hint::cold_path();
            bits = 0x7ff8 << 48;
        }
        self.put(&bits.to_le_bytes())
    }

    #[inline]
    fn serialize_char(self, value: char) -> Result<(), ValueError> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<(), ValueError> {
        self.serialize_bytes(value.as_bytes())
    }

    #[inline]
    fn serialize_bytes(self, value: &[u8]) -> Result<(), ValueError> {
        self.number(value.len() as u64)?;
        self.put(value)
    }

    #[inline]
    fn serialize_unit_struct(self, _: &str) -> Result<(), ValueError> {
        Ok(())
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), ValueError> {
        Ok(())
    }

    #[inline]
    fn serialize_none(self) -> Result<(), ValueError> {
        self.serialize_u8(0)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), ValueError> {
        self.serialize_u8(1)?;
        self.nested(value)
    }

    #[inline]
    fn serialize_unit_variant(self, _: &str, index: u32, _: &str) -> Result<(), ValueError> {
        self.serialize_u32(index)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &str,
        value: &T,
    ) -> Result<(), ValueError> {
        self.nested(value)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        index: u32,
        _: &str,
        value: &T,
    ) -> Result<(), ValueError> {
        self.serialize_u32(index)?;
        self.nested(value)
    }

    #[inline]
    fn serialize_seq(self, len: Option<usize>) -> Result<Counted<'a, 'r>, ValueError> {
        self.counted(len)
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Entries<'a, 'r>, ValueError> {
        Ok(Entries { counted: self.counted(len)?, starts: Vec::new() })
    }

    #[inline(always)]
    fn serialize_tuple(self, _: usize) -> Result<Nested<'a, 'r>, ValueError> {
        self.nest()
    }

    #[inline(always)]
    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Nested<'a, 'r>, ValueError> {
        self.nest()
    }

    #[inline(always)]
    fn serialize_struct(self, _: &str, _: usize) -> Result<Nested<'a, 'r>, ValueError> {
        self.nest()
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: &str,
        index: u32,
        _: &str,
        _: usize,
    ) -> Result<Nested<'a, 'r>, ValueError> {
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
    ) -> Result<Nested<'a, 'r>, ValueError> {
        self.serialize_u32(index)?;
        self.nest()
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

/// The inside of a struct or tuple.
pub(crate) struct Nested<'a, 'r>(&'a mut Serializer<'r>);

impl Nested<'_, '_> {
    #[inline(always)]
    fn close(self) -> Result<(), ValueError> {
        self.0.depth += 1;
        Ok(())
    }
}

macro_rules! nested {
    ($($trait:ident::$method:ident($($key:ty)?))*) => {$(
        impl ser::$trait for Nested<'_, '_> {
            type Ok = ();
            type Error = ValueError;

            #[inline(always)]
            fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<(), ValueError> {
                value.serialize(&mut *self.0)
            }

            $(fn skip_field(&mut self, key: $key) -> Result<(), ValueError> {
                Err(ValueError::new(format_args!(
                    "the field `{key}` is left out, which shifts the rest; remove its `skip_serializing_if`"
                )))
            })?

            #[inline(always)]
            fn end(self) -> Result<(), ValueError> {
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
pub(crate) struct Counted<'a, 'r> {
    nested: Nested<'a, 'r>,
    missing: usize,
}

impl Counted<'_, '_> {
    #[inline]
    fn close(self) -> Result<(), ValueError> {
        if self.missing != 0 {
            return Err(ValueError::new(
                "a collection gives another number of items than it announces",
            ));
        }
        self.nested.close()
    }
}

impl ser::SerializeSeq for Counted<'_, '_> {
    type Ok = ();
    type Error = ValueError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        self.missing = self.missing.wrapping_sub(1);
        value.serialize(&mut *self.nested.0)
    }

    #[inline]
    fn end(self) -> Result<(), ValueError> {
        self.close()
    }
}

/// The inside of a map, whose entries stay in the room until its end, where they may be sorted.
pub(crate) struct Entries<'a, 'r> {
    counted: Counted<'a, 'r>,
    /// Where each entry starts, if they are to be sorted.
    starts: Vec<usize>,
}

impl ser::SerializeMap for Entries<'_, '_> {
    type Ok = ();
    type Error = ValueError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), ValueError> {
        let serializer = &self.counted.nested.0;
        if serializer.canonical {
            self.starts.push(serializer.len);
        }
        self.counted.missing = self.counted.missing.wrapping_sub(1);
        self.serialize_value(key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        value.serialize(&mut *self.counted.nested.0)
    }

    fn end(mut self) -> Result<(), ValueError> {
        let Serializer { room, len, .. } = self.counted.nested.0;
        if let ([first, _, ..], Some(bytes)) = (&self.starts[..], room.get_mut(..*len)) {
            let first = *first;
            self.starts.push(bytes.len());
            let mut entries: Vec<_> =
                self.starts.windows(2).map(|at| &bytes[at[0]..at[1]]).collect();
            entries.sort_unstable();
            let sorted = entries.concat();
            bytes[first..].copy_from_slice(&sorted);
        }
        self.counted.close()
    }
}
