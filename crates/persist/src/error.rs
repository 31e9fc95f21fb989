//! What can go wrong with a save or a patch.

use std::{fmt, io};

/// Why a save, load, import, checksum or patch failed. The world is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The reader, the writer or the file system failed.
    #[error("the save could not be read or written: {0}")]
    Io(#[from] io::Error),

    /// The bytes are of another kind of file.
    #[error("the data is not a Shoal {expected}")]
    #[non_exhaustive]
    Foreign {
        /// `"save"` or `"patch"`.
        expected: &'static str,
    },

    /// A later release wrote the data.
    #[error(
        "the data has format {found}, which is newer than this build reads; update the program"
    )]
    #[non_exhaustive]
    NewerFormat {
        /// The format's number.
        found: u16,
    },

    /// The data is compressed, and this build has no zstd.
    #[error("the data is compressed; turn on the `zstd` feature")]
    Compressed,

    /// The data stops before its end.
    #[error("the data is cut short")]
    Truncated,

    /// The data fails its checksum, or contradicts itself.
    #[error("the data is damaged: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// What is wrong with it.
        reason: String,
    },

    /// The data is larger than the [`Limits`](crate::Limits) allow.
    #[error(
        "the data exceeds the limit of {allowed} {limit}; if it is trusted, raise `Limits::{limit}`"
    )]
    #[non_exhaustive]
    TooLarge {
        /// `"bytes"` or `"entities"`.
        limit: &'static str,
        /// The limit's value.
        allowed: u64,
    },

    /// The data holds a type or section that this world does not know.
    #[error(
        "the data holds `{name}`, which is unknown here; register it, or use `LoadOptions::skip_unknown`; an app knows its plugins' types and states once it has built"
    )]
    #[non_exhaustive]
    UnknownType {
        /// Its save name.
        name: String,
    },

    /// Two types claim one save name.
    #[error(
        "`{first}` and `{second}` are both saved as `{name}`; give one another name with `save = \"..\"`"
    )]
    #[non_exhaustive]
    NameClash {
        /// The save name.
        name: String,
        /// One Rust type.
        first: String,
        /// The other.
        second: String,
    },

    /// A value is of a later version than its type.
    #[error(
        "`{name}` was saved at version {found}, which is newer than this program's {current}; update the program"
    )]
    #[non_exhaustive]
    NewerVersion {
        /// The save name.
        name: String,
        /// The version in the data.
        found: u32,
        /// The type's version.
        current: u32,
    },

    /// A step is missing between the saved version and the type's.
    #[error("`{name}` has no migration from version {from} to {}; add one with `migrate`", from + 1)]
    #[non_exhaustive]
    NoMigration {
        /// The save name.
        name: String,
        /// The version that the missing step starts from.
        from: u32,
    },

    /// A migration gives another type than the next one takes.
    #[error("the migration of `{name}` from version {from} gives `{gives}`, but version {} is `{needed}`", from + 1)]
    #[non_exhaustive]
    BrokenChain {
        /// The save name.
        name: String,
        /// The version that the step starts from.
        from: u32,
        /// The type that it gives.
        gives: String,
        /// The type that it should give.
        needed: String,
    },

    /// A value would not read back as it was written.
    #[error("`{name}` cannot be saved: {reason}")]
    #[non_exhaustive]
    Unwritable {
        /// The save name.
        name: String,
        /// Why not.
        reason: String,
    },

    /// Intact bytes do not decode as their type.
    #[error(
        "`{name}` cannot be read: {reason}; if the type has changed, raise its `version` and add a migration"
    )]
    #[non_exhaustive]
    Unreadable {
        /// The save name.
        name: String,
        /// Why not.
        reason: String,
    },

    /// The save holds a selection of entities, so it cannot replace a whole world.
    #[error("the save holds only a selection of entities; use `import` instead of `load`")]
    Partial,

    /// The patch starts from another state than the replica's.
    #[error(
        "the patch starts from state {expected:016x}, but this world is in state {found:016x}; {}",
        wrong_base_remedy(unordered)
    )]
    #[non_exhaustive]
    WrongBase {
        /// A hash of the values and the id pool that the patch starts from.
        expected: u64,
        /// The replica's.
        found: u64,
        /// The save name of a type whose equal values can hash differently, if the replica has one.
        unordered: Option<String>,
    },

    /// A strict fingerprint or comparison met a stored type that does not opt in to saves.
    #[error(
        "`{name}` is not saved, so it cannot be compared; mark it `save` (for a state or event within it, mark that), or `transient` if the simulation never reads it"
    )]
    #[non_exhaustive]
    NotSaved {
        /// The type's name.
        name: String,
    },

    /// A strict fingerprint or comparison met two component types with one Rust name.
    #[error(
        "two component types are both named `{name}`, so visiting order may depend on which is used first; rename one"
    )]
    #[non_exhaustive]
    SameTypeName {
        /// Their name.
        name: String,
    },

    /// The world could not be copied for a background save.
    #[error("{reason}")]
    #[non_exhaustive]
    NoSnapshot {
        /// What stands in the way.
        reason: String,
    },
}

