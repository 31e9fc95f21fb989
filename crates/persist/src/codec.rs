//! The functions that write and read one type, as its descriptor carries them.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ops::Range;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shoal_comp::__private::{Field, HasField};
use shoal_comp::{Describe, Descriptor};
use shoal_ent::{ColumnView, Values};
use shoal_ids::ComponentId;

use crate::SaveError;
use crate::decode::Decoder;
use crate::encode::Encoder;
use crate::error::ValueError;
use crate::flat::EncodeFlat;
use crate::shape::guided::Guided;
use crate::shape::observe::Observer;

/// A decoded value of any type.
pub type AnyValue = Box<dyn Any + Send + Sync>;

/// A type that serde can both write and read.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "derive `Serialize` and `Deserialize` for it"
)]
pub trait Saveable: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Saveable for T {}

/// Lets a type that has a [save name](Describe::saved_as) be written and read. The derives call it.
pub fn saveable<T: Saveable>(
    describe: Describe<T>,
    version: u32,
    renamed_from: &'static [&'static str],
) -> Describe<T> {
    reflectable::<T, T>(describe).with_slot(Codec::new::<T>(version, renamed_from))
}

/// Lets tools read and write the values of `T`, without saving them. [`saveable`] does so too, and
/// the derives call it for `reflect`. It does nothing without the feature `reflect`.
///
/// `V` is `T`, but for links, where it is the relation.
pub fn reflectable<T: Send + Sync + 'static, V: Saveable>(describe: Describe<T>) -> Describe<T> {
    #[cfg(feature = "reflect")]
    let describe = describe.with_slot(crate::Reflector::new::<V>());
    let _ = std::marker::PhantomData::<V>;
    describe
}

/// [`saveable`] for one field of a struct, whose migrations may give the bare value.
pub fn saveable_field<S: HasField<N, Value: Saveable>, const N: usize>(
    describe: Describe<Field<S, N>>,
    version: u32,
    renamed_from: &'static [&'static str],
) -> Describe<Field<S, N>> {
    reflectable::<_, Field<S, N>>(describe).with_slot(Codec {
        migrated: (TypeId::of::<S::Value>(), std::any::type_name::<S::Value>()),
        push: |value, values| values.try_extend(1, once(Field::<S, N>(unbox(value)))),
        ..Codec::new::<Field<S, N>>(version, renamed_from)
    })
}

/// One row's value. That of plain bytes has no Rust type, and so is a copy.
pub(crate) enum Row<'v> {
    Borrowed(&'v dyn Any),
    Copied(AnyValue),
}

impl Row<'_> {
    pub(crate) fn get(&self) -> &dyn Any {
        match self {
            Self::Borrowed(value) => *value,
            Self::Copied(value) => &**value,
        }
    }
}

type Outcome<T = ()> = Result<T, ValueError>;

