//! The rules of an insert, which the single, batch, bulk and by-id routes all follow.
//!
//! | Case | The old value | The row's stamps | The journal, if watched |
//! |---|---|---|---|
//! | [`Insert::Add`] | There is none | Added and changed now | `Added` |
//! | [`Insert::Overwrite`] | Is set aside | Changed now | `Replaced`, with the old value |
//! | [`Insert::Exchange`] | Is set aside | Added and changed now | `Removed`, with the old value; `Added` |
//!
//! Old values are dropped once the whole edit is complete, or when the journal has reported them.

use core::iter::once;

use shoal_chunk::{Page, copy_value};
use shoal_colstore::Column;
use shoal_comp::Registry;
use shoal_ids::{ComponentId, Entity, Tick};

use crate::recorder::Recorder;
use crate::{EditKind, Store};

/// How an insert of one component relates to what the entity had.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Insert {
    /// The entity lacked the component.
    Add,
    /// The entity had the component.
    Overwrite,
    /// The entity had the component, and the same edit removes it first.
    Exchange,
}

/// The page that an insert writes to.
#[derive(Clone, Copy)]
pub(crate) struct Destination<'a> {
    pub(crate) column: &'a Column,
    pub(crate) page: &'a Page,
    /// The bytes in one value. Callers that know the type pass a constant, which copies faster.
    pub(crate) size: usize,
}

impl Recorder {
    /// Moves values into rows of one page. `rows` gives each entity, its row and its new value.
    ///
    /// # Safety
    /// The page and size are the column's. The rows are distinct and within the page, and hold
    /// values unless `case` is `Add`; in that case the chunk has just been marked as moved. Each
    /// pointer is to a value of the component, which the caller gives up.
    #[inline(always)]
    pub(crate) unsafe fn insert(
        &mut self,
        registry: &Registry,
        case: Insert,
        Destination { column, page, size }: Destination<'_>,
        rows: impl Iterator<Item = (Entity, usize, *const u8)> + Clone,
        now: Tick,
    ) {
        if case != Insert::Add {
            let kind =
                if case == Insert::Exchange { EditKind::Removed } else { EditKind::Replaced };
            let old = rows.clone().map(|(entity, row, _)| (entity, page.row(row).cast_const()));
            // SAFETY: the rows hold values of the column, which are overwritten next.
            unsafe { self.discard(registry, kind, column, old) };
        }
        for (_, row, value) in rows.clone() {
            // SAFETY: the row is within the page and owns no value, and `value` is given up.
            unsafe { copy_value(value, page.data().add(row * size), size) };
            match case {
                Insert::Add => page.set_stamps(row, now, now),
                Insert::Overwrite => page.mark_changed(row, now),
                Insert::Exchange => page.mark_added(row..row + 1, now),
            }
        }
        if case != Insert::Overwrite {
            self.note_added(registry, column.component(), rows.map(|(entity, ..)| entity));
        }
    }

    /// The journal's part of [`Insert::Add`]. A bulk move calls only this, since it writes and
    /// stamps new columns a page at a time.
    #[inline(always)]
    pub(crate) fn note_added(
        &mut self,
        registry: &Registry,
        component: ComponentId,
        entities: impl Iterator<Item = Entity>,
    ) {
        self.note(registry, EditKind::Added, component, entities);
    }
}

impl Store {
    /// Adds or overwrites one sparse component.
    ///
    /// # Safety
    /// `entity` is alive. `value` points to a value of the sparse `component`, of `size` bytes,
    /// which is given up.
    #[inline(always)]
    pub(crate) unsafe fn insert_sparse(
        &mut self,
        entity: Entity,
        component: ComponentId,
        value: *const u8,
        size: usize,
        now: Tick,
    ) {
        let (registry, set) = (
            &self.registry,
            self.sparse.open_for(&self.registry, component, self.rows.arena(), &[entity]),
        );
        debug_assert_eq!(size, set.column().kind().size());
        // SAFETY: the page is the set's. The row is in use, or has just been pushed.
        unsafe {
            if let Some((page, row)) = set.find(self.rows.arena(), entity) {
                let to = Destination { column: set.column(), page, size };
                self.recorder.insert(
                    registry,
                    Insert::Overwrite,
                    to,
                    once((entity, row, value)),
                    now,
                );
            } else {
                let (page, row) = set.push(self.rows.arena_mut(), entity, now);
                let to = Destination { column: set.column(), page, size };
                self.recorder.insert(registry, Insert::Add, to, once((entity, row, value)), now);
            }
        }
    }
}