fn wrong_base_remedy(unordered: &Option<String>) -> String {
    let Some(name) = unordered else { return "send a save instead".into() };
    format!(
        "`{name}` holds a hash set whose order depends on its history, so equal values can hash \
         differently: use a `BTreeSet`, or the default hasher. Otherwise, send a save instead"
    )
}

impl SaveError {
    /// Says that data contradicts itself.
    #[cold]
    #[doc(hidden)]
    pub fn damaged(reason: impl fmt::Display) -> Self {
        Self::Damaged { reason: reason.to_string() }
    }

    /// Says that the type or section `name` refuses to be saved.
    #[cold]
    #[doc(hidden)]
    pub fn unwritable(name: &str, reason: impl fmt::Display) -> Self {
        Self::Unwritable { name: name.into(), reason: reason.to_string() }
    }

    #[doc(hidden)]
    pub fn no_snapshot(reason: impl fmt::Display) -> Self {
        Self::NoSnapshot { reason: reason.to_string() }
    }
}

/// Why one value failed. Unlike postcard's error, this keeps a custom message, and is one word wide.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub(crate) struct ValueError(Box<Cause>);

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}")]
    Text(String),
    #[error("it takes more than {0} bytes")]
    Memory(u64),
}

impl ValueError {
    #[cold]
    pub(crate) fn new(reason: impl fmt::Display) -> Self {
        Self(Box::new(Cause::Text(reason.to_string())))
    }

    #[cold]
    pub(crate) fn memory(allowed: u64) -> Self {
        Self(Box::new(Cause::Memory(allowed)))
    }

    #[cold]
    pub(crate) fn too_deep() -> Self {
        Self::new("it nests deeper than `Limits::depth` allows")
    }

    pub(crate) fn is_over_limit(&self) -> bool {
        matches!(*self.0, Cause::Memory(_))
    }

    /// Says where in a value it failed.
    #[cold]
    pub(crate) fn with_context(self, context: impl fmt::Display) -> Self {
        if self.is_over_limit() { self } else { Self::new(format_args!("{context}: {self}")) }
    }

    pub(crate) fn writing(self, name: &str) -> SaveError {
        SaveError::unwritable(name, self)
    }

    pub(crate) fn reading(self, name: &str) -> SaveError {
        match *self.0 {
            Cause::Text(reason) => SaveError::Unreadable { name: name.into(), reason },
            Cause::Memory(allowed) => SaveError::TooLarge { limit: "bytes", allowed },
        }
    }
}

impl From<postcard::Error> for ValueError {
    #[cold]
    fn from(error: postcard::Error) -> Self {
        match error {
            postcard::Error::DeserializeUnexpectedEnd => Self::new("its bytes end too soon"),
            postcard::Error::SerializeSeqLengthUnknown => {
                Self::new("it has a sequence or map of unknown length, as `flatten` makes")
            }
            other => Self::new(other),
        }
    }
}

impl serde::ser::Error for ValueError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for ValueError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}
