//! Reading a save into checked chunks, without touching a store.

use std::collections::HashSet;
use std::io::Read;

use shoal_ent::{OwnedChunk, Values};
use shoal_ids::{CHUNK_ROWS, Entity, IdPool, Tick};

use crate::container::{Kind, Records, tag};
use crate::loader::{Column, Loader};
use crate::memory::chunk_memory;
use crate::sections::Sections;
use crate::wire::{RecordReader, transpose};
use crate::{Limits, SaveError};

/// A slot retires after 2³² occupants, so no real pool has more than this many unaccounted for.
const MAX_RETIRED: u64 = 1 << 16;

/// Checks that a pool has no more slots than it can account for, with `others` live or reserved.
pub(crate) fn check_slots(pool: &IdPool, others: u64) -> Result<(), SaveError> {
    if u64::from(pool.slots()) > pool.free_list().len() as u64 + others + MAX_RETIRED {
        return Err(SaveError::damaged("it claims more entity slots than it lists"));
    }
    Ok(())
}

/// A whole save, decoded, and ready to [load](Self::load) or [import](Self::import).
#[derive(Debug)]
pub struct Archive {
    /// The pool and the reserved handles, unless the save is of a selection.
    pub(crate) ids: Option<(IdPool, Vec<Entity>)>,
    /// The first `tables` list every entity once. The rest have one column each, of a component
    /// that is sparse, or was when saved.
    pub(crate) chunks: Vec<OwnedChunk>,
    pub(crate) tables: usize,
    sections: Sections,
}

impl Archive {
    /// Reads `input` to its end.
    pub fn read(input: &mut dyn Read, loader: &mut Loader<'_>) -> Result<Self, SaveError> {
        let limits = loader.options.limits;
        let mut records = Records::new(input, Kind::SAVE, limits)?;
        let ids = read_ids(&mut records, &limits)?;
        let (mut chunks, mut sparse_chunks, mut sections) =
            (Vec::new(), Vec::new(), Sections::default());
        let (mut live, mut scratch) = (0, Vec::new());
        for (section, sparse) in [("tables", false), ("sparse", true)] {
            records.enter(section)?;
            while let Some(head) = records.next(tag::HEAD)? {
                let columns = read_columns(head, loader)?;
                let is_tag = |column: &Column<'_>| column.descriptor.type_id().is_none();
                if sparse && (columns.len() != 1 || columns.iter().flatten().any(is_tag)) {
                    return Err(SaveError::damaged("a sparse set is not of one component"));
                }
                while let Some(record) = records.next(tag::DATA)? {
                    let mut chunk = read_chunk(record, &columns, loader, &mut scratch)?;
                    live += if sparse { 0 } else { chunk.entities.len() as u64 };
                    limits.check_entities(live)?;
                    if !sparse {
                        split_sparse(&mut chunk, &columns, loader, &mut sparse_chunks)?;
                        chunks.push(chunk);
                    } else if !chunk.columns.is_empty() {
                        sparse_chunks.push(chunk);
                    }
                }
            }
        }
        if let Some((pool, reserved)) = &ids {
            check_slots(pool, live + reserved.len() as u64)?;
        }
        while let Some(section) = records.section()? {
            sections.read(&section, &mut records)?;
        }
        let tables = chunks.len();
        chunks.append(&mut sparse_chunks);
        Ok(Self { ids, chunks, tables, sections })
    }

    /// What the save holds besides entities.
    pub fn sections(&self) -> &Sections {
        &self.sections
    }

    /// Every entity, under the id that it was saved with.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.chunks[..self.tables].iter().flat_map(|chunk| &chunk.entities).copied()
    }

    /// The decoded chunks, for a higher layer to check.
    pub fn chunks_mut(&mut self) -> &mut [OwnedChunk] {
        &mut self.chunks
    }
}

/// Takes out the columns that were in a table when saved, but are sparse in this build.
fn split_sparse(
    chunk: &mut OwnedChunk,
    columns: &[Option<Column<'_>>],
    loader: &mut Loader<'_>,
    sparse_chunks: &mut Vec<OwnedChunk>,
) -> Result<(), SaveError> {
    let mut in_table =
        columns.iter().flatten().map(|column| column.descriptor.storage().is_table());
    for values in chunk.columns.extract_if(.., |_| in_table.next() == Some(false)) {
        loader.charge(chunk_memory(values.len()))?;
        sparse_chunks.push(OwnedChunk::new(chunk.entities.clone(), vec![values], Tick::ZERO));
    }
    Ok(())
}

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

fn read_columns<'a>(
    mut head: RecordReader<'_>,
    loader: &mut Loader<'a>,
) -> Result<Vec<Option<Column<'a>>>, SaveError> {
    let (mut columns, mut seen) = (Vec::new(), HashSet::new());
    for _ in 0..head.count()? {
        let (name, version) = (head.text()?, head.number()?);
        let column = loader.column(name, version)?;
        if column.as_ref().is_some_and(|column| !seen.insert(column.component)) {
            return Err(SaveError::damaged(format_args!("a table has `{name}` twice")));
        }
        columns.push(column);
    }
    head.end().map(|()| columns)
}

fn read_chunk(
    mut record: RecordReader<'_>,
    columns: &[Option<Column<'_>>],
    loader: &mut Loader<'_>,
    scratch: &mut Vec<u8>,
) -> Result<OwnedChunk, SaveError> {
    let entities = record.entities(CHUNK_ROWS)?;
    let rows = entities.len();
    if rows == 0 {
        return Err(SaveError::damaged("a chunk has no entities"));
    }
    loader.charge(chunk_memory(rows))?;
    let mut decoded = Vec::new();
    for column in columns {
        let (stamps, bytes) = (record.span()?, record.span()?);
        let Some(column) = column else { continue };
        let bytes = match bytes {
            [0, plain @ ..] => plain,
            [1, planes @ ..] if !planes.is_empty() && planes.len().is_multiple_of(rows) => {
                scratch.resize(planes.len(), 0);
                transpose(planes, planes.len() / rows, scratch);
                &scratch[..]
            }
            _ => return Err(SaveError::damaged("a column's layout is unknown")),
        };
        let mut values = loader.rows(column, rows, bytes)?;
        read_stamps(RecordReader(stamps), &mut values, column.descriptor.is_tracked())?;
        decoded.push(values);
    }
    record.end().map(|()| OwnedChunk::new(entities, decoded, Tick::ZERO))
}

fn read_stamps(
    mut stamps: RecordReader<'_>,
    values: &mut Values,
    tracked: bool,
) -> Result<(), SaveError> {
    let tick =
        |stamps: &mut RecordReader<'_>| stamps.number().map(|tick| Tick::new(tick.max(1).into()));
    let written = if stamps.0.is_empty() { Tick::new(1) } else { tick(&mut stamps)? };
    values.set_written(written);
    let mut row = 0;
    while tracked && row < values.len() {
        let left = values.len() - row;
        let (run, added, changed) = match stamps.0 {
            [] => (left, written, written),
            _ => (stamps.number()? as usize, tick(&mut stamps)?, tick(&mut stamps)?),
        };
        if run > left {
            return Err(SaveError::damaged("a column has more stamps than rows"));
        }
        (row..row + run).for_each(|row| values.set_stamps(row, added, changed));
        row += run;
    }
    Ok(())
}
