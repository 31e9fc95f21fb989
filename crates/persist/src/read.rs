//! Reading a save into checked chunks, without touching a store.

use std::collections::HashSet;
use std::io::Read;

use shoal_ent::{OwnedChunk, Values};
use shoal_ids::{ComponentId, Entity, IdPool, Tick};

use crate::SaveError;
use crate::container::{Kind, Records, tag};
use crate::kept::{self, KEPT_VALUE, Kept, KeptValue};
use crate::loader::{Column, Loader};
use crate::memory::{check_chunks, chunk_memory};
use crate::sections::Sections;
use crate::tables::{StoredColumn, StoredTypes, read_entities, read_ids};
use crate::type_reader::Encoded;
use crate::wire::RecordReader;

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
        let mut records = Records::new(Box::new(input), Kind::SAVE, limits)?;
        let ids = read_ids(&mut records, &limits)?;
        let mut tables = TableReader::new(loader, records.format);
        for (section, sparse) in [("tables", false), ("sparse", true)] {
            records.enter(section)?;
            while let Some(head) = records.next(tag::HEAD)? {
                let columns = tables.read_head(head, sparse)?;
                while let Some(record) = records.next(tag::DATA)? {
                    tables.read_chunk(record, &columns, sparse)?;
                }
            }
        }
        if let Some((pool, reserved)) = &ids {
            check_slots(pool, tables.live + reserved.len() as u64)?;
        }
        let mut sections = Sections::default();
        while let Some(section) = records.section()? {
            sections.read(&section, &mut records)?;
        }
        let (chunks, tables) = tables.finish()?;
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

/// What becomes of a stored column.
enum Use<'a> {
    Decode(Column<'a>),
    /// Its type is unknown, and has this index among the unknown types.
    Keep(usize),
    Skip,
}

/// Decodes the chunks of a save.
struct TableReader<'l, 'a> {
    loader: &'l mut Loader<'a>,
    format: u16,
    chunks: Vec<OwnedChunk>,
    sparse_chunks: Vec<OwnedChunk>,
    live: u64,
    scratch: Vec<u8>,
    /// The component that holds unknown types' values, if they are to be kept.
    keeper: Option<ComponentId>,
    unknown: StoredTypes,
    kept: Vec<(Entity, KeptValue)>,
    /// The indices of the unknown types that turned out not to be keepable.
    skipped: HashSet<usize>,
}

impl<'l, 'a> TableReader<'l, 'a> {
    fn new(loader: &'l mut Loader<'a>, format: u16) -> Self {
        let keeper = loader.registry.id::<Kept>().filter(|_| loader.options.keep_unknown);
        let (chunks, sparse_chunks, scratch, unknown, kept, skipped) = Default::default();
        Self {
            loader,
            format,
            chunks,
            sparse_chunks,
            live: 0,
            scratch,
            keeper,
            unknown,
            kept,
            skipped,
        }
    }

    fn read_head(
        &mut self,
        mut head: RecordReader<'_>,
        sparse: bool,
    ) -> Result<Vec<Use<'a>>, SaveError> {
        let (mut columns, mut seen, count) = (Vec::new(), HashSet::new(), head.count()?);
        let not_a_set = || SaveError::damaged("a sparse set is not of one component");
        for _ in 0..count {
            let (name, version) = (head.text()?, head.number()?);
            columns.push(match self.loader.column(name, version)? {
                Some(column) if !seen.insert(column.component) => {
                    return Err(SaveError::damaged(format_args!("a table has `{name}` twice")));
                }
                Some(column) if sparse && column.descriptor.is_scene_tag() => {
                    return Err(not_a_set());
                }
                Some(column) => Use::Decode(column),
                None if self.keeper.is_some() => {
                    self.loader.charge(256 + 3 * name.len() as u64)?;
                    Use::Keep(self.unknown.index(name, version))
                }
                None => self.loader.unknown(name).map(|()| Use::Skip)?,
            });
        }
        head.end()?;
        if sparse && count != 1 { Err(not_a_set()) } else { Ok(columns) }
    }

    fn read_chunk(
        &mut self,
        mut record: RecordReader<'_>,
        columns: &[Use<'_>],
        sparse: bool,
    ) -> Result<(), SaveError> {
        let entities = read_entities(&mut record)?;
        let (rows, mut decoded, mut scratch) =
            (entities.len(), Vec::new(), std::mem::take(&mut self.scratch));
        self.loader.charge(chunk_memory(rows))?;
        for column in columns {
            let stored = StoredColumn::read(&mut record, self.format)?;
            let column = match column {
                Use::Decode(column) => column,
                Use::Keep(index) => {
                    self.keep(*index, &entities, stored.values(rows, &mut scratch)?)?;
                    continue;
                }
                Use::Skip => continue,
            };
            let mut values = self.loader.rows(column, stored.values(rows, &mut scratch)?)?;
            read_stamps(stored.stamps, &mut values, column.descriptor.is_tracked())?;
            if sparse || column.descriptor.storage().is_table() {
                decoded.push(values);
            } else {
                // The component was in a table when saved, but is sparse in this build.
                self.loader.charge(chunk_memory(rows))?;
                self.sparse_chunks.push(OwnedChunk::new(
                    entities.clone(),
                    vec![values],
                    Tick::ZERO,
                ));
            }
        }
        record.end()?;
        self.scratch = scratch;
        if !sparse {
            self.live += rows as u64;
            self.loader.options.limits.check_entities(self.live)?;
            self.chunks.push(OwnedChunk::new(entities, decoded, Tick::ZERO));
        } else if !decoded.is_empty() {
            self.sparse_chunks.push(OwnedChunk::new(entities, decoded, Tick::ZERO));
        }
        check_chunks(self.chunks.len() + self.sparse_chunks.len())
    }

    fn keep(
        &mut self,
        index: usize,
        entities: &[Entity],
        batch: Encoded<'_>,
    ) -> Result<(), SaveError> {
        let of = &mut self.unknown.types[index];
        of.update(batch.shape, &mut self.loader.budget)?;
        if !of.is_described {
            return if self.skipped.insert(index) { self.loader.unknown(&of.name) } else { Ok(()) };
        }
        self.loader.charge(KEPT_VALUE * entities.len() as u64 + batch.bytes.len() as u64)?;
        let mut owners = entities.iter();
        of.split(batch, &mut self.loader.budget, |bytes| {
            let value = KeptValue { of: of.clone(), bytes: bytes.into() };
            self.kept.extend(owners.next().map(|&owner| (owner, value)));
        })
    }

    /// All the chunks, and how many of them are of tables.
    fn finish(mut self) -> Result<(Vec<OwnedChunk>, usize), SaveError> {
        let tables = self.chunks.len();
        self.chunks.append(&mut self.sparse_chunks);
        if let Some(keeper) = self.keeper {
            // A type is kept whole or not at all.
            let skipped = self.skipped.iter().map(|&index| &self.unknown.types[index].name);
            let skipped: HashSet<_> = skipped.collect();
            self.kept.retain(|(_, value)| !skipped.contains(&value.of.name));
            let names = self.unknown.types.iter().map(|of| &of.name);
            self.loader.report.kept.extend(names.filter(|name| !skipped.contains(name)).cloned());
            self.chunks.extend(kept::into_chunks(self.kept, keeper, self.loader.registry)?);
        }
        check_chunks(self.chunks.len()).map(|()| (self.chunks, tables))
    }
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
