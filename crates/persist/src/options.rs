//! The caller's choices for a save or a load, and the reports that come back.

use crate::SaveError;

/// How large a save or patch may be. Data beyond a limit is an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Limits {
    pub(crate) bytes: u64,
    pub(crate) entities: u32,
    pub(crate) depth: u32,
}

impl Limits {
    /// 2 GiB, 2²⁶ entities, and 128 levels of nesting.
    pub const fn new() -> Self {
        Self { bytes: 2 << 30, entities: 1 << 26, depth: 128 }
    }

    /// Caps the bytes after decompression, and separately the memory of the decoded values.
    pub const fn bytes(self, bytes: u64) -> Self {
        Self { bytes, ..self }
    }

    /// Caps the entity slots, whether live or free.
    pub const fn entities(self, entities: u32) -> Self {
        Self { entities, ..self }
    }

    /// Caps how deeply one value nests. Each struct, enum, `Some` and collection is a level.
    pub const fn depth(self, depth: u32) -> Self {
        Self { depth, ..self }
    }

    pub(crate) fn check_bytes(&self, bytes: u64) -> Result<(), SaveError> {
        check("bytes", bytes, self.bytes)
    }

    pub(crate) fn check_entities(&self, entities: u64) -> Result<(), SaveError> {
        check("entities", entities, self.entities.into())
    }
}

fn check(limit: &'static str, found: u64, allowed: u64) -> Result<(), SaveError> {
    if found > allowed { Err(SaveError::TooLarge { limit, allowed }) } else { Ok(()) }
}

impl Default for Limits {
    fn default() -> Self {
        Self::new()
    }
}

/// How to write a save or patch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct SaveOptions {
    pub(crate) level: Option<i32>,
    pub(crate) verify: bool,
    pub(crate) limits: Limits,
}

impl SaveOptions {
    /// zstd at level 1, if that feature is on, and the default limits.
    pub const fn new() -> Self {
        let level = if cfg!(feature = "zstd") { Some(1) } else { None };
        Self { level, verify: false, limits: Limits::new() }
    }

    /// Compresses at a zstd `level`, from 1 (fast) to 22 (small).
    #[cfg(feature = "zstd")]
    pub const fn level(self, level: i32) -> Self {
        Self { level: Some(level), ..self }
    }

    /// Does not compress.
    pub const fn uncompressed(self) -> Self {
        Self { level: None, ..self }
    }

    /// Reads every value back as it is written, instead of the first of each chunk.
    pub const fn verify(self) -> Self {
        Self { verify: true, ..self }
    }

    /// Refuses to write what a load with these `limits` would refuse.
    pub const fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

impl Default for SaveOptions {
    fn default() -> Self {
        Self::new()
    }
}

/// How to read a save or patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct LoadOptions {
    pub(crate) skip_unknown: bool,
    pub(crate) limits: Limits,
}

impl LoadOptions {
    /// Unknown types are errors, and the limits are the defaults.
    pub const fn new() -> Self {
        Self { skip_unknown: false, limits: Limits::new() }
    }

    /// Skips unknown types and sections, and names them in the report.
    pub const fn skip_unknown(self) -> Self {
        Self { skip_unknown: true, ..self }
    }

    /// Refuses data beyond these `limits`.
    pub const fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}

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
}

/// Adds `name` to a sorted list, once.
pub(crate) fn note(names: &mut Vec<String>, name: &str) {
    if let Err(at) = names.binary_search_by(|other| other.as_str().cmp(name)) {
        names.insert(at, name.into());
    }
}