/// Those of a run-time component are closures over its definition. Other closures take no room.
pub(crate) struct Codec {
    pub(crate) type_id: Option<TypeId>,
    pub(crate) version: u32,
    pub(crate) renamed_from: &'static [&'static str],
    /// The type that the last migration must give.
    pub(crate) migrated: (TypeId, &'static str),
    pub(crate) encode_rows:
        Box<dyn Fn(&ColumnView<'_>, Range<usize>, &mut Encoder) -> Outcome + Send + Sync>,
    pub(crate) encode_flat: fn(&ColumnView<'_>, Range<usize>, &mut Encoder) -> bool,
    pub(crate) encode: Box<dyn Fn(&dyn Any, &mut Encoder) -> Outcome + Send + Sync>,
    pub(crate) row: for<'v> fn(&ColumnView<'v>, usize) -> Row<'v>,
    /// Adds a value to a shape, and tells whether that grew.
    pub(crate) observe: Box<dyn Fn(&dyn Any, &mut Observer) -> Outcome<bool> + Send + Sync>,
    /// Appends one value that is read by its recorded shape.
    pub(crate) decode_guided:
        Box<dyn Fn(&mut Guided<'_, '_>, &mut Values) -> Outcome + Send + Sync>,
    pub(crate) decode_rows:
        Box<dyn Fn(&mut Decoder<'_>, usize, &mut Values) -> Outcome + Send + Sync>,
    /// Takes the value out of a column of one.
    pub(crate) pop: fn(&mut Values) -> Option<AnyValue>,
    /// Appends the result of the last migration.
    pub(crate) push: fn(AnyValue, &mut Values) -> Result<(), ValueError>,
}

/// The codec of scenes' tags.
static TAG: std::sync::LazyLock<Codec> = std::sync::LazyLock::new(|| Codec {
    encode_rows: Box::new(|_, rows, encoder| encoder.values(&vec![(); rows.len()])),
    row: |_, _| Row::Borrowed(&()),
    decode_guided: Box::new(|from, values| {
        <()>::deserialize(from).map(|()| values.extend_from_bytes(1, &[]))
    }),
    decode_rows: Box::new(|_, rows, values| {
        values.extend_from_bytes(rows, &[]);
        Ok(())
    }),
    pop: |_| Some(Box::new(())),
    push: |_, _| Err(wrong_type()),
    ..Codec::new::<()>(1, &[])
});

impl Codec {
    fn new<T: Saveable>(version: u32, renamed_from: &'static [&'static str]) -> Self {
        Self {
            type_id: Some(TypeId::of::<T>()),
            version,
            renamed_from,
            migrated: (TypeId::of::<T>(), std::any::type_name::<T>()),
            encode_rows: Box::new(|column, rows, encoder| {
                let values = column.as_slice::<T>().ok_or_else(wrong_type)?;
                encoder.values(&values[rows])
            }),
            encode_flat: |column, rows, encoder| {
                column
                    .as_slice::<T>()
                    .is_some_and(|values| T::encode_flat(&values[rows], &mut encoder.bytes))
            },
            encode: Box::new(|value, encoder| {
                encoder.value(value.downcast_ref::<T>().ok_or_else(wrong_type)?)
            }),
            row: |column, row| {
                Row::Borrowed(&column.as_slice::<T>().expect("the rows were just encoded")[row])
            },
            observe: Box::new(|value, observer| {
                observer.add(value.downcast_ref::<T>().ok_or_else(wrong_type)?)
            }),
            decode_guided: Box::new(|from, values| {
                values.try_extend(1, || T::deserialize(&mut *from))
            }),
            decode_rows: Box::new(T::decode_rows),
            pop: |values| Some(Box::new(values.pop::<T>()?)),
            push: |value, values| values.try_extend(1, once(unbox::<T>(value))),
        }
    }

    /// As `encode_rows` with a canonical encoder, and quicker for plain values.
    #[inline]
    pub(crate) fn encode_to_hash(
        &self,
        column: &ColumnView<'_>,
        rows: Range<usize>,
        encoder: &mut Encoder,
    ) -> Result<(), SaveError> {
        if (self.encode_flat)(column, rows.clone(), encoder) {
            return Ok(());
        }
        (self.encode_rows)(column, rows, encoder)
            .map_err(|error| error.writing(column.descriptor().name()))
    }

    /// The codec of a type that opts in to saves.
    pub(crate) fn of(descriptor: &Descriptor) -> Result<Option<&Self>, SaveError> {
        let Some(name) = descriptor.save_name() else { return Ok(None) };
        if descriptor.is_scene_tag() {
            return Ok(Some(&TAG));
        }
        let codec = descriptor.slot::<Self>();
        let codec = codec.filter(|codec| descriptor.type_id() == codec.type_id);
        let reason = "it has a save name but no serde functions; describe it with `saveable`";
        codec.map(Some).ok_or_else(|| SaveError::unwritable(name, reason))
    }

    /// Decodes one value of the described type, which is this codec's.
    pub(crate) fn decode(
        &self,
        descriptor: &Descriptor,
        decoder: &mut Decoder<'_>,
    ) -> Result<AnyValue, ValueError> {
        let mut values = Values::new(ComponentId::new(0), descriptor, 1);
        (self.decode_rows)(decoder, 1, &mut values)?;
        (self.pop)(&mut values).ok_or_else(wrong_type)
    }

    /// As [`decode`](Self::decode), by the value's recorded shape.
    pub(crate) fn decode_one_guided(
        &self,
        descriptor: &Descriptor,
        from: &mut Guided<'_, '_>,
    ) -> Result<AnyValue, ValueError> {
        let mut values = Values::new(ComponentId::new(0), descriptor, 1);
        (self.decode_guided)(from, &mut values)?;
        (self.pop)(&mut values).ok_or_else(wrong_type)
    }
}

/// The one place that decodes a type by position. As a method of that type it is compiled in the
/// same codegen unit as its `deserialize`, so that even without LTO the two become one loop.
trait Decode {
    fn decode_rows(
        decoder: &mut Decoder<'_>,
        rows: usize,
        to: &mut Values,
    ) -> Result<(), ValueError>;
}

impl<T: Saveable> Decode for T {
    fn decode_rows(
        decoder: &mut Decoder<'_>,
        rows: usize,
        to: &mut Values,
    ) -> Result<(), ValueError> {
        // A local copy stays in registers, which one behind a reference does not.
        let mut local = decoder.clone();
        let mut row = to.as_mut_slice::<T>().ok_or_else(wrong_type)?.as_ptr_range().end;
        to.try_extend(rows, || {
            ColumnView::prefetch_past(row);
            row = row.wrapping_add(1);
            T::deserialize(&mut local)
        })?;
        *decoder = local;
        Ok(())
    }
}

pub(crate) fn unbox<T: 'static>(value: AnyValue) -> T {
    *value.downcast().expect("a chain's types are checked before it runs")
}

fn once<T>(value: T) -> impl FnMut() -> Result<T, ValueError> {
    let mut value = Some(value);
    move || Ok(value.take().expect("one value is asked for"))
}

#[cold]
pub(crate) fn wrong_type() -> ValueError {
    ValueError::new("a value is not of the described type")
}

/// The present and former save names of a type. There are none unless it opts in.
pub fn save_names(descriptor: &Descriptor) -> impl Iterator<Item = &str> {
    let former = descriptor.slot::<Codec>().map_or(&[][..], |codec| codec.renamed_from);
    descriptor.save_name().into_iter().chain(former.iter().copied())
}

/// Checks that no two of the types share a save name, present or former.
pub fn check_names<'a>(types: impl IntoIterator<Item = &'a Descriptor>) -> Result<(), SaveError> {
    let mut owners = HashMap::new();
    for descriptor in types {
        for name in save_names(descriptor) {
            let owner: &Descriptor = owners.entry(name).or_insert(descriptor);
            if owner.type_id() != descriptor.type_id() {
                let (first, second) = (owner.type_name().into(), descriptor.type_name().into());
                return Err(SaveError::NameClash { name: name.into(), first, second });
            }
        }
    }
    Ok(())
}
