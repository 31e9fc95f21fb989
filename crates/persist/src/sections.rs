//! What a save or patch holds besides entities: named sections of named, versioned entries.

use std::any::Any;
use std::collections::BTreeMap;

use serde::Serialize;
use shoal_comp::Descriptor;

use crate::codec::Codec;
use crate::container::{Records, tag};
use crate::encode::Encoder;
use crate::output::Output;
use crate::report::insert_sorted;
use crate::{Limits, SaveError, SaveOptions};

/// The sections that hold the store itself.
pub(crate) const BUILT_IN: [&str; 4] = ["ids", "tables", "sparse", "changes"];

/// Encoded values that travel with a store, such as resources, sorted by section and name.
#[derive(Clone, Debug, Default)]
pub struct Sections {
    pub(crate) entries: BTreeMap<(String, String), Entry>,
    pub(crate) left_out: Vec<String>,
    limits: Limits,
    canonical: bool,
}

/// Some values of one type, encoded. A [`Loader`](crate::loader::Loader) decodes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub(crate) name: String,
    pub(crate) version: u32,
    pub(crate) count: usize,
    pub(crate) bytes: Vec<u8>,
}

impl Entry {
    /// The save name of the values' type.
    pub fn name(&self) -> &str {
        &self.name
    }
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
        let (name, mut encoder, mut count) = (descriptor.name(), self.encoder(), 0);
        for value in values {
            let start = encoder.bytes.len();
            (codec.encode)(value, &mut encoder).map_err(|error| error.writing(name))?;
            if !self.canonical {
                let checked = codec.read_back(descriptor, &encoder.bytes[start..], &self.limits);
                checked.map_err(|error| error.writing(name))?;
            }
            count += 1;
        }
        self.insert(section, name, codec.version, count, encoder);
        Ok(())
    }

    /// Adds one value, at version 1, under a name of its own.
    ///
    /// # Panics
    /// As [`add`](Self::add).
    pub fn add_value(
        &mut self,
        section: &str,
        name: &str,
        value: &impl Serialize,
    ) -> Result<(), SaveError> {
        let mut encoder = self.encoder();
        encoder.value(value).map_err(|error| error.writing(name))?;
        self.insert(section, name, 1, 1, encoder);
        Ok(())
    }

    /// Each entry, with the name of its section.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Entry)> {
        self.entries.iter().map(|((section, _), entry)| (section.as_str(), entry))
    }

    fn encoder(&self) -> Encoder {
        let new = if self.canonical { Encoder::canonical } else { Encoder::new };
        new(self.limits.depth)
    }

    fn insert(&mut self, section: &str, name: &str, version: u32, count: usize, encoder: Encoder) {
        assert!(
            !BUILT_IN.contains(&section),
            "the section name `{section}` is taken; pick another"
        );
        let entry = Entry { name: name.into(), version, count, bytes: encoder.bytes.into_vec() };
        self.entries.insert((section.into(), name.into()), entry);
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
                bytes.put(&entry.bytes);
            })?;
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
        // Each entry costs more memory than its few bytes suggest.
        let overhead = (section.len() + 256) as u64;
        while let Some(mut record) = records.next(tag::DATA)? {
            let (name, version, count) = (record.text()?, record.number()?, record.number()?);
            let entry =
                Entry { name: name.into(), version, count: count as usize, bytes: record.0.into() };
            if self.entries.insert((section.into(), name.into()), entry).is_some() {
                return Err(SaveError::damaged(format_args!("`{name}` is listed twice")));
            }
            records.charge(overhead)?;
        }
        Ok(())
    }
}
