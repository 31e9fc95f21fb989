//! What a save holds, as far as that can be told without its types.

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;

use crate::reader::{SaveReader, SavedRows};
use crate::shape::Shape;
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
    /// What they look like to serde. Format 1 has no shapes.
    pub shape: Option<Shape>,
}

impl SaveSummary {
    /// Reads `input` to its end, which also checks every block.
    pub fn read(input: impl Read, limits: Limits) -> Result<Self, SaveError> {
        Self::read_from(SaveReader::new(input, limits)?)
    }

    /// How many entities the save holds.
    pub fn entities(&self) -> u64 {
        self.entities
    }

    /// Its types, by section and name.
    pub fn types(&self) -> &[SavedType] {
        &self.types
    }

    fn read_from(mut reader: SaveReader<'_>) -> Result<Self, SaveError> {
        reader.splits_values = false;
        let (mut entities, mut totals) = (0, BTreeMap::new());
        for rows in reader {
            let SavedRows { section, entities: ids, columns } = rows?;
            entities += if &*section == "tables" { ids.len() as u64 } else { 0 };
            for column in columns {
                let key = (section.clone(), column.name().to_owned(), column.version());
                let (values, bytes, of) = totals.entry(key).or_insert((0, 0, column.of.clone()));
                *values += column.count() as u64;
                *bytes += column.bytes().len() as u64;
                *of = column.of;
            }
        }
        let types = totals.into_iter().map(|((section, name, version), (values, bytes, of))| {
            let (section, shape) = (section.to_string(), of.shape().cloned());
            SavedType { section, name, version, values, bytes, shape }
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
        for SavedType { section, name, version, values, bytes, .. } in &self.types {
            // The names come from a file, so they must not reach a terminal as control codes.
            let [section, name] = [section, name].map(|text| text.escape_debug().to_string());
            writeln!(f, "{section:<10} {name:<24} {version:>7} {values:>10} {bytes:>12}")?;
        }
        Ok(())
    }
}
