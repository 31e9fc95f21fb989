//! A patch, and its bytes.

use std::io::{Read, Write};

use shoal_ids::{CHUNK_ROWS, Entity};

use crate::container::{Kind, Records, tag};
use crate::output::Output;
use crate::sections::Sections;
use crate::{Limits, SaveError, SaveOptions};

/// What changed between two states: spawns, despawns, values, removals and resources.
///
/// It holds only the rows that differ, and applies only to the state that it starts from.
#[derive(Clone, Debug)]
pub struct Patch {
    pub(crate) base: u64,
    pub(crate) slots: u32,
    /// The new free list is this much of the old one, and then `free_added`.
    pub(crate) free_kept: usize,
    pub(crate) free_added: Vec<Entity>,
    pub(crate) reserved: Vec<Entity>,
    pub(crate) despawned: Vec<Entity>,
    pub(crate) spawned: Vec<Entity>,
    pub(crate) columns: Vec<ColumnPatch>,
    pub(crate) sections: Sections,
    pub(crate) dropped: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub(crate) struct ColumnPatch {
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) removed: Vec<Entity>,
    pub(crate) batches: Vec<Batch>,
}

/// At most a chunk's worth of new values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Batch {
    pub(crate) entities: Vec<Entity>,
    pub(crate) bytes: Vec<u8>,
}

impl Patch {
    /// Whether no entity, component or resource differs.
    pub fn is_empty(&self) -> bool {
        let entries = self.sections.entries.len() + self.dropped.len();
        self.despawned.len() + self.spawned.len() + self.columns.len() + entries == 0
    }

    /// The patch as bytes, with the default options.
    pub fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, &SaveOptions::new()).map(|()| bytes)
    }

    /// Reads a patch, within the default limits.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, SaveError> {
        Self::read(bytes, Limits::new())
    }

    /// Writes the patch.
    pub fn write(&self, mut output: impl Write, options: &SaveOptions) -> Result<(), SaveError> {
        self.write_to(Output::new(&mut output, Kind::PATCH, options)?)
    }

    /// Reads `input` to its end. The values are decoded only when the patch is applied.
    pub fn read(mut input: impl Read, limits: Limits) -> Result<Self, SaveError> {
        Self::read_from(Records::new(&mut input, Kind::PATCH, limits)?, limits)
    }

    /// The entries that are new or changed.
    #[doc(hidden)]
    pub fn sections(&self) -> &Sections {
        &self.sections
    }

    /// The section and name of each entry that is gone.
    #[doc(hidden)]
    pub fn dropped(&self) -> &[(String, String)] {
        &self.dropped
    }

    fn write_to(&self, mut output: Output<'_>) -> Result<(), SaveError> {
        output.section("ids")?;
        output.plain(tag::HEAD, |bytes| {
            bytes.put(&self.base.to_le_bytes());
            bytes.number(self.slots.into());
            bytes.number(self.free_kept as u64);
            for list in [&self.free_added, &self.reserved, &self.despawned, &self.spawned] {
                bytes.entities(list);
            }
        })?;
        for (section, name) in &self.dropped {
            output.plain(tag::DATA, |bytes| {
                [section, name].into_iter().for_each(|text| bytes.text(text))
            })?;
        }
        output.section("changes")?;
        for column in &self.columns {
            output.plain(tag::HEAD, |bytes| {
                bytes.text(&column.name);
                bytes.number(column.version.into());
                bytes.entities(&column.removed);
            })?;
            for batch in &column.batches {
                output.plain(tag::DATA, |bytes| {
                    bytes.entities(&batch.entities);
                    bytes.put(&batch.bytes);
                })?;
            }
        }
        self.sections.write(&mut output)?;
        output.finish().map(drop)
    }

    fn read_from(mut records: Records<'_>, limits: Limits) -> Result<Self, SaveError> {
        // A short record still costs the memory of its lists.
        let memory = |entities: usize| 128 + 8 * entities as u64;
        let most = limits.entities as usize;
        records.enter("ids")?;
        let mut head = records.expect(tag::HEAD)?;
        let (base, slots) = (u64::from_le_bytes(head.array()?), head.number()?);
        limits.check_entities(slots.into())?;
        let mut patch = Self {
            base,
            slots,
            free_kept: head.number()? as usize,
            free_added: head.entities(slots as usize)?,
            reserved: head.entities(slots as usize)?,
            despawned: head.entities(most)?,
            spawned: head.entities(slots as usize)?,
            columns: Vec::new(),
            sections: Sections::for_comparison(),
            dropped: Vec::new(),
        };
        head.end()?;
        while let Some(mut record) = records.next(tag::DATA)? {
            patch.dropped.push((record.text()?.into(), record.text()?.into()));
            record.end()?;
            records.charge(memory(0))?;
        }
        records.enter("changes")?;
        while let Some(mut head) = records.next(tag::HEAD)? {
            let (name, version, removed) =
                (head.text()?.into(), head.number()?, head.entities(most)?);
            head.end()?;
            records.charge(memory(removed.len()))?;
            let mut batches = Vec::new();
            while let Some(mut record) = records.next(tag::DATA)? {
                let batch =
                    Batch { entities: record.entities(CHUNK_ROWS)?, bytes: record.0.into() };
                records.charge(memory(batch.entities.len()))?;
                batches.push(batch);
            }
            patch.columns.push(ColumnPatch { name, version, removed, batches });
        }
        while let Some(section) = records.section()? {
            patch.sections.read(&section, &mut records)?;
        }
        Ok(patch)
    }
}
