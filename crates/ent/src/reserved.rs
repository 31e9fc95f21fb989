//! Handles that are given out before their entities exist.

use alloc::vec::Vec;
use core::cell::UnsafeCell;

use shoal_arch::Catalog;
use shoal_ids::{Entity, IdPool};

use crate::Store;

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct IdState {
    pub(crate) pool: IdPool,
    /// Issued, but with no row yet.
    pub(crate) reserved: Vec<Entity>,
}

/// The id pool, which one system at a time may draw on while others read the store.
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
        let entity = ids.pool.allocate();
        ids.reserved.push(entity);
        entity
    }

    /// Brings every reserved handle to life, with no components.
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
