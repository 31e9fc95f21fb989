//! The clock of change detection.

/// A moment in a store's history of writes. With 64 bits it never wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Tick(u64);

impl Tick {
    /// Earlier than every write: a reader that starts here sees everything as changed.
    pub const ZERO: Self = Self(0);

    /// Wraps a count.
    #[inline]
    pub const fn new(count: u64) -> Self {
        Self(count)
    }

    /// The count.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0
    }
}
