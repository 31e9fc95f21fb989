//! Where a component's values live, as types and as a value.

/// Where a component's values live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StorageKind {
    /// In a column of the entity's archetype: the fastest to iterate.
    Table,
    /// In a set of its own: adding or removing it moves nothing else.
    Sparse,
    /// Sparse, and left alone by snapshots and saves.
    Transient,
}

impl StorageKind {
    /// Whether the component is part of an archetype's identity.
    #[inline]
    pub const fn is_table(self) -> bool {
        matches!(self, Self::Table)
    }
}

/// A [`StorageKind`] known at compile time. Sealed.
pub trait Storage: sealed::Sealed + 'static {
    /// The kind, as a value.
    const KIND: StorageKind;
}

/// See [`StorageKind::Table`].
#[derive(Debug)]
pub enum Table {}

/// See [`StorageKind::Sparse`].
#[derive(Debug)]
pub enum Sparse {}

/// See [`StorageKind::Transient`].
#[derive(Debug)]
pub enum Transient {}

macro_rules! storage {
    ($($kind:ident)*) => {$(
        impl sealed::Sealed for $kind {}
        impl Storage for $kind {
            const KIND: StorageKind = StorageKind::$kind;
        }
    )*};
}
storage!(Table Sparse Transient);

mod sealed {
    pub trait Sealed {}
}
