//! Appending values to a buffer.

use serde::Serialize;
use shoal_ent::ColumnView;

use crate::buffer::Buffer;
use crate::error::ValueError;
use crate::forms::Forms;
use crate::order::Order;
use crate::serializer::Serializer;

/// Appends values to a buffer.
pub(crate) struct Encoder {
    pub(crate) bytes: Buffer,
    depth: u32,
    pub(crate) order: Order,
    pub(crate) forms: Forms,
}

impl Encoder {
    pub(crate) fn new(depth: u32) -> Self {
        Self::with_order(depth, Order::AsGiven)
    }

    pub(crate) fn with_order(depth: u32, order: Order) -> Self {
        Self { bytes: Buffer::default(), depth, order, forms: Forms::default() }
    }

    /// An encoder with which equal values give equal bytes.
    pub(crate) fn canonical(depth: u32) -> Self {
        Self::with_order(depth, Order::Canonical)
    }

    #[inline]
    pub(crate) fn values<T: Serialize>(&mut self, values: &[T]) -> Result<(), ValueError> {
        T::encode_all(values, self)
    }

    #[inline]
    pub(crate) fn value<T: Serialize>(&mut self, value: &T) -> Result<(), ValueError> {
        self.values(std::slice::from_ref(value))
    }
}

/// The one place that encodes a type. As a method of that type it is compiled in the same codegen
/// unit as its `serialize`, so that even without LTO the two become one loop.
trait Encode: Sized {
    fn encode_all(values: &[Self], encoder: &mut Encoder) -> Result<(), ValueError>;
}

impl<T: Serialize> Encode for T {
    #[inline(never)]
    fn encode_all(mut values: &[T], encoder: &mut Encoder) -> Result<(), ValueError> {
        let (mut wanted, count) = (1, values.len());
        loop {
            let start = encoder.bytes.len();
            let room = encoder.bytes.room(wanted);
            let (available, mut done) = (room.len(), 0);
            let mut serializer =
                Serializer::new(room, encoder.depth, encoder.order, &mut encoder.forms);
            while let [value, rest @ ..] = values {
                ColumnView::prefetch_past(value);
                serializer.begin_value();
                value.serialize(&mut serializer)?;
                if serializer.len > available {
                    break;
                }
                let bytes = start + done..start + serializer.len;
                serializer.forms.end_value(serializer.form, count - values.len(), bytes);
                (done, values) = (serializer.len, rest);
            }
            // A value that did not fit starts again, with the room that it needs.
            wanted = serializer.len - done;
            encoder.bytes.advance(done);
            if values.is_empty() {
                return Ok(());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use serde::de::DeserializeOwned;

    use super::*;
    use crate::Limits;
    use crate::decode::{Budget, Decoder};

    #[track_caller]
    fn check<T: Serialize + DeserializeOwned + PartialEq>(value: T) {
        let mut encoder = Encoder::new(8);
        encoder.value(&value).unwrap();
        assert_eq!(*encoder.bytes, postcard::to_allocvec(&value).unwrap());
        let mut budget = Budget::new(&Limits::new());
        let read = Decoder::exactly(&encoder.bytes, &mut budget, |from| T::deserialize(from));
        assert!(read.unwrap() == value);
    }

    #[test]
    fn the_bytes_are_postcards() {
        let map = BTreeMap::from([(300u16, Ok::<_, ()>("a".to_owned())), (2, Err(()))]);
        check((1.5f32, f64::MIN, 'é', Some(vec![None, Some(true)]), map, 1u8..4));
        for n in (0..128).flat_map(|bit| [1u128 << bit, (1 << bit) - 1, !0 << bit]) {
            check((n as u8, n as u16, n as u32, n as u64, n));
            check((n as i8, n as i16, n as i32, n as i64, n as i128));
        }
    }

    #[test]
    fn a_number_is_refused_where_postcard_refuses_it() {
        fn agree<T: DeserializeOwned + PartialEq>(bytes: &[u8]) -> bool {
            let mut budget = Budget::new(&Limits::new());
            let read = Decoder::exactly(bytes, &mut budget, |from| T::deserialize(from));
            let theirs = postcard::take_from_bytes(bytes).ok().filter(|(_, rest)| rest.is_empty());
            read.ok() == theirs.map(|(number, _)| number)
        }
        for (len, last) in (0..12).flat_map(|len| (0..=255).map(move |last| (len, last))) {
            let bytes = [vec![0xff; len], vec![last]].concat();
            assert!(agree::<u16>(&bytes) && agree::<i32>(&bytes) && agree::<u64>(&bytes));
        }
    }

    #[test]
    fn values_that_outgrow_the_room_are_written_whole() {
        let row = |len| BTreeMap::from([(1u8, "x".repeat(len)), (2, "y".into())]);
        let rows: Vec<_> = (0..400).chain([100_000, 3]).map(row).collect();
        let expected = rows.iter().flat_map(|row| postcard::to_allocvec(row).unwrap());
        let expected: Vec<u8> = expected.collect();
        for mut encoder in [Encoder::new(8), Encoder::canonical(8)] {
            encoder.values(&rows).unwrap();
            assert!(*encoder.bytes == expected);
        }
    }
}
