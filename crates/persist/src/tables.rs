//! The records of a save's `ids`, `tables` and `sparse` sections, as every reader parses them.

use std::collections::HashMap;
use std::sync::Arc;

use shoal_ids::{CHUNK_ROWS, Entity, IdPool};

use crate::container::{Records, tag};
use crate::decode::Budget;
use crate::shape::stored::ShapeUpdate;
use crate::shape::{Part, Shape};
use crate::type_reader::Encoded;
use crate::wire::{RecordReader, transpose};
use crate::{Limits, SaveError};

/// The pool and the reserved handles, unless the save is of a selection.
pub(crate) fn read_ids(
    records: &mut Records<'_>,
    limits: &Limits,
) -> Result<Option<(IdPool, Vec<Entity>)>, SaveError> {
    records.enter("ids")?;
    let mut record = records.expect(tag::HEAD)?;
    match record.byte()? {
        0 => {}
        1 => return record.end().map(|()| None),
        _ => return Err(SaveError::damaged("its scope is unknown")),
    }
    let slots = record.number()?;
    limits.check_entities(slots.into())?;
    let (free, reserved) = (record.entities(slots as usize)?, record.entities(slots as usize)?);
    record.end()?;
    Ok(Some((IdPool::from_parts(slots, free).map_err(SaveError::damaged)?, reserved)))
}

/// The entities that a chunk's record starts with.
pub(crate) fn read_entities(record: &mut RecordReader<'_>) -> Result<Vec<Entity>, SaveError> {
    let entities = record.entities(CHUNK_ROWS)?;
    if entities.is_empty() {
        return Err(SaveError::damaged("a chunk has no entities"));
    }
    Ok(entities)
}

/// One column of a chunk's record.
pub(crate) struct StoredColumn<'a> {
    pub(crate) stamps: RecordReader<'a>,
    /// The layout's byte, and the values in that layout.
    values: &'a [u8],
    shape: &'a [u8],
}

impl<'a> StoredColumn<'a> {
    pub(crate) fn read(record: &mut RecordReader<'a>, format: u16) -> Result<Self, SaveError> {
        let (stamps, values) = (RecordReader(record.span()?), record.span()?);
        Ok(Self { stamps, values, shape: record.shape(format)? })
    }

    /// Its `rows` values back to back, for which it may use `scratch`.
    pub(crate) fn values(
        &self,
        rows: usize,
        scratch: &'a mut Vec<u8>,
    ) -> Result<Encoded<'a>, SaveError> {
        let bytes = match self.values {
            [0, plain @ ..] => plain,
            [1, planes @ ..] if !planes.is_empty() && planes.len().is_multiple_of(rows) => {
                scratch.resize(planes.len(), 0);
                transpose(planes, planes.len() / rows, scratch);
                &scratch[..]
            }
            _ => return Err(SaveError::damaged("a column's layout is unknown")),
        };
        Ok(Encoded { shape: self.shape, count: rows, bytes })
    }
}

/// A type as a file describes it.
#[derive(Debug)]
pub(crate) struct StoredType {
    pub(crate) name: String,
    pub(crate) version: u32,
    /// Its root is unknown if the file has no shape for the type.
    pub(crate) shape: Shape,
    /// The shape tells where each value ends.
    pub(crate) is_described: bool,
}

impl StoredType {
    pub(crate) fn new(name: &str, version: u32) -> Arc<Self> {
        Arc::new(Self { name: name.into(), version, shape: Shape::unknown(), is_described: false })
    }

    pub(crate) fn shape(&self) -> Option<&Shape> {
        Some(&self.shape).filter(|shape| shape[Shape::ROOT] != Part::Unknown)
    }

    /// Takes in the encoded shape that goes with a batch.
    pub(crate) fn update(
        self: &mut Arc<Self>,
        shape: &[u8],
        budget: &mut Budget,
    ) -> Result<(), SaveError> {
        let name = if shape.is_empty() { "" } else { &self.name };
        budget
            .charge(ShapeUpdate::memory(shape) + name.len() as u64)
            .map_err(|it| it.reading(name))?;
        if let Some(ShapeUpdate { shape, requests, .. }) = ShapeUpdate::decode(shape)? {
            let is_described = requests.is_none();
            *self =
                Arc::new(Self { name: name.into(), version: self.version, shape, is_described });
        }
        Ok(())
    }

    /// Checks a batch against the shape, and gives each value's bytes to `each`.
    pub(crate) fn split<'a>(
        &self,
        batch: Encoded<'a>,
        budget: &mut Budget,
        each: impl FnMut(&'a [u8]),
    ) -> Result<(), SaveError> {
        self.shape.split(batch.bytes, batch.count, budget, each).map_err(|error| match error {
            _ if error.is_over_limit() => error.reading(""),
            _ => {
                SaveError::damaged(format_args!("`{}` does not fit its shape: {error}", self.name))
            }
        })
    }
}

/// The types of a file's columns. A type's shape lasts from one table to the next.
#[derive(Default)]
pub(crate) struct StoredTypes {
    indices: HashMap<(String, u32), usize>,
    pub(crate) types: Vec<Arc<StoredType>>,
}

impl StoredTypes {
    /// The type's place in `types`.
    pub(crate) fn index(&mut self, name: &str, version: u32) -> usize {
        *self.indices.entry((name.into(), version)).or_insert_with(|| {
            self.types.push(StoredType::new(name, version));
            self.types.len() - 1
        })
    }
}
