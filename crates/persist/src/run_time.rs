//! Saving components that are defined at run time, whose serde code depends on their definition.

use std::any::{Any, TypeId};
use std::borrow::Borrow;
use std::sync::Arc;

use serde::{Deserializer, Serialize, Serializer};
use shoal_comp::Descriptor;
use shoal_ent::{ColumnView, Values};

use crate::codec::{AnyValue, Codec, Row, wrong_type};
use crate::error::ValueError;

/// `Serialize` and `Deserialize` for the values of one component that is defined at run time.
///
/// ```
/// # use {serde::*, shoal_comp::*, shoal_persist::*};
/// struct Age;
///
/// impl RunTimeCodec for Age {
///     type Value = [u8];
///
///     fn definition(&self) -> String {
///         "years as u8".into()
///     }
///
///     fn serialize<S: Serializer>(&self, value: &[u8], to: S) -> Result<S::Ok, S::Error> {
///         to.serialize_u8(value[0])
///     }
///
///     fn deserialize<'de, D: Deserializer<'de>>(&self, from: D) -> Result<Vec<u8>, D::Error> {
///         u8::deserialize(from).map(|years| vec![years])
///     }
/// }
///
/// let age = Descriptor::dynamic("age", std::alloc::Layout::new::<u8>(), StorageKind::Table);
/// assert_eq!(saveable_bytes(age, Age).save_name(), Some("age"));
/// ```
pub trait RunTimeCodec: Send + Sync + 'static {
    /// `[u8]` for plain bytes, and otherwise the Rust type that the component holds.
    type Value: ?Sized + ToOwned<Owned: Send + Sync>;

    /// Any text that is equal for two codecs just if they take stored values to mean the same.
    fn definition(&self) -> String;

    /// Writes one value.
    fn serialize<S: Serializer>(&self, value: &Self::Value, to: S) -> Result<S::Ok, S::Error>;

    /// Reads one value. For plain bytes, it must give as many as the layout has.
    fn deserialize<'de, D: Deserializer<'de>>(&self, from: D) -> Result<Owned<Self>, D::Error>;
}

type Owned<C> = <<C as RunTimeCodec>::Value as ToOwned>::Owned;

/// Has a component of [plain bytes](Descriptor::dynamic) saved, under its name.
pub fn saveable_bytes<C: RunTimeCodec<Value = [u8]>>(
    descriptor: Descriptor,
    codec: C,
) -> Descriptor {
    let storage = Storage::<C> {
        get: bytes_of,
        push: |values, bytes| values.extend_from_bytes(1, &bytes),
        row: |column, row| Row::Copied(Box::new(bytes_of(column, row).to_vec())),
        pop: |values| Some(Box::new(values.as_mut_bytes()?.to_vec())),
    };
    attach(descriptor, None, codec, storage)
}

/// Has a run-time component [that holds a Rust type](shoal_comp::Describe::at_run_time) saved,
/// under its name.
pub fn saveable_values<T, C>(descriptor: Descriptor, codec: C) -> Descriptor
where
    T: Clone + Send + Sync + 'static,
    C: RunTimeCodec<Value = T>,
{
    let storage = Storage::<C> {
        get: value_of,
        push: |values, value| {
            let mut value = Some(value);
            values.try_extend(1, || value.take().ok_or(())).expect("one value is asked for");
        },
        row: |column, row| Row::Borrowed(value_of::<T>(column, row)),
        pop: |values| Some(Box::new(values.pop::<T>()?)),
    };
    attach(descriptor, Some(TypeId::of::<T>()), codec, storage)
}

/// The codec that a descriptor was given, if that is a `C`.
pub fn run_time_codec<C: RunTimeCodec>(descriptor: &Descriptor) -> Option<&C> {
    descriptor.slot::<Arc<C>>().map(|codec| &**codec)
}

/// How values go in and out of a column.
struct Storage<C: RunTimeCodec> {
    get: for<'v> fn(&ColumnView<'v>, usize) -> &'v C::Value,
    push: fn(&mut Values, Owned<C>),
    row: for<'v> fn(&ColumnView<'v>, usize) -> Row<'v>,
    pop: fn(&mut Values) -> Option<AnyValue>,
}

fn bytes_of<'v>(column: &ColumnView<'v>, row: usize) -> &'v [u8] {
    let size = column.descriptor().layout().size();
    &column.as_bytes().expect("the codec's column is plain bytes")[row * size..][..size]
}

fn value_of<'v, T: 'static>(column: &ColumnView<'v>, row: usize) -> &'v T {
    &column.as_slice().expect("the codec's column is of its type")[row]
}

struct WithCodec<'a, C: RunTimeCodec>(&'a C, &'a C::Value);

impl<'a, C: RunTimeCodec> WithCodec<'a, C> {
    fn of(codec: &'a C, value: &'a dyn Any) -> Result<Self, ValueError> {
        Ok(Self(codec, value.downcast_ref::<Owned<C>>().ok_or_else(wrong_type)?.borrow()))
    }
}

impl<C: RunTimeCodec> Serialize for WithCodec<'_, C> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(self.1, to)
    }
}

fn attach<C: RunTimeCodec>(
    descriptor: Descriptor,
    type_id: Option<TypeId>,
    codec: C,
    Storage { get, push, row, pop }: Storage<C>,
) -> Descriptor {
    enum NoMigration {}
    let codec = Arc::new(codec);
    let [for_rows, for_one, for_shape, guided, plain] = [(); 5].map(|()| codec.clone());
    let erased = Codec {
        type_id,
        version: 1,
        renamed_from: &[],
        migrated: (TypeId::of::<NoMigration>(), "a run-time component"),
        encode_rows: Box::new(move |column, rows, encoder| match rows.len() {
            // Checksums and patches go row by row.
            1 => encoder.value(&WithCodec(&*for_rows, get(column, rows.start))),
            _ => encoder
                .values(&Vec::from_iter(rows.map(|row| WithCodec(&*for_rows, get(column, row))))),
        }),
        encode_flat: |_, _, _| false,
        encode: Box::new(move |value, encoder| encoder.value(&WithCodec::of(&*for_one, value)?)),
        observe: Box::new(move |value, shape| shape.add(&WithCodec::of(&*for_shape, value)?)),
        decode_guided: Box::new(move |from, to| {
            guided.deserialize(from).map(|value| push(to, value))
        }),
        decode_rows: Box::new(move |from, rows, to| {
            (0..rows).try_for_each(|_| plain.deserialize(&mut *from).map(|value| push(to, value)))
        }),
        row,
        pop,
        push: |_, _| Err(wrong_type()),
    };
    descriptor.saved_with(&codec.definition(), erased).with_slot(codec)
}
