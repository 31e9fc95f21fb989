//! Up to 4,096 rows, as one page per column.

use alloc::vec::Vec;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use shoal_ids::{CHUNK_ROWS, ComponentId, Entity, TableId, Tick};

use crate::directory::Directory;
use crate::{Page, PageKind, PagePool};

/// Rows that share their columns. The first page holds the rows' entities.
///
/// ```
/// # use shoal_chunk::{Chunk, PagePool};
/// let mut pool = PagePool::new();
/// let mut chunk = Chunk::new(&mut pool);
/// chunk.resize(64, &mut pool);
/// assert_eq!((chunk.len(), chunk.capacity()), (0, 64));
/// chunk.release(&mut pool);
/// assert_eq!(pool.bytes(), 64 * 8);
/// ```
#[derive(Debug)]
#[repr(C, align(32))]
pub struct Chunk {
    /// Never empty, and each has room for `capacity` rows.
    pages: Vec<Page>,
    directory: Directory,
    len: u32,
    capacity: u32,
    table: TableId,
    /// When rows were last added or removed. This one tick counts as a write to every page.
    moved: Tick,
    /// Rows have moved since the pages' identities were last cleared, so those mean nothing.
    identities_stale: AtomicBool,
}

impl Chunk {
    /// A chunk with no columns and no room.
    pub fn new(pool: &mut PagePool) -> Self {
        Self {
            pages: alloc::vec![pool.take(PageKind::IDS, 0)],
            directory: Directory::default(),
            len: 0,
            capacity: 0,
            table: TableId::new(u32::MAX),
            moved: Tick::ZERO,
            identities_stale: AtomicBool::new(false),
        }
    }

    /// The rows in use.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether no rows are in use.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// How many rows fit before the pages must grow.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity as usize
    }

    /// The table that the chunk belongs to.
    #[inline(always)]
    pub fn table(&self) -> TableId {
        self.table
    }

    /// Records the table that the chunk belongs to.
    #[doc(hidden)]
    pub fn set_table(&mut self, table: TableId) {
        self.table = table;
    }

    /// The entity of each row.
    #[inline(always)]
    pub fn entities(&self) -> &[Entity] {
        // SAFETY: the first page holds ids, and `set_len` and `edit_pages` demand `len` of them.
        unsafe { core::slice::from_raw_parts(self.entities_ptr(), self.len()) }
    }

    /// The start of the ids page.
    #[doc(hidden)]
    #[inline(always)]
    pub fn entities_ptr(&self) -> *mut Entity {
        // SAFETY: `pages` is never empty.
        unsafe { self.pages.get_unchecked(0) }.data().cast()
    }

    /// All pages, the ids first.
    #[inline(always)]
    pub fn pages(&self) -> &[Page] {
        &self.pages
    }

    /// The page of `component`.
    #[inline(always)]
    pub fn page(&self, component: ComponentId) -> Option<&Page> {
        // SAFETY: the directory is built from `pages`, and hints at the first page by default.
        let hinted = unsafe { &*self.pages.as_ptr().byte_add(self.directory.hint(component)) };
        if hinted.kind().component() == component {
            Some(hinted)
        } else if self.directory.is_shared(component) {
            // In line, since a call would keep a caller's loop from holding anything in registers.
            core::hint::cold_path();
            self.pages.iter().skip(1).find(|page| page.kind().component() == component)
        } else {
            None
        }
    }

    /// When rows last came or went.
    #[inline(always)]
    pub fn moved(&self) -> Tick {
        self.moved
    }

    /// Sets the rows in use, and notes that rows came or went at `now`.
    ///
    /// # Safety
    /// `len` is within the capacity, and the first `len` ids are written.
    #[inline(always)]
    pub unsafe fn set_len(&mut self, len: usize, now: Tick) {
        debug_assert!(len <= self.capacity());
        self.len = len as u32;
        self.moved = now;
        *self.identities_stale.get_mut() = true;
    }

    /// Clears the pages' identities if rows have moved since the last call.
    ///
    /// Call this before reading or setting a page's identity.
    #[doc(hidden)]
    pub fn clear_stale_identities(&self) {
        // The flag is cleared last, so no other thread sees a clear flag beside a stale identity.
        if self.identities_stale.load(Acquire) {
            self.pages.iter().for_each(|page| page.identity.store(0, Relaxed));
            self.identities_stale.store(false, Release);
        }
    }

    /// Gives every page room for `capacity` rows.
    ///
    /// # Panics
    /// If that is fewer than the rows in use, or more than 4,096.
    pub fn resize(&mut self, capacity: usize, pool: &mut PagePool) {
        assert!((self.len()..=CHUNK_ROWS).contains(&capacity));
        // Lowered first and raised last, so that it holds even if a page cannot be made.
        self.capacity = self.capacity.min(capacity as u32);
        for page in self.pages.iter_mut().filter(|page| page.capacity() != capacity) {
            pool.resize(page, capacity, self.len as usize);
        }
        self.capacity = capacity as u32;
    }

    /// Lets `edit` attach, detach and reorder pages, with no row moved.
    ///
    /// # Safety
    /// `edit` does not unwind. It leaves an ids page first, which holds the ids of the rows in
    /// use, and no page too small for those rows.
    #[doc(hidden)]
    pub unsafe fn edit_pages(&mut self, edit: impl FnOnce(&mut Vec<Page>)) {
        edit(&mut self.pages);
        self.capacity = self.pages.iter().map(|page| page.capacity).min().unwrap_or(0);
        debug_assert!(self.pages[0].kind() == PageKind::IDS && self.capacity >= self.len);
        self.directory = Directory::new(self.pages[1..].iter().map(|page| page.kind().component()));
    }

    /// Forgets the rows, and gives every page's memory to `pool`.
    pub fn release(&mut self, pool: &mut PagePool) {
        self.len = 0;
        self.capacity = 0;
        self.directory = Directory::default();
        self.pages.drain(1..).for_each(|page| pool.give(page));
        let ids = core::mem::replace(&mut self.pages[0], pool.take(PageKind::IDS, 0));
        pool.give(ids);
    }
}

#[cfg(test)]
mod tests {
    use core::alloc::Layout;

    use super::*;

    #[test]
    fn every_page_is_found_whatever_ids_collide() {
        let mut pool = PagePool::new();
        let mut chunk = Chunk::new(&mut pool);
        let ids = || (0..300).map(|n| ComponentId::new(n * 2));
        let kinds = ids().map(|id| PageKind::new(id, Layout::new::<u8>(), false));
        // SAFETY: the ids page stays first, and there are no rows.
        unsafe { chunk.edit_pages(|pages| pages.extend(kinds.map(|kind| pool.take(kind, 4)))) };
        assert!(ids().all(|id| chunk.page(id).unwrap().kind().component() == id));
        assert!([1, 33, 600, u32::MAX].iter().all(|&n| chunk.page(ComponentId::new(n)).is_none()));
    }
}
