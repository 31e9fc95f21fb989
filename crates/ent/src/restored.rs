//! What restores have changed, for readers whose cursors do not go back.
//!
//! A restore puts back the rows' old stamps, which the simulation needs. To a renderer those rows
//! have just changed, so the restore also marks them here, where only such readers look.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hashbrown::HashMap;
use shoal_chunk::Chunk;
use shoal_ids::{ChunkId, ComponentId, Entity, Tick};

use crate::snapshot::TableComparison;
use crate::{ColumnView, Delta, RowDelta, Store};

/// The marks that restores have left. They cost nothing until a component is watched.
#[derive(Debug, Default)]
pub(crate) struct RestoreMarks {
    /// A bit for each watched component, by the low bits of its id. A shared bit only wastes work.
    watched: AtomicU64,
    /// When a restore last marked anything.
    latest: Tick,
    /// By component and entity slot: when a restore last added the value, and last changed it. A
    /// slot's next occupant has later stamps of its own, so a despawn clears no mark.
    rows: Vec<Vec<(Tick, Tick)>>,
    /// When a restore last replaced a page, by its component and its first entity. If that entity
    /// has left the first row since, the chunk's rows have moved, which counts as a change too.
    pages: HashMap<(ComponentId, Entity), Tick>,
    /// The values of watched components that the last restore took away.
    removed: Vec<(ComponentId, Entity)>,
    /// How many times the contents were replaced by unrelated ones.
    loads: u64,
}

impl RestoreMarks {
    fn is_watched(&self, component: ComponentId) -> bool {
        self.watched.load(Relaxed) & bit(component) != 0
    }

    pub(crate) fn note_removed(&mut self, component: ComponentId, entity: Entity) {
        if self.is_watched(component) {
            self.removed.push((component, entity));
        }
    }

    /// Hears of a load, after which readers start over.
    pub(crate) fn note_load(&mut self) {
        *self = Self {
            watched: self.watched.load(Relaxed).into(),
            loads: self.loads + 1,
            ..Self::default()
        };
    }

    /// Marks what differs in the snapshot. Equal stamps mean one and the same write, unless a load lies
    /// between the two states.
    fn mark(&mut self, store: &Store, comparison: &TableComparison<'_>, same_clock: bool) {
        let TableComparison { snapshot: target, untouched, .. } = comparison;
        let ([before, after], now) = (store.view_differing(comparison), store.tick());
        let old_pages = core::mem::take(&mut self.pages);
        for chunk in after.iter().flat_map(|table| &table.chunks) {
            let keys = chunk.columns.iter().map(|column| (column.component(), chunk.entities[0]));
            self.pages.extend(keys.filter_map(|key| Some((key, *old_pages.get(&key)?))));
        }
        self.pages.extend(old_pages.into_iter().filter(|&((component, first), _)| {
            store.chunk_led_by(first, component).is_some_and(|id| untouched[id.index()])
        }));
        let delta = Delta::new([&before, &[]], [&after, &[]]);
        let watched =
            |column: &ColumnView<'_>| Some(column.component()).filter(|&id| self.is_watched(id));
        for (component, pages) in delta.columns(watched) {
            self.latest = now;
            self.pages
                .extend(pages.after.iter().map(|(entities, _)| ((component, entities[0]), now)));
            if target.registry().get(component).is_none_or(|descriptor| descriptor.is_tracked()) {
                self.rows.resize_with(self.rows.len().max(component.index() + 1), Vec::new);
                pages.for_each_row(|row| self.mark_row(component, row, same_clock, now));
            }
        }
    }

    #[inline]
    fn mark_row(&mut self, component: ComponentId, row: RowDelta<'_>, same_clock: bool, now: Tick) {
        let [before, after] =
            [row.before, row.after].map(|side| side.and_then(|(column, row)| column.stamps(row)));
        if same_clock && before == after {
            return;
        }
        let is_same_value =
            same_clock && before.zip(after).is_some_and(|(old, new)| old.0 == new.0);
        if before.is_some() && !is_same_value {
            self.removed.push((component, row.entity));
        }
        if after.is_some() {
            let (marks, slot) = (&mut self.rows[component.index()], row.entity.index() as usize);
            marks.resize(marks.len().max(slot + 1), (Tick::ZERO, Tick::ZERO));
            marks[slot] = (if is_same_value { marks[slot].0 } else { now }, now);
        }
    }
}

fn bit(component: ComponentId) -> u64 {
    1 << (component.index() % 64)
}

impl Store {
    /// From now on, has restores mark the values of `component` that they change.
    #[doc(hidden)]
    pub fn watch_restores(&self, component: ComponentId) {
        if !self.restore_marks.is_watched(component) {
            self.restore_marks.watched.fetch_or(bit(component), Relaxed);
        }
    }

    /// How many times the contents were loaded. A reader that does not rewind starts over then.
    #[doc(hidden)]
    #[inline]
    pub fn loads(&self) -> u64 {
        self.restore_marks.loads
    }

    /// When a restore last changed any watched value.
    #[doc(hidden)]
    #[inline]
    pub fn last_restored(&self) -> Tick {
        self.restore_marks.latest
    }

    /// When a restore last added the entity's tracked `component`, and when one last changed it.
    #[doc(hidden)]
    pub fn row_restored(&self, component: ComponentId, entity: Entity) -> (Tick, Tick) {
        let marks = self.restore_marks.rows.get(component.index());
        marks.and_then(|marks| marks.get(entity.index() as usize)).copied().unwrap_or_default()
    }

    /// When a restore last replaced the chunk's page of `component`, unless rows have moved since.
    #[doc(hidden)]
    pub fn page_restored(&self, component: ComponentId, chunk: &Chunk) -> Tick {
        let first = chunk.entities().first();
        first
            .and_then(|&first| self.restore_marks.pages.get(&(component, first)))
            .copied()
            .unwrap_or_default()
    }

    /// The watched, tracked values that the last restore took away. One that it replaced by a value
    /// of another insert is listed too, and is also marked as added.
    #[doc(hidden)]
    pub fn removed_by_restore(&self) -> &[(ComponentId, Entity)] {
        &self.restore_marks.removed
    }

    /// The chunk that has the entity's `component` in its first row.
    fn chunk_led_by(&self, first: Entity, component: ComponentId) -> Option<ChunkId> {
        let id = match self.sparse.get(component) {
            Some(set) => set.locate(first)?.chunk(),
            None => self.rows.book().get(first)?.chunk(),
        };
        let chunk = &self.rows.arena()[id];
        (chunk.entities()[0] == first && chunk.page(component).is_some()).then_some(id)
    }

    /// Forgets the marks that no reader can ask for: those of pages that are gone, and of the slots
    /// after the last live one. A restore that brings any of them back marks it anew.
    pub(crate) fn shrink_restore_marks(&mut self) {
        let mut marks = core::mem::take(&mut self.restore_marks);
        for rows in &mut marks.rows {
            rows.truncate(self.rows.book().slots());
            rows.shrink_to_fit();
        }
        marks.pages.retain(|&(component, first), _| self.chunk_led_by(first, component).is_some());
        marks.pages.shrink_to_fit();
        marks.removed = Vec::new();
        self.restore_marks = marks;
    }

    /// Marks what a restore to the compared snapshot is about to change.
    pub(crate) fn mark_restore(&mut self, comparison: &TableComparison<'_>, same_clock: bool) {
        let mut marks = core::mem::take(&mut self.restore_marks);
        marks.removed.clear();
        if *marks.watched.get_mut() != 0 {
            marks.mark(self, comparison, same_clock);
        }
        self.restore_marks = marks;
    }
}
