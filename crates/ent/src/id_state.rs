//! The store's id pool, and the handles that are given out before their entities exist.

use alloc::vec::Vec;
use core::cell::UnsafeCell;

use shoal_arch::Catalog;
use shoal_chunk::new_identity;
use shoal_ids::{CHUNK_ROWS, Entity, IdPool};

use crate::Store;
use crate::id_copy::IdCopy;
use crate::timeline::Timelines;

/// The id pool, with an identity for each full page of its free list.
///
/// The list is a stack, so a page can only change after the list has become shorter than the
/// page's end. Snapshots and hashes use the identities to skip the pages that they have seen.
#[derive(Debug, Default)]
pub(crate) struct IdState {
    pool: IdPool,
    identities: Vec<u64>,
    /// Issued, but with no row yet.
    pub(crate) reserved: Vec<Entity>,
    pub(crate) timelines: Timelines,
}

impl IdState {
    pub(crate) fn new(pool: IdPool, reserved: Vec<Entity>) -> Self {
        let mut ids = Self { pool, reserved, ..Self::default() };
        ids.identify_pages();
        ids
    }

    pub(crate) fn pool(&self) -> &IdPool {
        &self.pool
    }

    /// The identity of each full page of the free list.
    pub(crate) fn identities(&self) -> &[u64] {
        &self.identities
    }

    #[inline(always)]
    pub(crate) fn allocate(&mut self) -> Entity {
        let entity = self.pool.allocate();
        self.timelines.note_issued(&[entity]);
        self.identify_pages();
        entity
    }

    pub(crate) fn allocate_many(&mut self, out: &mut [Entity]) {
        self.pool.allocate_many(out);
        self.timelines.note_issued(out);
        self.identify_pages();
    }

    #[inline(always)]
    pub(crate) fn release(&mut self, entity: Entity) {
        self.pool.release(entity);
        self.identify_pages();
    }

    pub(crate) fn release_many(&mut self, entities: &[Entity]) {
        self.pool.release_many(entities);
        self.identify_pages();
    }

    /// Returns spare memory. Every live entity's index is below `live_slots`.
    pub(crate) fn shrink(&mut self, live_slots: usize) {
        let reserved = self.reserved.iter().map(|entity| entity.index() as usize + 1);
        self.timelines.shrink(reserved.fold(live_slots, usize::max));
        self.reserved.shrink_to_fit();
        self.pool.shrink();
        self.identities.shrink_to_fit();
    }

    /// Becomes what `copy` was taken of, writing only the pages that differ.
    pub(crate) fn restore(&mut self, copy: &IdCopy) {
        let kept = copy.pages_shared_with(&self.identities);
        let pages = copy.full_pages[kept..].iter();
        let handles = pages.clone().map(|page| &*page.handles).chain([&*copy.last_page]);
        self.pool.rewind(copy.slots, kept * CHUNK_ROWS, handles);
        self.identities.truncate(kept);
        self.identities.extend(pages.map(|page| page.identity));
        self.reserved.clone_from(&copy.reserved);
    }

    #[inline(always)]
    fn identify_pages(&mut self) {
        #[cold]
        fn resize(identities: &mut Vec<u64>, pages: usize) {
            identities.resize_with(pages, new_identity);
        }

        let pages = self.pool.free_list().len() / CHUNK_ROWS;
        if pages != self.identities.len() {
            resize(&mut self.identities, pages);
        }
    }
}

/// The id pool, which one system at a time may allocate from while others read the store.
#[derive(Debug, Default)]
pub(crate) struct Ids(UnsafeCell<IdState>);

// SAFETY: the only write through `&Ids` is `reserve_entity_shared`, whose caller rules out races.
unsafe impl Sync for Ids {}

impl core::panic::RefUnwindSafe for Ids {}

impl Ids {
    pub(crate) fn get(&self) -> &IdState {
        // SAFETY: the caller of `reserve_entity_shared` promises that no such borrow overlaps it.
        unsafe { &*self.0.get() }
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self) -> &mut IdState {
        self.0.get_mut()
    }
}

impl Store {
    /// Issues a handle, which is dead until [`spawn_reserved`](Self::spawn_reserved).
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let entity = store.reserve_entity();
    /// assert!(!store.contains(entity));
    /// store.spawn_reserved();
    /// assert!(store.contains(entity));
    /// ```
    pub fn reserve_entity(&mut self) -> Entity {
        // SAFETY: the store is borrowed exclusively.
        unsafe { self.reserve_entity_shared() }
    }

    /// [`reserve_entity`](Self::reserve_entity), while others read the store's rows.
    ///
    /// # Safety
    /// Nothing else uses the id pool meanwhile: no other call of this, no snapshot, and nothing
    /// borrowed from [`id_pool`](Self::id_pool) or [`reserved`](Self::reserved).
    #[inline]
    #[doc(hidden)]
    pub unsafe fn reserve_entity_shared(&self) -> Entity {
        // SAFETY: the caller vouches for sole access.
        let ids = unsafe { &mut *self.ids.0.get() };
        let entity = ids.allocate();
        ids.reserved.push(entity);
        entity
    }

    /// Spawns an entity with no components for every reserved handle.
    #[inline]
    pub fn spawn_reserved(&mut self) {
        if self.ids.get_mut().reserved.is_empty() {
            return;
        }
        let now = self.begin_change();
        for entity in self.ids.get_mut().reserved.drain(..) {
            // SAFETY: a reserved slot has no row, and the root table has no columns to write.
            unsafe { self.rows.push_row(Catalog::ROOT, entity, now) };
            self.len += 1;
        }
    }

    /// The pool that handles come from.
    pub fn id_pool(&self) -> &IdPool {
        &self.ids.get().pool
    }

    /// The handles that are reserved but not yet alive.
    pub fn reserved(&self) -> &[Entity] {
        &self.ids.get().reserved
    }
}
