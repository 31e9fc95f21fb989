//! The reports that come back from a save or a load.

/// What a save wrote, and what it did not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SaveReport {
    pub(crate) entities: usize,
    pub(crate) bytes: u64,
    pub(crate) left_out: Vec<String>,
}

impl SaveReport {
    /// How many entities the save holds.
    pub fn entities(&self) -> usize {
        self.entities
    }

    /// How many bytes were written.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The types that have values but are neither `save` nor `transient`, sorted by Rust name.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }
}

/// What a load or patch read, and what it did not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LoadReport {
    pub(crate) skipped: Vec<String>,
    pub(crate) migrated: Vec<String>,
    pub(crate) kept: Vec<String>,
    pub(crate) dropped_fields: Vec<String>,
    pub(crate) removed_resources: Vec<String>,
}

impl LoadReport {
    /// The unknown types and sections, sorted by save name.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// The types that were read from an earlier version, sorted by save name.
    pub fn migrated(&self) -> &[String] {
        &self.migrated
    }

    /// The unknown types and sections that were [kept](crate::LoadOptions::keep_unknown), sorted.
    pub fn kept(&self) -> &[String] {
        &self.kept
    }

    /// The stored fields that their types no longer have, sorted. Each is a save name and a path,
    /// such as `inventory.slots[].weight`.
    pub fn dropped_fields(&self) -> &[String] {
        &self.dropped_fields
    }

    /// The saved resources that the world had and a load took away, since the save has none, sorted
    /// by save name. One that is newer than the save shows here.
    pub fn removed_resources(&self) -> &[String] {
        &self.removed_resources
    }
}

/// Adds `name` to a sorted list, once.
pub(crate) fn insert_sorted(names: &mut Vec<String>, name: &str) {
    if let Err(at) = names.binary_search_by(|other| other.as_str().cmp(name)) {
        names.insert(at, name.into());
    }
}
