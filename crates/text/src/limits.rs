//! How much one level may hold.

/// The most levels within one component's value. With the next, it stays within serde_json's limit.
pub(crate) const MAX_VALUE_DEPTH: u32 = 64;
/// The most levels of `children` in one file.
pub(crate) const MAX_CHILD_DEPTH: u32 = 24;
/// The longest chain of files, each of which names the next.
pub(crate) const MAX_FILE_DEPTH: usize = 32;
/// The most components and fields that one entity is given in one place.
pub(crate) const MAX_SETTINGS: usize = 1024;
/// The most bytes in a label.
pub(crate) const LONGEST_LABEL: usize = 128;

/// The most that one level may hold, with all the files that it names.
///
/// Counts after prefabs expand are worked out before any does, so a refusal is quick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct TextLimits {
    pub(crate) bytes: u64,
    pub(crate) files: u32,
    pub(crate) entities: u32,
    pub(crate) values: u32,
}

impl TextLimits {
    /// 512 MiB, 4,096 files, 2 million entities and 50 million values.
    pub fn new() -> Self {
        Self { bytes: 512 << 20, files: 4096, entities: 2_000_000, values: 50_000_000 }
    }

    /// The size of all files together.
    pub fn bytes(self, bytes: u64) -> Self {
        Self { bytes, ..self }
    }

    /// The number of files.
    pub fn files(self, files: u32) -> Self {
        Self { files, ..self }
    }

    /// The number of entities, after prefabs expand.
    pub fn entities(self, entities: u32) -> Self {
        Self { entities, ..self }
    }

    /// The number of values in all files together, after prefabs expand. Each number, list, struct
    /// and so on is one, as is every 32 bytes of text. One takes about 60 bytes of memory.
    pub fn values(self, values: u32) -> Self {
        Self { values, ..self }
    }
}

impl Default for TextLimits {
    fn default() -> Self {
        Self::new()
    }
}

/// How much a file holds, as the limits count it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Size {
    pub(crate) entities: u64,
    pub(crate) values: u64,
}

impl Size {
    /// What an entity or a link counts as, since either takes as much memory as a few values.
    pub(crate) const RECORD: u64 = 3;

    pub(crate) fn of_text(text: &str) -> u64 {
        text.len() as u64 / 32
    }

    /// Says which limit is passed, if one is.
    #[inline]
    pub(crate) fn check(self, limits: &TextLimits) -> Result<(), String> {
        let (most, what) = if self.entities > limits.entities.into() {
            (limits.entities, "entities")
        } else if self.values > limits.values.into() {
            (limits.values, "values")
        } else {
            return Ok(());
        };
        Err(format!(
            "the level has more than {most} {what}; raise `TextLimits::{what}` to allow it"
        ))
    }
}
