//! The bytes of a shape in a save or patch.

use super::{Field, MAX_PARTS, Part, PartId, Primitive, Shape, Variant};
use crate::SaveError;
use crate::buffer::Buffer;
use crate::wire::RecordReader;

/// The first byte of a part.
mod code {
    pub(super) const UNKNOWN: u8 = 0;
    pub(super) const IRREGULAR: u8 = 1;
    pub(super) const ENTITY: u8 = 2;
    pub(super) const OPTION: u8 = 3;
    pub(super) const LIST: u8 = 4;
    pub(super) const SET: u8 = 5;
    pub(super) const MAP: u8 = 6;
    pub(super) const TUPLE: u8 = 7;
    pub(super) const TUPLE_STRUCT: u8 = 8;
    pub(super) const STRUCT: u8 = 9;
    pub(super) const ENUM: u8 = 10;
    pub(super) const FIRST_PRIMITIVE: u8 = 16;
}

/// What comes with a batch of values that shows something new of its type's shape.
#[derive(Debug)]
pub(crate) struct ShapeUpdate {
    /// All of the shape so far.
    pub(crate) shape: Shape,
    /// How many values, from the batch's first, show everything that is new.
    pub(crate) witnesses: u32,
    /// For an irregular shape: a hash of what the type asks for as it reads the batch.
    pub(crate) requests: Option<u64>,
}

impl ShapeUpdate {
    pub(crate) fn encode(shape: &Shape, witnesses: u32, requests: Option<u64>) -> Vec<u8> {
        let mut bytes = Buffer::default();
        bytes.number(witnesses.into());
        bytes.number(shape.parts.len() as u64);
        shape.parts.iter().for_each(|part| write_part(part, &mut bytes));
        requests.iter().for_each(|hash| bytes.put(&hash.to_le_bytes()));
        bytes.into_vec()
    }

    /// `None` for no bytes, which say that nothing is new.
    pub(crate) fn decode(bytes: &[u8]) -> Result<Option<Self>, SaveError> {
        if bytes.is_empty() {
            return Ok(None);
        }
        let mut bytes = RecordReader(bytes);
        let (witnesses, len) = (bytes.number()?, bytes.count()?);
        if !(1..=MAX_PARTS).contains(&len) {
            return Err(malformed());
        }
        let parts = (0..len).map(|_| read_part(&mut bytes)).collect::<Result<_, _>>()?;
        let shape = Shape { parts, aliases: Vec::new() };
        if !shape.parts.iter().all(|part| is_sound(part, &shape)) {
            return Err(malformed());
        }
        let requests = shape.is_irregular().then(|| bytes.array()).transpose()?;
        bytes
            .end()
            .map(|()| Some(Self { shape, witnesses, requests: requests.map(u64::from_le_bytes) }))
    }

    /// At most what these bytes take in memory when they are decoded and in use.
    pub(crate) fn memory(bytes: &[u8]) -> u64 {
        let mut head = RecordReader(bytes);
        let parts = head.number().and_then(|_| head.number()).unwrap_or(0);
        96 * u64::from(parts).min(MAX_PARTS as u64) + 16 * bytes.len() as u64
    }
}

fn malformed() -> SaveError {
    SaveError::damaged("a shape is malformed")
}

fn is_sound(part: &Part, shape: &Shape) -> bool {
    let holds_fields = |variant: &Variant| {
        matches!(
            shape[variant.part],
            Part::Struct { .. } | Part::TupleStruct { .. } | Part::Irregular
        )
    };
    part.children().all(|child| child.index() < shape.parts.len())
        && match part {
            Part::Enum { variants, .. } => {
                variants.is_sorted_by(|a, b| a.index < b.index) && variants.iter().all(holds_fields)
            }
            _ => true,
        }
}

fn write_part(part: &Part, bytes: &mut Buffer) {
    let (code, name) = match part {
        Part::Unknown => (code::UNKNOWN, None),
        Part::Irregular => (code::IRREGULAR, None),
        Part::Primitive(primitive) => (code::FIRST_PRIMITIVE + *primitive as u8, None),
        Part::Entity => (code::ENTITY, None),
        Part::Option(_) => (code::OPTION, None),
        Part::List(_) => (code::LIST, None),
        Part::Set(_) => (code::SET, None),
        Part::Map(..) => (code::MAP, None),
        Part::Tuple(_) => (code::TUPLE, None),
        Part::TupleStruct { name, .. } => (code::TUPLE_STRUCT, Some(name)),
        Part::Struct { name, .. } => (code::STRUCT, Some(name)),
        Part::Enum { name, .. } => (code::ENUM, Some(name)),
    };
    bytes.put(&[code]);
    name.iter().for_each(|name| bytes.text(name));
    if (code::TUPLE..=code::ENUM).contains(&code) {
        bytes.number(part.children().count() as u64);
    }
    for (at, child) in part.children().enumerate() {
        match part {
            Part::Struct { fields, .. } => bytes.text(&fields[at].name),
            Part::Enum { variants, .. } => {
                bytes.number(variants[at].index.into());
                bytes.text(&variants[at].name);
            }
            _ => {}
        }
        bytes.number(child.0.into());
    }
}

fn read_part(bytes: &mut RecordReader<'_>) -> Result<Part, SaveError> {
    fn list<T>(
        bytes: &mut RecordReader<'_>,
        item: impl Fn(&mut RecordReader<'_>) -> Result<T, SaveError>,
    ) -> Result<Vec<T>, SaveError> {
        (0..bytes.count()?).map(|_| item(bytes)).collect()
    }
    let id = |bytes: &mut RecordReader<'_>| bytes.number().map(PartId);
    let name = |bytes: &mut RecordReader<'_>| bytes.text().map(str::to_owned);
    Ok(match bytes.byte()? {
        code::UNKNOWN => Part::Unknown,
        code::IRREGULAR => Part::Irregular,
        code::ENTITY => Part::Entity,
        code::OPTION => Part::Option(id(bytes)?),
        code::LIST => Part::List(id(bytes)?),
        code::SET => Part::Set(id(bytes)?),
        code::MAP => Part::Map(id(bytes)?, id(bytes)?),
        code::TUPLE => Part::Tuple(list(bytes, id)?),
        code::TUPLE_STRUCT => Part::TupleStruct { name: name(bytes)?, fields: list(bytes, id)? },
        code::STRUCT => Part::Struct {
            name: name(bytes)?,
            fields: list(bytes, |bytes| Ok(Field { name: name(bytes)?, part: id(bytes)? }))?,
        },
        code::ENUM => Part::Enum {
            name: name(bytes)?,
            variants: list(bytes, |bytes| {
                Ok(Variant { index: bytes.number()?, name: name(bytes)?, part: id(bytes)? })
            })?,
        },
        other => {
            let primitive =
                Primitive::ALL.get(usize::from(other.wrapping_sub(code::FIRST_PRIMITIVE)));
            Part::Primitive(*primitive.ok_or_else(malformed)?)
        }
    })
}
