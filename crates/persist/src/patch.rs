//! A patch, and its bytes.

use std::collections::HashMap;
use std::io::{Read, Write};

use shoal_comp::{Descriptor, Registry};
use shoal_ent::ColumnView;
use shoal_ids::{CHUNK_ROWS, ComponentId, Entity};

use crate::codec::Codec;
use crate::container::{Kind, Records, tag};
use crate::encode::Encoder;
use crate::loader::Loader;
use crate::memory::{column_memory, record_memory};
use crate::output::Output;
use crate::sections::Sections;
use crate::type_reader::Encoded;
use crate::type_writer::TypeWriter;
use crate::{Limits, LoadOptions, Migrations, SaveError, SaveOptions};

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
    /// The types of its values by name, if it was made in this process rather than read.
    pub(crate) types: HashMap<String, Descriptor>,
    /// An upper bound on what decoding the values of those types is charged.
    pub(crate) memory: u64,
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
    /// An encoded `ShapeUpdate`, or nothing.
    shape: Vec<u8>,
    bytes: Vec<u8>,
}

impl Batch {
    pub(crate) fn encoded(&self) -> Encoded<'_> {
        Encoded { shape: &self.shape, count: self.entities.len(), bytes: &self.bytes }
    }
}

impl ColumnPatch {
    /// Fills the batches with the values in these rows, checked as a save's are. It gives an upper
    /// bound on what decoding them is charged.
    pub(crate) fn encode<'a>(
        &mut self,
        descriptor: &Descriptor,
        rows: &[(&'a ColumnView<'a>, usize)],
    ) -> Result<u64, SaveError> {
        let (codec, limits) = (Codec::of(descriptor)?.expect("it has a save name"), Limits::new());
        let (mut writer, mut memory) = (TypeWriter::new(descriptor, codec, limits), 0u64);
        for (batch, rows) in self.batches.iter_mut().zip(rows.chunks(CHUNK_ROWS)) {
            let runs = rows.chunk_by(|a, b| std::ptr::eq(a.0, b.0) && a.1 + 1 == b.1);
            let runs = runs.map(|run| (run[0].0, run[0].1..run[0].1 + run.len()));
            let mut encoder = Encoder::canonical(limits.depth);
            let written = writer.rows(runs, false, &mut encoder)?;
            memory = memory
                .saturating_add(written.memory)
                .saturating_add(column_memory(descriptor, rows.len()));
            (batch.shape, batch.bytes) = (written.shape, encoder.bytes.into_vec());
        }
        Ok(memory)
    }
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
        let Limits { bytes, depth, .. } = options.limits;
        options.limits.check_entities(self.slots.max(self.despawned.len() as u32).into())?;
        if options.verify || self.memory > bytes || depth < Limits::new().depth {
            self.decode_all(options.limits)?;
        }
        self.write_to(Output::new(&mut output, Kind::PATCH, options)?)
    }

    /// Reads `input` to its end. The values are decoded only when the patch is applied.
    pub fn read(input: impl Read, limits: Limits) -> Result<Self, SaveError> {
        Self::read_from(Records::new(Box::new(input), Kind::PATCH, limits)?, limits)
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

    /// Decodes the values whose types are at hand, as applying the patch within `limits` would.
    fn decode_all(&self, limits: Limits) -> Result<(), SaveError> {
        let (registry, migrations) = (Registry::new(), Migrations::new());
        let mut loader = Loader::new(&registry, &migrations, &LoadOptions::new().limits(limits))?;
        let mut decode = || {
            for ColumnPatch { name, version, batches, .. } in &self.columns {
                let Some(descriptor) = self.types.get(name) else { continue };
                let column = loader.column_of(ComponentId::new(0), descriptor, name, *version)?;
                batches
                    .iter()
                    .try_for_each(|batch| loader.rows(&column, batch.encoded()).map(drop))?;
            }
            let entries =
                self.sections.iter().filter_map(|(_, it)| Some((it, self.types.get(it.name())?)));
            entries
                .into_iter()
                .try_for_each(|(entry, descriptor)| loader.values(entry, descriptor).map(drop))
        };
        decode().map_err(|error| match error {
            SaveError::Unreadable { name, reason } => {
                SaveError::unwritable(&name, format_args!("it does not read back: {reason}"))
            }
            other => other,
        })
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
            output.charge(record_memory(0))?;
        }
        output.section("changes")?;
        for column in &self.columns {
            output.plain(tag::HEAD, |bytes| {
                bytes.text(&column.name);
                bytes.number(column.version.into());
                bytes.entities(&column.removed);
            })?;
            output.charge(record_memory(column.removed.len()))?;
            for batch in &column.batches {
                output.plain(tag::DATA, |bytes| {
                    bytes.entities(&batch.entities);
                    bytes.counted(&batch.shape);
                    bytes.put(&batch.bytes);
                })?;
                output.charge(record_memory(batch.entities.len()))?;
            }
        }
        self.sections.write(&mut output)?;
        output.finish().map(drop)
    }

    fn read_from(mut records: Records<'_>, limits: Limits) -> Result<Self, SaveError> {
        let (most, format) = (limits.entities as usize, records.format);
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
            types: HashMap::new(),
            memory: 0,
        };
        head.end()?;
        while let Some(mut record) = records.next(tag::DATA)? {
            patch.dropped.push((record.text()?.into(), record.text()?.into()));
            record.end()?;
            records.charge(record_memory(0))?;
        }
        records.enter("changes")?;
        while let Some(mut head) = records.next(tag::HEAD)? {
            let (name, version, removed) =
                (head.text()?.into(), head.number()?, head.entities(most)?);
            head.end()?;
            records.charge(record_memory(removed.len()))?;
            let mut batches = Vec::new();
            while let Some(mut record) = records.next(tag::DATA)? {
                let (entities, shape) =
                    (record.entities(CHUNK_ROWS)?, record.shape(format)?.into());
                let batch = Batch { entities, shape, bytes: record.0.into() };
                records.charge(record_memory(batch.entities.len()))?;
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
