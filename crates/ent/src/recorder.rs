//! Records watched edits in the journal, and keeps old values until they can be dropped.

use alloc::vec::Vec;
use core::iter::once;

use shoal_bulk::Pick;
use shoal_chunk::{Chunk, Page};
use shoal_colstore::{Column, OldValues};
use shoal_comp::{BundleId, Registry};
use shoal_ids::{ComponentId, Entity};

use crate::journal::Entry;
use crate::{EditKind, Journal};

#[derive(Debug, Default)]
pub(crate) struct Recorder {
    /// A bit per [`EditKind`] for each component. Empty while nothing is watched.
    watched: Vec<u8>,
    pub(crate) journal: Journal,
    /// Old values that are not watched. They are dropped at the end of every edit.
    pub(crate) to_drop: OldValues,
}

impl Recorder {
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
    pub(crate) fn watches_bundle(&self, registry: &Registry, bundle: BundleId) -> bool {
        self.watches_any()
            && registry
                .bundle(bundle)
                .parts
                .iter()
                .any(|part| self.watches_component(part.component))
    }

    #[inline(always)]
    pub(crate) fn watches_component(&self, component: ComponentId) -> bool {
        self.watched.get(component.index()).is_some_and(|&kinds| kinds != 0)
    }

    #[inline(always)]
    pub(crate) fn watches(&self, component: ComponentId, kind: EditKind) -> bool {
        self.watched.get(component.index()).is_some_and(|kinds| kinds >> kind as u8 & 1 == 1)
    }

    /// Records edits that leave no value behind, if they are watched.
    #[inline(always)]
    pub(crate) fn note(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        component: ComponentId,
        entities: impl IntoIterator<Item = Entity>,
    ) {
        if self.watches(component, kind) {
            entities
                .into_iter()
                .for_each(|entity| self.record(registry, kind, component, entity, None));
        }
    }

    /// Takes over values that are about to be overwritten or forgotten, each with its entity.
    ///
    /// # Safety
    /// Each pointer is to a value of the column's component, which the caller gives up. A clone
    /// of the iterator gives the same items, and neither unwinds.
    #[inline(always)]
    pub(crate) unsafe fn discard(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        column: &Column,
        values: impl Iterator<Item = (Entity, *const u8)> + Clone,
    ) {
        if column.needs_drop() || self.watches(column.component(), kind) {
            // SAFETY: the caller makes the same promise.
            unsafe { self.set_aside(registry, kind, column, values) };
        }
    }

    /// [`discard`](Self::discard) for one removed value.
    ///
    /// # Safety
    /// `value` points to a value of the column's component, which the caller gives up.
    #[inline(always)]
    pub(crate) unsafe fn discard_removed(
        &mut self,
        registry: &Registry,
        column: &Column,
        entity: Entity,
        value: *const u8,
    ) {
        // SAFETY: the caller makes the same promise.
        unsafe { self.discard(registry, EditKind::Removed, column, once((entity, value))) }
    }

    /// [`discard`](Self::discard) for the picked rows of one of the chunk's pages, which are removed.
    ///
    /// # Safety
    /// The page is the column's, and the caller gives up the picked values.
    pub(crate) unsafe fn discard_pick(
        &mut self,
        registry: &Registry,
        column: &Column,
        (chunk, page): (&Chunk, &Page),
        pick: &Pick,
    ) {
        let values =
            pick.mask().iter().map(|row| (chunk.entities()[row], page.row(row).cast_const()));
        // SAFETY: the rows are picked, so they are in use and the caller gives up their values.
        unsafe { self.discard(registry, EditKind::Removed, column, values) };
    }

    pub(crate) fn shrink(&mut self) {
        self.to_drop = OldValues::default();
        if self.journal.is_empty() {
            self.journal = Journal::default();
        }
    }

    /// # Safety
    /// As for [`Self::discard`].
    #[inline(never)]
    unsafe fn set_aside(
        &mut self,
        registry: &Registry,
        kind: EditKind,
        column: &Column,
        values: impl Iterator<Item = (Entity, *const u8)> + Clone,
    ) {
        if !self.watches(column.component(), kind) {
            let count = values.clone().count();
            // SAFETY: there are `count` values, which the caller gives up.
            unsafe { self.to_drop.take(column, count, values.map(|(_, value)| value)) };
            return;
        }
        for (entity, value) in values {
            // SAFETY: there is one value, which the caller gives up.
            let run = unsafe { self.journal.values.take(column, 1, once(value)) };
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
