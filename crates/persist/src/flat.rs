//! A quick way to the canonical bytes of plain values, such as structs of numbers.
//!
//! A fingerprint encodes every written page, several times a frame, and the general serializer
//! spends most of that on checks. Here a group of values gets a window whose size is a constant, so
//! the compiler removes them. Whatever is not plain makes the whole page go the general way.

use serde::ser::{self, Serialize};
use shoal_ent::ColumnView;

use crate::buffer::Buffer;
use crate::error::ValueError;
use crate::serializer::zigzag;

/// Larger values gain little, and a page of windows for them would take much memory.
const MAX_VALUE_BYTES: usize = 120;
/// With no branch between this many values, the compiler copies and tests floats as vectors.
const GROUP: usize = 8;

/// As a method of the type, this is compiled in the same codegen unit as its `serialize`.
pub(crate) trait EncodeFlat: Sized {
    /// Appends what the canonical encoder would, and gives `true`. Or appends nothing, if a value
    /// holds a NaN, text or a collection, fails, or encodes to far more than its size.
    fn encode_flat(values: &[Self], bytes: &mut Buffer) -> bool;
}

impl<T: Serialize> EncodeFlat for T {
    #[inline(never)]
    fn encode_flat(values: &[T], bytes: &mut Buffer) -> bool {
        if const { std::mem::needs_drop::<T>() || size_of::<T>() > MAX_VALUE_BYTES } {
            return false;
        }
        let room = bytes.room(values.len() * window::<T>());
        let (groups, last) = values.as_chunks::<GROUP>();
        let len = groups.iter().try_fold(0, |len, group| write_group(group, room, len));
        let len = len.and_then(|len| {
            last.as_chunks::<1>().0.iter().try_fold(len, |len, one| write_group(one, room, len))
        });
        len.map(|len| bytes.advance(len)).is_some()
    }
}

/// The room for one value. A varint takes at most half as many bytes again as its number.
const fn window<T>() -> usize {
    2 * size_of::<T>() + 8
}

/// Writes `values` from `start` on, and gives their end.
#[inline(always)]
fn write_group<T: Serialize, const N: usize>(
    values: &[T; N],
    room: &mut [u8],
    start: usize,
) -> Option<usize> {
    let per_cache_line = const { 64 / (size_of::<T>() + 1) + 1 };
    values.iter().step_by(per_cache_line).for_each(|value| ColumnView::prefetch_past(value));
    let room = room.get_mut(start..)?.get_mut(..N * window::<T>())?;
    let mut flat = Flat { room, len: 0, refused: false };
    for value in values {
        flat.refused |= value.serialize(&mut flat).is_err();
    }
    (!flat.refused).then_some(start + flat.len)
}

/// Writes one group of values. It gives no errors of its own, so that users' code never sees one.
struct Flat<'r> {
    room: &'r mut [u8],
    len: usize,
    /// A value needs the general serializer.
    refused: bool,
}

impl Flat<'_> {
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N]) -> Result<(), ValueError> {
        match self.room.get_mut(self.len..).and_then(<[u8]>::first_chunk_mut) {
            Some(place) => (*place, self.len) = (bytes, self.len + N),
            None => self.refused = true,
        }
        Ok(())
    }

    #[inline(always)]
    fn float<const N: usize>(&mut self, is_nan: bool, bytes: [u8; N]) -> Result<(), ValueError> {
        self.refused |= is_nan;
        self.put(bytes)
    }

    #[inline(always)]
    fn number(&mut self, mut number: u64) -> Result<(), ValueError> {
        while number >= 0x80 {
            self.put([number as u8 | 0x80])?;
            number >>= 7;
        }
        self.put([number as u8])
    }

    #[inline(always)]
    fn refuse(&mut self) -> Result<(), ValueError> {
        self.refused = true;
        Ok(())
    }

    /// Only an option or a variant lets a type hold itself, so stopping here ends any recursion.
    #[inline(always)]
    fn variant(&mut self, index: u32) -> Result<Fields<'_, Self>, ValueError> {
        self.number(index.into())?;
        Ok(Fields((!self.refused).then_some(self)))
    }
}

macro_rules! values {
    ($($method:ident($($value:tt: $type:ty),*) => $write:ident($($argument:expr),*);)*) => {$(
        #[inline(always)]
        fn $method(self, $($value: $type),*) -> Result<(), ValueError> {
            self.$write($($argument),*)
        }
    )*};
}

macro_rules! compounds {
    ($($method:ident($($value:tt: $type:ty),*) => |$flat:ident| $fields:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $($value: $type),*) -> Result<Fields<'a, Flat<'r>>, ValueError> {
            let $flat = self;
            $fields
        }
    )*};
}

