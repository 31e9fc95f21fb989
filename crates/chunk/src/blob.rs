//! A growable buffer for values of mixed types.

use core::alloc::Layout;

use crate::block::{Block, abort_out_of_memory};
use crate::page::TOO_LARGE;

/// Room for values of any size and alignment, found again by offset.
///
/// Growth moves the bytes, so offsets last and pointers do not. It never runs a destructor.
#[derive(Debug)]
pub struct Blob {
    block: Block,
    len: usize,
}

impl Blob {
    /// An empty buffer, which allocates nothing.
    pub fn new() -> Self {
        Self { block: Block::new(Layout::new::<[u64; 0]>()), len: 0 }
    }

    /// Sets aside unwritten room for `layout`, and gives its offset.
    #[inline]
    pub fn allocate(&mut self, layout: Layout) -> usize {
        // Neither sum overflows: all three terms come from valid layouts.
        let offset = (self.len + layout.align() - 1) & !(layout.align() - 1);
        let end = offset + layout.size();
        if end > self.block.layout().size() || layout.align() > self.block.layout().align() {
            self.grow(end, layout.align());
        }
        self.len = end;
        offset
    }

    /// Moves `value` in, and gives its offset.
    #[inline]
    pub fn push<T>(&mut self, value: T) -> usize {
        let offset = self.allocate(Layout::new::<T>());
        // SAFETY: `allocate` made aligned room for a `T` there.
        unsafe { self.at(offset).cast::<T>().write(value) };
        offset
    }

    /// The address of `offset`, until the buffer next grows.
    #[inline]
    pub fn at(&self, offset: usize) -> *mut u8 {
        debug_assert!(offset <= self.block.layout().size());
        self.block.data().wrapping_add(offset)
    }

    /// The bytes in use, padding included.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no bytes are in use.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets the values, and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[cold]
    fn grow(&mut self, needed: usize, align: usize) {
        let old = self.block.layout();
        let size =
            if needed > old.size() { needed.max(old.size() * 2).max(64) } else { old.size() };
        let layout = Layout::from_size_align(size, align.max(old.align()));
        let block = Block::new(layout.unwrap_or_else(|_| abort_out_of_memory(TOO_LARGE)));
        // SAFETY: the blocks are distinct, and both are at least `len` bytes long.
        unsafe { block.data().copy_from_nonoverlapping(self.block.data(), self.len) };
        self.block = block;
    }
}

impl Default for Blob {
    fn default() -> Self {
        Self::new()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_keep_their_bytes_and_alignment_through_growth() {
        #[repr(align(4096))]
        struct Wide(#[expect(dead_code)] u8);
        let mut blob = Blob::new();
        let small = blob.push(7u8);
        let wide = blob.push(Wide(9));
        blob.push([0u8; 20_000]);
        assert_eq!(blob.at(wide).addr() % 4096, 0);
        // SAFETY: both offsets hold a written byte.
        assert_eq!(unsafe { (*blob.at(small), *blob.at(wide)) }, (7, 9));
    }
}
