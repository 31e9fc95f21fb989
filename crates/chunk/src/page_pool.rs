//! The reuse of freed pages.

use alloc::boxed::Box;
use alloc::vec::Vec;

use hashbrown::HashMap;
use shoal_ids::CHUNK_ROWS;

use crate::block::Block;
use crate::{Page, PageKind, Stamps};

/// Beyond this, freed pages go back to the allocator.
const MAX_POOLED_BYTES: usize = 64 << 20;

/// Makes pages, out of freed ones where it can. It keeps at most 64 MiB.
#[derive(Debug, Default)]
pub struct PagePool {
    /// By size and alignment.
    blocks: HashMap<(usize, usize), Vec<Block>>,
    /// By number of rows. The stamps stay boxed, since a page holds them in a box.
    #[allow(clippy::vec_box)]
    stamps: HashMap<usize, Vec<Box<Stamps>>>,
    bytes: usize,
}

impl PagePool {
    /// An empty pool.
    pub fn new() -> Self {
        Self::default()
    }

    /// An unwritten page with room for `capacity` rows.
    ///
    /// # Panics
    /// If `capacity` is above 4,096.
    pub fn take(&mut self, kind: PageKind, capacity: usize) -> Page {
        assert!(capacity <= CHUNK_ROWS, "a page holds at most {CHUNK_ROWS} rows, not {capacity}");
        let mut page = Page::new(kind, capacity, |layout| {
            let key = (layout.size(), layout.align());
            let pooled = (key.0 != 0).then(|| self.blocks.get_mut(&key)?.pop()).flatten();
            pooled.inspect(|_| self.bytes -= key.0).unwrap_or_else(|| Block::new(layout))
        });
        page.stamps = kind.is_stamped().then(|| self.take_stamps(capacity));
        page
    }

    /// Takes a page back. Any values still in it are forgotten.
    pub fn give(&mut self, mut page: Page) {
        let bytes = page.bytes();
        if bytes == 0 || self.bytes + bytes > MAX_POOLED_BYTES {
            return;
        }
        self.bytes += bytes;
        if let Some(stamps) = page.stamps.take() {
            self.stamps.entry(page.capacity as usize).or_default().push(stamps);
        }
        let block = page.take_block();
        let layout = block.layout();
        if layout.size() != 0 {
            self.blocks.entry((layout.size(), layout.align())).or_default().push(block);
        }
    }

    /// Gives `page` room for `capacity` rows, keeping its ticks, its identity and its first `len` rows.
    ///
    /// # Panics
    /// If `len` is above either capacity.
    pub fn resize(&mut self, page: &mut Page, capacity: usize, len: usize) {
        assert!(len <= capacity.min(page.capacity()));
        let mut resized = self.take(page.kind(), capacity);
        // SAFETY: the pages are distinct, of one kind, ours alone, and both have `len` rows.
        unsafe { resized.copy_run(0, page, 0..len) };
        resized.set_written(page.written());
        *resized.identity.get_mut() = page.identity();
        self.give(core::mem::replace(page, resized));
    }

    /// The bytes that wait for reuse.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Returns all of them to the allocator.
    pub fn clear(&mut self) {
        *self = Self::new();
    }

    fn take_stamps(&mut self, rows: usize) -> Box<Stamps> {
        let Some(mut stamps) = self.stamps.get_mut(&rows).and_then(Vec::pop) else {
            return Box::new(Stamps::new(rows));
        };
        self.bytes -= stamps.bytes();
        stamps.reset();
        stamps
    }
}

#[cfg(test)]
mod tests {
    use core::alloc::Layout;

    use shoal_ids::{ComponentId, Tick};

    use super::*;

    fn kind(size: usize, align: usize, stamped: bool) -> PageKind {
        PageKind::new(ComponentId::new(0), Layout::from_size_align(size, align).unwrap(), stamped)
    }

    #[test]
    fn the_pool_stops_at_its_cap() {
        let mut pool = PagePool::new();
        let pages: Vec<_> = (0..20).map(|_| pool.take(kind(1024, 4096, false), 1024)).collect();
        assert!(pages.iter().all(|page| page.data().addr() % 4096 == 0));
        pages.into_iter().for_each(|page| pool.give(page));
        assert_eq!(pool.bytes(), MAX_POOLED_BYTES);
    }

    #[test]
    fn resizing_keeps_stamps_and_identity() {
        let mut pool = PagePool::new();
        let mut page = pool.take(kind(4, 4, true), 4);
        page.mark_added(0..3, Tick::new(2));
        page.mark_changed(1, Tick::new(5));
        *page.identity.get_mut() = 9;
        pool.resize(&mut page, 128, 3);
        assert_eq!(page.stamps().unwrap().changed_since(0, Tick::new(2)), 0b10);
        assert_eq!((page.written(), page.identity()), (Tick::new(5), 9));
    }
}
