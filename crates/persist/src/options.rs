//! The caller's choices for a save or a load.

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

    /// Reads every value back as it is written. Otherwise that is done for the first of each chunk,
    /// and for each that shows something new of its shape.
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
    pub(crate) keep_unknown: bool,
    pub(crate) drop_unmatched_fields: bool,
    pub(crate) limits: Limits,
}

impl LoadOptions {
    /// Unknown types are errors, and the limits are the defaults.
    pub const fn new() -> Self {
        let limits = Limits::new();
        Self { skip_unknown: false, keep_unknown: false, drop_unmatched_fields: false, limits }
    }

    /// Skips unknown types and sections, and names them in the report.
    pub const fn skip_unknown(self) -> Self {
        Self { skip_unknown: true, ..self }
    }

    /// Keeps the values of unknown types as they are, and puts them in the next save. The report
    /// names them. They are not part of checksums or patches.
    ///
    /// A kept component stays with its entity, and its handles follow an import. What cannot be kept
    /// is still an error, or is [skipped](Self::skip_unknown) if that is set too: anything in a
    /// patch, and a component that has no shape (format 1) or an irregular one.
    pub const fn keep_unknown(self) -> Self {
        Self { keep_unknown: true, ..self }
    }

    /// Says that no field was renamed without an alias. A struct that has both lost and gained
    /// fields then loads, and the report names those that were dropped.
    pub const fn drop_unmatched_fields(self) -> Self {
        Self { drop_unmatched_fields: true, ..self }
    }

    /// Refuses data beyond these `limits`.
    pub const fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }
}
