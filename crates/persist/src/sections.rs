//! What a save or patch holds besides entities: named sections of named, versioned entries.

use std::any::Any;
use std::collections::BTreeMap;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shoal_comp::Descriptor;

use crate::codec::Codec;
use crate::container::{Records, tag};
use crate::decode::{Budget, Decoder};
use crate::encode::Encoder;
use crate::memory::{boxed_memory, entry_memory};
use crate::output::Output;
use crate::report::insert_sorted;
use crate::shape::Shape;
use crate::shape::stored::ShapeUpdate;
use crate::type_reader::Encoded;
use crate::type_writer::TypeWriter;
use crate::{Limits, SaveError, SaveOptions};

/// The sections that hold the store itself.
pub(crate) const BUILT_IN: [&str; 4] = ["ids", "tables", "sparse", "changes"];

/// Encoded values that travel with a store, such as resources, sorted by section and name.
#[derive(Clone, Debug, Default)]
pub struct Sections {
    pub(crate) entries: BTreeMap<(String, String), Entry>,
    pub(crate) left_out: Vec<String>,
    /// What a load will charge for decoding the entries that were added.
    pub(crate) memory: u64,
    /// For comparison: an entry that holds a set whose order may differ between equal values.
    pub(crate) unordered: Option<String>,
    limits: Limits,
    canonical: bool,
}

/// Some values of one type, encoded. A `Loader` decodes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) count: usize,
    /// An encoded `ShapeUpdate`. There is none in format 1, or for comparison.
    pub(crate) shape: Vec<u8>,
    pub(crate) bytes: Vec<u8>,
}

impl Entry {
    /// The save name of the values' type.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Encodes `values` with their shape, reads each back, and tells what a load will charge.
    pub(crate) fn checked(
        (descriptor, codec): (&Descriptor, &Codec),
        values: &[&dyn Any],
        limits: Limits,
        mut encoder: Encoder,
    ) -> Result<(Self, u64), SaveError> {
        let written = TypeWriter::new(descriptor, codec, limits).values(values, &mut encoder)?;
        let entry = Self::new(descriptor.name(), codec.version, values.len(), encoder);
        let memory = written.memory.saturating_add(boxed_memory(descriptor, values.len()));
        Ok((Self { shape: written.shape, ..entry }, memory))
    }

    fn new(name: &str, version: u32, count: usize, encoder: Encoder) -> Self {
        Self {
            name: name.into(),
            version,
            count,
            shape: Vec::new(),
            bytes: encoder.bytes.into_vec(),
        }
    }

    pub(crate) fn encoded(&self) -> Encoded<'_> {
        Encoded { shape: &self.shape, count: self.count, bytes: &self.bytes }
    }
}

/// What a load is charged for its copy of an entry that it keeps.
pub(crate) fn kept_entry_memory(section: &str, entry: &Entry) -> u64 {
    entry_memory(section) + (2 * entry.name.len() + entry.shape.len() + entry.bytes.len()) as u64
}

impl Sections {
    /// None yet, for a save with these `options`.
    pub fn for_save(options: &SaveOptions) -> Self {
        Self { limits: options.limits, ..Self::default() }
    }

    /// None yet, for checksums and patches, where equal values must give equal bytes.
    pub fn for_comparison() -> Self {
        Self { canonical: true, ..Self::default() }
    }

