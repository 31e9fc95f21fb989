//! Where values go when they leave storage: to the journal if watched, else to be dropped.

use alloc::vec::Vec;

use shoal_bulk::Pick;
use shoal_chunk::{Chunk, Page};
use shoal_colstore::{Column, Stash};
use shoal_comp::Registry;
use shoal_ids::{ComponentId, Entity};

use crate::journal::Entry;
use crate::{EditKind, Journal};

#[derive(Debug, Default)]
pub(crate) struct Outbox {
    /// A bit per [`EditKind`] for each component. Empty while nothing is watched.
    watched: Vec<u8>,
    pub(crate) journal: Journal,
    /// Emptied at the end of every edit.
    pub(crate) trash: Stash,
}

impl Outbox {
    pub(crate) fn watch(&mut self, component: ComponentId, kind: EditKind) {
        if self.watched.len() <= component.index() {
            self.watched.resize(component.index() + 1, 0);
        }
        self.watched[component.index()] |= 1 << kind as u8;
    }

    #[inline(always)]
    pub(crate) fn watches_any(&self) -> bool {
        !self.watched.is_empty()
    }

    #[inline(always)]
    pub(crate) fn watches_component(&self, component: ComponentId) -> bool {
        self.watched.get(component.index()).is_some_and(|&kinds| kinds != 0)
    }

    #[inline(always)]
    pub(crate) fn watches(&self, component: ComponentId, kind: EditKind) -> bool {
        self.watched.get(component.index()).is_some_and(|kinds| kinds >> kind as u8 & 1 == 1)
    }

    /// Records an edit that leaves no value behind, if it is watched.
    #[inline(always)]
    pub(crate) fn note(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        component: ComponentId,
        entity: Entity,
    ) {
        if self.watches(component, kind) {
            self.record(registry, kind, component, entity, None);
        }
    }

    /// Takes over a value that is about to be overwritten or forgotten.
    ///
    /// # Safety
    /// `value` points to a value of the column's component, which the caller gives up.
    #[inline(always)]
    pub(crate) unsafe fn discard(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        column: &Column,
        entity: Entity,
        value: *const u8,
    ) {
        if column.needs_drop() || self.watches(column.component(), kind) {
            // SAFETY: the caller makes the same promise.
            unsafe { self.keep(registry, kind, column, entity, value) };
        }
    }

    /// [`discard`](Self::discard) for each picked row of one of the chunk's pages.
    ///
    /// # Safety
    /// The page is the column's, and the caller gives up the picked values.
    pub(crate) unsafe fn discard_pick(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        column: &Column,
        (chunk, page): (&Chunk, &Page),
        pick: &Pick,
    ) {
        if self.watches(column.component(), kind) {
            for row in pick.mask().iter() {
                // SAFETY: the row is picked, so the caller gives up its value.
                unsafe { self.keep(registry, kind, column, chunk.entities()[row], page.row(row)) };
            }
        } else if column.needs_drop() {
            let values = pick.mask().iter().map(|row| page.row(row).cast_const());
            // SAFETY: a pick counts the rows of its mask, whose values the caller gives up.
            unsafe { self.trash.take(column, pick.count(), values) };
        }
    }

    pub(crate) fn shrink(&mut self) {
        self.trash = Stash::default();
        if self.journal.is_empty() {
            self.journal = Journal::default();
        }
    }

    /// # Safety
    /// As for [`Self::discard`].
    #[inline(never)]
    unsafe fn keep(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        column: &Column,
        entity: Entity,
        value: *const u8,
    ) {
        let watched = self.watches(column.component(), kind);
        let stash = if watched { &mut self.journal.values } else { &mut self.trash };
        // SAFETY: there is one value, which the caller gives up.
        let run = unsafe { stash.take(column, 1, core::iter::once(value)) };
        if watched {
            self.record(registry, kind, column.component(), entity, Some(run));
        }
    }

    fn record(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        component: ComponentId,
        entity: Entity,
        old: Option<usize>,
    ) {
        let type_id = registry.descriptor(component).type_id();
        self.journal.entries.push(Entry { kind, entity, component, type_id, old });
    }
}
