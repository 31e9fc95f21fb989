//! Where a row is stored.

use crate::ChunkId;

const ROW_BITS: u32 = 12;

/// The most rows that a chunk holds, in every archetype.
pub const CHUNK_ROWS: usize = 1 << ROW_BITS;

/// A chunk and a row within it, packed into four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location(u32);

impl Location {
    /// How many chunks can be told apart. The id after the last is kept for [`Self::NOWHERE`].
    #[doc(hidden)]
    pub const MAX_CHUNKS: usize = (1 << (32 - ROW_BITS)) - 1;

    /// The location of no row.
    #[doc(hidden)]
    pub const NOWHERE: Self = Self(u32::MAX);

    /// Row `row` of `chunk`.
    #[inline]
    pub const fn new(chunk: ChunkId, row: usize) -> Self {
        debug_assert!(chunk.index() < Self::MAX_CHUNKS && row < CHUNK_ROWS);
        Self((chunk.index() as u32) << ROW_BITS | row as u32)
    }

    /// The chunk.
    #[inline]
    pub const fn chunk(self) -> ChunkId {
        ChunkId::new(self.0 >> ROW_BITS)
    }

    /// The row within the chunk.
    #[inline]
    pub const fn row(self) -> usize {
        self.0 as usize % CHUNK_ROWS
    }
}