impl<'a, 'r> ser::Serializer for &'a mut Flat<'r> {
    type Ok = ();
    type Error = ValueError;
    type SerializeSeq = Fields<'a, Flat<'r>>;
    type SerializeMap = Self::SerializeSeq;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeStruct = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    values! {
        serialize_bool(value: bool) => put([value.into()]);
        serialize_u8(value: u8) => put([value]);
        serialize_i8(value: i8) => put([value as u8]);
        serialize_u16(value: u16) => number(value.into());
        serialize_u32(value: u32) => number(value.into());
        serialize_u64(value: u64) => number(value);
        serialize_i16(value: i16) => number(zigzag(value.into()));
        serialize_i32(value: i32) => number(zigzag(value.into()));
        serialize_i64(value: i64) => number(zigzag(value));
        serialize_f32(value: f32) => float(value.is_nan(), value.to_le_bytes());
        serialize_f64(value: f64) => float(value.is_nan(), value.to_le_bytes());
        serialize_unit() => put([]);
        serialize_unit_struct(_: &'static str) => put([]);
        serialize_unit_variant(_: &'static str, index: u32, _: &'static str) => number(index.into());
        serialize_none() => put([0]);
        serialize_u128(_: u128) => refuse();
        serialize_i128(_: i128) => refuse();
        serialize_char(_: char) => refuse();
        serialize_str(_: &str) => refuse();
        serialize_bytes(_: &[u8]) => refuse();
    }

    compounds! {
        serialize_tuple(_: usize) => |flat| Ok(Fields(Some(flat)));
        serialize_tuple_struct(_: &'static str, _: usize) => |flat| Ok(Fields(Some(flat)));
        serialize_struct(_: &'static str, _: usize) => |flat| Ok(Fields(Some(flat)));
        serialize_tuple_variant(_: &'static str, index: u32, _: &'static str, _: usize) => |flat| flat.variant(index);
        serialize_struct_variant(_: &'static str, index: u32, _: &'static str, _: usize) => |flat| flat.variant(index);
        serialize_seq(_: Option<usize>) => |flat| flat.refuse().map(|()| Fields(None));
        serialize_map(_: Option<usize>) => |flat| flat.refuse().map(|()| Fields(None));
    }

    #[inline(always)]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), ValueError> {
        self.variant(1)?.add(value)
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), ValueError> {
        value.serialize(self)
    }

    #[inline(always)]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        index: u32,
        _: &'static str,
        value: &T,
    ) -> Result<(), ValueError> {
        self.variant(index)?.add(value)
    }

    fn collect_str<T: std::fmt::Display + ?Sized>(self, _: &T) -> Result<(), ValueError> {
        self.refuse()
    }

    #[inline(always)]
    fn is_human_readable(&self) -> bool {
        false
    }
}

/// The inside of a compound value. That of a refused one is `None`, and is passed over.
struct Fields<'a, F>(Option<&'a mut F>);

impl Fields<'_, Flat<'_>> {
    #[inline(always)]
    fn add<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), ValueError> {
        self.0.as_deref_mut().map_or(Ok(()), |flat| value.serialize(flat))
    }
}

macro_rules! fields {
    ($($trait:ident: $($method:ident($($key:ty)?)),*;)*) => {$(
        impl ser::$trait for Fields<'_, Flat<'_>> {
            type Ok = ();
            type Error = ValueError;

            $(
                #[inline(always)]
                fn $method<T: Serialize + ?Sized>(&mut self, $(_: $key,)? value: &T) -> Result<(), ValueError> {
                    self.add(value)
                }

                $(fn skip_field(&mut self, _: $key) -> Result<(), ValueError> {
                    self.0.as_deref_mut().map_or(Ok(()), Flat::refuse)
                })?
            )*

            #[inline(always)]
            fn end(self) -> Result<(), ValueError> {
                Ok(())
            }
        }
    )*};
}

fields! {
    SerializeSeq: serialize_element();
    SerializeMap: serialize_key(), serialize_value();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeStruct: serialize_field(&'static str);
    SerializeStructVariant: serialize_field(&'static str);
}

#[cfg(test)]
mod tests {
    use serde::Serialize;

    use super::*;
    use crate::encode::Encoder;

    /// Whether the values were taken. Either way, no byte differs from the general encoder's.
    #[track_caller]
    fn is_taken<T: Serialize>(values: &[T]) -> bool {
        let (mut general, mut bytes) = (Encoder::canonical(64), Buffer::default());
        let taken = T::encode_flat(values, &mut bytes);
        let expected =
            if taken { general.values(values).map(|()| &*general.bytes).unwrap() } else { &[] };
        assert_eq!(*bytes, *expected);
        taken
    }

    #[test]
    fn plain_values_get_the_general_encoders_bytes() {
        #[derive(Serialize)]
        enum Order {
            Wait,
            Follow(shoal_ids::Entity),
            Move(f32, f64),
            Guard { at: [i8; 2], armed: Option<bool> },
        }

        let follow = Order::Follow(shoal_ids::Entity::PLACEHOLDER);
        let guards = [None, Some(true)].map(|armed| Order::Guard { at: [-1, 2], armed });
        assert!(
            is_taken(&[Order::Wait, follow, Order::Move(-0.0, f64::INFINITY)]) && is_taken(&guards)
        );
        let numbers = (0..64).flat_map(|bit| [1u64 << bit, (1 << bit) - 1, !0 << bit]);
        let numbers =
            numbers.map(|n| (n as u8, n as u16, n as u32, n, n as i16, n as i32, n as i64, ()));
        assert!(is_taken(&Vec::from_iter(numbers)));
    }

    #[test]
    fn a_page_with_any_other_value_is_left_to_the_general_encoder() {
        #[derive(Serialize)]
        struct Ring(Option<&'static Ring>);
        static RING: Ring = Ring(Some(&RING));
        #[derive(Serialize)]
        struct Skips {
            #[serde(skip_serializing_if = "Option::is_none")]
            field: Option<u8>,
        }

        assert!(!is_taken(&[1.0, f32::NAN]) && !is_taken(&[None, Some("text")]));
        assert!(!is_taken(&[&[1u8][..]]) && !is_taken(&[&[u64::MAX; 32]]) && !is_taken(&[1u128]));
        for place in 0..2 * GROUP + 3 {
            let mut values = [[1.0; 3]; 2 * GROUP + 3];
            assert!(is_taken(&values[..place]));
            values[place][place % 3] = f32::NAN;
            assert!(!is_taken(&values));
        }
        assert!(!is_taken(&[&RING; GROUP]));
        assert!(!is_taken(&[&RING]) && !is_taken(&[Skips { field: None }]));
    }
}
