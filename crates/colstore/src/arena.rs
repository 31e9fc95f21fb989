//! The owner of all chunks.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

use shoal_chunk::{Chunk, PagePool, abort_out_of_memory};
use shoal_ids::{ChunkId, Location};

/// Chunks by id, and the pool that their pages come from.
#[derive(Debug, Default)]
pub struct Arena {
    chunks: Vec<Chunk>,
    free: Vec<ChunkId>,
    pool: PagePool,
}

impl Arena {
    /// An arena with no chunks.
    pub fn new() -> Self {
        Self::default()
    }

    /// A chunk with no columns and no room.
    ///
    /// If about a million are in use, this aborts, as running out of memory does.
    #[doc(hidden)]
    pub fn allocate(&mut self) -> ChunkId {
        self.free.pop().unwrap_or_else(|| {
            if self.chunks.len() == Location::MAX_CHUNKS {
                abort_out_of_memory(
                    "all 1,048,575 chunks are in use; call `shrink`, or use fewer archetypes",
                );
            }
            push_with_slow_growth(&mut self.chunks, Chunk::new(&mut self.pool));
            ChunkId::new(self.chunks.len() as u32 - 1)
        })
    }

    /// Takes a chunk back. Any values still in it are forgotten.
    #[doc(hidden)]
    pub fn release(&mut self, id: ChunkId) {
        self.chunks[id.index()].release(&mut self.pool);
        self.free.push(id);
    }

    /// Returns the pool's pages, and the released chunks that follow the last one in use.
    #[doc(hidden)]
    pub fn shrink(&mut self) {
        // The lowest ids are then reused first, which leaves the most for a later call.
        self.free.sort_unstable_by_key(|id| core::cmp::Reverse(id.index()));
        let from_end = self.free.iter().zip((0..self.chunks.len()).rev());
        let trailing = from_end.take_while(|(id, index)| id.index() == *index).count();
        self.free.drain(..trailing);
        self.free.shrink_to_fit();
        self.chunks.truncate(self.chunks.len() - trailing);
        self.chunks.shrink_to_fit();
        self.pool.clear();
    }

    /// Every chunk ever allocated, by id. Released ones are empty.
    #[inline(always)]
    pub fn chunks(&self) -> &[Chunk] {
        &self.chunks
    }

    #[inline(always)]
    pub(crate) fn chunks_mut(&mut self) -> &mut [Chunk] {
        &mut self.chunks
    }

    /// The pool of pages.
    #[inline]
    pub fn pool(&self) -> &PagePool {
        &self.pool
    }

    /// The pool of pages.
    #[doc(hidden)]
    #[inline]
    pub fn pool_mut(&mut self) -> &mut PagePool {
        &mut self.pool
    }

    /// A chunk, and the pool to change its pages with.
    #[doc(hidden)]
    #[inline]
    pub fn with_pool(&mut self, id: ChunkId) -> (&mut Chunk, &mut PagePool) {
        (&mut self.chunks[id.index()], &mut self.pool)
    }
}

/// Pushes, growing by a quarter rather than doubling: for lists with an entry per archetype.
pub fn push_with_slow_growth<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 4 + 4);
    }
    list.push(item);
}

impl Index<ChunkId> for Arena {
    type Output = Chunk;

    #[inline(always)]
    fn index(&self, id: ChunkId) -> &Chunk {
        &self.chunks[id.index()]
    }
}

impl IndexMut<ChunkId> for Arena {
    #[inline(always)]
    fn index_mut(&mut self, id: ChunkId) -> &mut Chunk {
        &mut self.chunks[id.index()]
    }
}
