//! One value of a save, read by its shape alone.

use serde::Deserialize;
use serde::ser::{Error, Serialize, SerializeMap, Serializer};
use shoal_ids::Entity;

use crate::decode::{Budget, Decoder};
use crate::error::ValueError;
use crate::shape::walk::Scalar;
use crate::shape::{Part, PartId, Shape};

/// A value in a save, which serializes to any self-describing format with no need of its type.
///
/// It takes the form that `serde_json` would give the type, with these differences, so that any value
/// can be shown and equal values look alike:
///
/// | Part | Becomes |
/// |---|---|
/// | An entity | Text, such as `"3v1"` |
/// | A float that is not finite; an integer beyond 64 bits | Text, such as `"NaN"` |
/// | A map whose keys are not primitives or entities | A list of pairs |
/// | A map or hash set | The same, sorted by bytes |
///
/// Serializing takes time in proportion to the value's size, times its depth. See
/// [`SaveReader`](crate::SaveReader) for an example.
#[derive(Clone, Copy, Debug)]
pub struct SavedValue<'a> {
    shape: &'a Shape,
    part: PartId,
    bytes: &'a [u8],
}

impl<'a> SavedValue<'a> {
    /// `bytes` have been checked to be one value of `shape`.
    pub(crate) fn new(shape: &'a Shape, bytes: &'a [u8]) -> Self {
        Self { shape, part: Shape::ROOT, bytes }
    }

    /// The value as postcard.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    fn take(&self, from: &mut Decoder<'a>, part: PartId) -> Result<Self, ValueError> {
        Ok(Self { shape: self.shape, part, bytes: from.skip(self.shape, part)? })
    }
}

impl Serialize for SavedValue<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let from = &mut Decoder::new(self.bytes, Budget::unlimited());
        let failed = |error: ValueError| S::Error::custom(error);
        match &self.shape[self.part] {
            Part::Unknown | Part::Irregular => to.serialize_bytes(self.bytes),
            Part::Primitive(primitive) => from.scalar(*primitive).map_err(failed)?.serialize(to),
            Part::Entity => to.collect_str(&Entity::deserialize(from).map_err(failed)?),
            Part::Option(part) => match from.is_some().map_err(failed)? {
                true => to.serialize_some(&Self { part: *part, bytes: from.rest(), ..*self }),
                false => to.serialize_none(),
            },
            Part::List(part) => {
                let count = from.count().map_err(failed)?;
                to.collect_seq((0..count).map(|_| Checked(self.take(from, *part))))
            }
            Part::Set(part) => {
                let items = (0..from.count().map_err(failed)?).map(|_| self.take(from, *part));
                let mut items = items.collect::<Result<Vec<_>, _>>().map_err(failed)?;
                items.sort_by_key(|item| item.bytes);
                to.collect_seq(items)
            }
            Part::Map(key, value) => {
                let entries = 0..from.count().map_err(failed)?;
                let entries =
                    entries.map(|_| Ok((self.take(from, *key)?, self.take(from, *value)?)));
                let mut entries = entries.collect::<Result<Vec<_>, _>>().map_err(failed)?;
                entries.sort_by_key(|(key, _)| key.bytes);
                if is_text(self.shape, *key) {
                    to.collect_map(entries)
                } else {
                    to.collect_seq(entries)
                }
            }
            Part::Tuple(parts) | Part::TupleStruct { fields: parts, .. } if parts.is_empty() => {
                to.serialize_unit()
            }
            Part::TupleStruct { fields, .. } if fields.len() == 1 => {
                Self { part: fields[0], ..*self }.serialize(to)
            }
            Part::Tuple(parts) | Part::TupleStruct { fields: parts, .. } => {
                to.collect_seq(parts.iter().map(|&part| Checked(self.take(from, part))))
            }
            Part::Struct { fields, .. } => to
                .collect_map(fields.iter().map(|it| (&it.name, Checked(self.take(from, it.part))))),
            Part::Enum { variants, .. } => {
                let variant = from.variant(variants).map_err(failed)?;
                if is_unit(&self.shape[variant.part]) {
                    return to.serialize_str(&variant.name);
                }
                let mut map = to.serialize_map(Some(1))?;
                map.serialize_entry(
                    &variant.name,
                    &Self { part: variant.part, bytes: from.rest(), ..*self },
                )?;
                map.end()
            }
        }
    }
}

fn is_unit(part: &Part) -> bool {
    matches!(part, Part::TupleStruct { fields, .. } if fields.is_empty())
}

/// Whether a map's keys of this part can be written as text.
fn is_text(shape: &Shape, mut key: PartId) -> bool {
    // The keys of an empty map have not been checked, so their newtypes may have no end.
    for _ in 0..8 {
        return match &shape[key] {
            Part::TupleStruct { fields, .. } if fields.len() == 1 => {
                key = fields[0];
                continue;
            }
            Part::Primitive(primitive) => *primitive != crate::shape::Primitive::Bytes,
            Part::Enum { variants, .. } => variants.iter().all(|it| is_unit(&shape[it.part])),
            part => matches!(part, Part::Entity | Part::Unknown),
        };
    }
    false
}

/// Passes on the error of taking a value, from within an iterator.
struct Checked<'a>(Result<SavedValue<'a>, ValueError>);

impl Serialize for Checked<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.0.as_ref().map_err(S::Error::custom)?.serialize(to)
    }
}

impl Serialize for Scalar<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Bool(value) => to.serialize_bool(value),
            Self::Unsigned(value) => match value.try_into() {
                Ok(small) => to.serialize_u64(small),
                Err(_) => to.collect_str(&value),
            },
            Self::Signed(value) => match value.try_into() {
                Ok(small) => to.serialize_i64(small),
                Err(_) => to.collect_str(&value),
            },
            Self::F32(value) if value.is_finite() => to.serialize_f32(value),
            Self::F64(value) if value.is_finite() => to.serialize_f64(value),
            Self::F32(value) => to.collect_str(&value),
            Self::F64(value) => to.collect_str(&value),
            Self::Char(value) => to.serialize_char(value),
            Self::Text(value) => to.serialize_str(value),
            Self::Bytes(value) => to.serialize_bytes(value),
        }
    }
}
