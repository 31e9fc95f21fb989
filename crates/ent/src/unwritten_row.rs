//! The fast path for plain, unwatched components: as their own types, straight into the row.

use core::num::NonZeroU32;
use core::ptr::NonNull;

use shoal_arch::{Catalog, Placement};
use shoal_chunk::Page;
use shoal_comp::__private::Parts;
use shoal_comp::BundleId;
use shoal_ids::{Entity, Location};

use crate::Store;

/// The unwritten columns of a row that has just followed a simple transition.
#[must_use]
pub(crate) struct UnwrittenRow {
    pages: NonNull<Page>,
    placements: *const Placement,
    row: usize,
}

impl UnwrittenRow {
    /// # Safety
    /// `P` is what the transition's added bundle was registered from, and the store is as it was
    /// when it gave the row.
    #[inline(always)]
    pub(crate) unsafe fn fill<P: Parts>(self, parts: P) {
        let mut placement = self.placements;
        // SAFETY: a simple transition places each part, in order, in a page of the row's chunk.
        unsafe {
            let columns = P::columns(&mut || {
                let page = (*placement).page.map_or(0, NonZeroU32::get);
                placement = placement.add(1);
                self.pages.add(page as usize).as_ref().data()
            });
            parts.write(columns, self.row);
        }
    }
}

impl Store {
    /// # Safety
    /// The bundle is plain and is not watched. The caller fills the row at once.
    #[inline]
    pub(crate) unsafe fn spawn_unwritten(&mut self, bundle: BundleId) -> (Entity, UnwrittenRow) {
        let now = self.begin_change();
        let edge =
            self.rows.catalog_mut().edge(&self.registry, Catalog::ROOT, BundleId::EMPTY, bundle);
        let transition = self.rows.catalog().transition(edge);
        debug_assert!(transition.is_simple());
        let (table, placements) = (transition.target(), transition.placements().as_ptr());
        let entity = self.ids.get_mut().allocate();
        self.len += 1;
        // SAFETY: a fresh handle's slot has no row, and the caller writes the new one.
        let at = unsafe { self.rows.push_row(table, entity, now) };
        (entity, self.unwritten_row(at, placements))
    }

    /// Moves the row to where it has `bundle`, unless that overwrites or the bundle is watched.
    ///
    /// # Safety
    /// `at` is the address of `entity`. The caller fills the row at once.
    pub(crate) unsafe fn move_unwritten(
        &mut self,
        entity: Entity,
        at: Location,
        bundle: BundleId,
    ) -> Option<UnwrittenRow> {
        let table = self.rows.arena()[at.chunk()].table();
        let edge = self.rows.catalog_mut().edge(&self.registry, table, BundleId::EMPTY, bundle);
        let transition = self.rows.catalog().transition(edge);
        if !transition.is_simple() || self.recorder.watches_bundle(&self.registry, bundle) {
            return None;
        }
        let (placements, now) = (transition.placements().as_ptr(), self.begin_change());
        // SAFETY: the edge starts at the entity's table, and the caller writes what it adds.
        let at = unsafe { self.rows.move_row(entity, at, edge, now) };
        Some(self.unwritten_row(at, placements))
    }

    #[inline(always)]
    fn unwritten_row(&self, at: Location, placements: *const Placement) -> UnwrittenRow {
        let pages = NonNull::from(self.rows.arena()[at.chunk()].pages()).cast();
        UnwrittenRow { pages, placements, row: at.row() }
    }
}