    /// Adds `values` of the described type, each of which is read back as a check. If the type does
    /// not opt in to saves, it is noted for the report instead.
    ///
    /// # Panics
    /// If `section` is `ids`, `tables`, `sparse` or `changes`, which the format uses itself.
    pub fn add<'v>(
        &mut self,
        section: &str,
        descriptor: &Descriptor,
        values: impl IntoIterator<Item = &'v dyn Any>,
    ) -> Result<(), SaveError> {
        let Some(codec) = Codec::of(descriptor)? else {
            insert_sorted(&mut self.left_out, descriptor.type_name());
            return Ok(());
        };
        let (name, mut encoder) = (descriptor.name(), self.encoder());
        let values: Vec<_> = values.into_iter().collect();
        let (entry, memory) = if self.canonical {
            let encoded = values.iter().try_for_each(|&value| (codec.encode)(value, &mut encoder));
            encoded.map_err(|error| error.writing(name))?;
            self.unordered =
                self.unordered.take().or(encoder.forms.has_unsorted_set.then(|| name.into()));
            (Entry::new(name, codec.version, values.len(), encoder), 0)
        } else {
            Entry::checked((descriptor, codec), &values, self.limits, encoder)?
        };
        self.memory = self.memory.saturating_add(memory);
        self.insert(section, entry);
        Ok(())
    }

    /// Adds one value, at version 1, under a name of its own.
    ///
    /// # Panics
    /// As [`add`](Self::add).
    pub fn add_value<T: Serialize + DeserializeOwned>(
        &mut self,
        section: &str,
        name: &str,
        value: &T,
    ) -> Result<(), SaveError> {
        let mut encoder = self.encoder();
        encoder.value(value).map_err(|error| error.writing(name))?;
        let (mut entry, mut budget) = (Entry::new(name, 1, 1, encoder), Budget::new(&self.limits));
        if !self.canonical {
            let read = Decoder::exactly(&entry.bytes, &mut budget, |from| T::deserialize(from));
            read.map_err(|error| error.writing(name))?;
            entry.shape = ShapeUpdate::encode(&Shape::of_value(value)?, 1, None);
        }
        self.memory += budget.spent();
        self.insert(section, entry);
        Ok(())
    }

    /// Adds an entry that a load kept, unless there is one of that name already.
    pub fn add_kept(&mut self, section: &str, entry: &Entry) {
        let key = (section.into(), entry.name.clone());
        self.entries.entry(key).or_insert_with(|| entry.clone());
        self.memory += kept_entry_memory(section, entry);
    }

    /// Each entry, with the name of its section.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|((section, _), entry)| (section.as_str(), entry))
    }

    fn encoder(&self) -> Encoder {
        let new = if self.canonical { Encoder::canonical } else { Encoder::new };
        new(self.limits.depth)
    }

    fn insert(&mut self, section: &str, entry: Entry) {
        assert!(
            !BUILT_IN.contains(&section),
            "the section name `{section}` is taken; pick another"
        );
        self.entries.insert((section.into(), entry.name.clone()), entry);
    }

    pub(crate) fn write(&self, output: &mut Output<'_>) -> Result<(), SaveError> {
        let mut open = None;
        for (section, entry) in self.iter() {
            if open.replace(section) != Some(section) {
                output.section(section)?;
            }
            output.plain(tag::DATA, |bytes| {
                bytes.text(&entry.name);
                bytes.number(entry.version.into());
                bytes.number(entry.count as u64);
                bytes.counted(&entry.shape);
                bytes.put(&entry.bytes);
            })?;
            output.charge(entry_memory(section))?;
        }
        Ok(())
    }

    /// Reads the entries of the section that has just begun.
    pub(crate) fn read(
        &mut self,
        section: &str,
        records: &mut Records<'_>,
    ) -> Result<(), SaveError> {
        if BUILT_IN.contains(&section) {
            return Err(SaveError::damaged(format_args!(
                "the section `{section}` is out of place"
            )));
        }
        let format = records.format;
        while let Some(mut record) = records.next(tag::DATA)? {
            let (name, version, count) = (record.text()?, record.number()?, record.number()?);
            let (count, shape) = (count as usize, record.shape(format)?.into());
            let entry = Entry { name: name.into(), version, count, shape, bytes: record.0.into() };
            if self.entries.insert((section.into(), name.into()), entry).is_some() {
                return Err(SaveError::damaged(format_args!("`{name}` is listed twice")));
            }
            records.charge(entry_memory(section))?;
        }
        Ok(())
    }
}
