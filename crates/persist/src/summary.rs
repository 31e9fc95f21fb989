//! What a save holds, as far as that can be told without its types.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;

use shoal_ids::CHUNK_ROWS;

use crate::container::{Kind, Records, tag};
use crate::read::read_ids;
use crate::sections::Sections;
use crate::{Limits, SaveError};

/// The names, versions and sizes in a save. It displays as a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveSummary {
    entities: u64,
    types: Vec<SavedType>,
}

/// The values of one type within one section of a save.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedType {
    /// Such as `tables`, `sparse` or `resources`.
    pub section: String,
    /// The save name.
    pub name: String,
    /// The version that the values were saved at.
    pub version: u32,
    /// How many there are.
    pub values: u64,
    /// What they take before compression.
    pub bytes: u64,
}

impl SaveSummary {
    /// Reads `input` to its end, which also checks every block.
    pub fn read(mut input: impl Read, limits: Limits) -> Result<Self, SaveError> {
        Self::read_from(Records::new(&mut input, Kind::SAVE, limits)?, &limits)
    }

    /// How many entities the save holds.
    pub fn entities(&self) -> u64 {
        self.entities
    }

    /// Its types, by section and name.
    pub fn types(&self) -> &[SavedType] {
        &self.types
    }

    fn read_from(mut records: Records<'_>, limits: &Limits) -> Result<Self, SaveError> {
        read_ids(&mut records, limits)?;
        let (mut entities, mut totals) = (0, BTreeMap::<_, (u64, u64)>::new());
        let mut add = |section: &str, name: &str, version: u32, values: u64, bytes: u64| {
            let total = totals.entry((section.to_owned(), name.to_owned(), version)).or_default();
            *total = (total.0 + values, total.1 + bytes);
        };
        for section in ["tables", "sparse"] {
            records.enter(section)?;
            while let Some(mut head) = records.next(tag::HEAD)? {
                let (count, mut rows) = (head.count()?, 0);
                limits.check_bytes(256 * count as u64)?;
                let column = |_| Ok((head.text()?.to_owned(), head.number()?, 0));
                let mut columns = (0..count).map(column).collect::<Result<Vec<_>, SaveError>>()?;
                records.charge(256 * count as u64)?;
                while let Some(mut record) = records.next(tag::DATA)? {
                    rows += record.entities(CHUNK_ROWS)?.len() as u64;
                    for (_, _, bytes) in &mut columns {
                        record.span()?;
                        *bytes += record.span()?.len().saturating_sub(1) as u64;
                    }
                }
                columns
                    .iter()
                    .for_each(|(name, version, bytes)| add(section, name, *version, rows, *bytes));
                entities += if section == "tables" { rows } else { 0 };
            }
        }
        let mut sections = Sections::default();
        while let Some(section) = records.section()? {
            sections.read(&section, &mut records)?;
        }
        for (section, entry) in sections.iter() {
            add(section, &entry.name, entry.version, entry.count as u64, entry.bytes.len() as u64);
        }
        let types = totals.into_iter().map(|((section, name, version), (values, bytes))| {
            SavedType { section, name, version, values, bytes }
        });
        Ok(Self { entities, types: types.collect() })
    }
}

impl fmt::Display for SaveSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} entities", self.entities)?;
        writeln!(
            f,
            "{:<10} {:<24} {:>7} {:>10} {:>12}",
            "section", "name", "version", "values", "bytes"
        )?;
        for SavedType { section, name, version, values, bytes } in &self.types {
            // The names come from a file, so they must not reach a terminal as control codes.
            let [section, name] = [section, name].map(|text| text.escape_debug().to_string());
            writeln!(f, "{section:<10} {name:<24} {version:>7} {values:>10} {bytes:>12}")?;
        }
        Ok(())
    }
}
