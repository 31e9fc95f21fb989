//! The terms that compare write ticks with a reader's cursor.

use core::marker::PhantomData;

use shoal_chunk::{Chunk, Page};
use shoal_comp::storage::Storage;
use shoal_comp::{Component, ComponentKey};
use shoal_ids::{ComponentId, Entity};

use super::component::{Values, no_slices, requires_component};
use super::sealed::Sealed;
use super::{ChunkTerm, FilterTerm, Lends, ReadOnlyTerm, Term, View};
use crate::driver::Driver;
use crate::signature::{Requirement, Signature};

/// `ChunkChanged<T>`.
pub struct PageWritten<T>(PhantomData<T>);

/// `Added<T>` if `ADDED`, else `Changed<T>`.
pub struct RowStamped<T, const ADDED: bool>(PhantomData<T>);

impl<T> Sealed for PageWritten<T> {}
impl<T> Lends<'_, '_> for PageWritten<T> {}
impl<T: Component> ReadOnlyTerm for PageWritten<T> {}
impl<T: Component> FilterTerm for PageWritten<T> {}
no_slices!(PageWritten);

impl<T: Component> Term for PageWritten<T> {
    type Item<'a> = ();
    type ReadOnly = Self;
    const READS_CHANGES: bool = true;
    requires_component!(watched_pages);

    #[inline(always)]
    fn enter<'w>(id: ComponentId, view: View<'w>, chunk: &'w Chunk) -> Option<Values<'w, T>> {
        let values = Values::new(id, view, chunk)?;
        values.page().is_none_or(|page| is_written(chunk, page, view)).then_some(values)
    }

    #[inline(always)]
    fn accepts(values: Values<'_, T>, view: View<'_>, entity: Entity, _: usize) -> bool {
        values.set().is_none_or(|set| {
            let chunk = set.locate(entity).map(|at| &view.store.rows().arena()[at.chunk()]);
            chunk.is_some_and(|chunk| is_written(chunk, &chunk.pages()[1], view))
        })
    }

    #[inline(always)]
    unsafe fn fetch<'a>(_: Values<'a, T>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {}
}

/// A row that arrives may bring a changed value, so arrivals count as writes.
#[inline(always)]
fn is_written(chunk: &Chunk, page: &Page, view: View<'_>) -> bool {
    page.written().max(chunk.moved()) > view.since
        || (view.after_restore
            && view.store.page_restored(page.kind().component(), chunk) > view.since)
}

impl<T, const ADDED: bool> Sealed for RowStamped<T, ADDED> {}
impl<T, const ADDED: bool> Lends<'_, '_> for RowStamped<T, ADDED> {}
impl<T: Component, const ADDED: bool> ReadOnlyTerm for RowStamped<T, ADDED> {}
impl<T: Component, const ADDED: bool> FilterTerm for RowStamped<T, ADDED> {}

impl<T: Component, const ADDED: bool> Term for RowStamped<T, ADDED> {
    type Item<'a> = ();
    type ReadOnly = Self;
    const READS_CHANGES: bool = true;
    requires_component!(watched_rows, by_row: true);

    #[inline(always)]
    fn enter<'w>(id: ComponentId, view: View<'w>, chunk: &'w Chunk) -> Option<Values<'w, T>> {
        let values = Values::new(id, view, chunk)?;
        // A row that a restore changed keeps its old stamps, and may have moved here since.
        let has_news = |page: &Page| {
            page.written() > view.since || (view.after_restore && is_written(chunk, page, view))
        };
        values.page().is_none_or(has_news).then_some(values)
    }

    #[inline(always)]
    fn groups(values: Values<'_, T>, view: View<'_>) -> u64 {
        let stamps = values.page().and_then(Page::stamps).filter(|_| !view.after_restore);
        stamps.map_or(u64::MAX, |stamps| stamps.groups_changed_since(view.since))
    }

    #[inline(always)]
    fn candidates(values: Values<'_, T>, view: View<'_>, group: usize) -> u64 {
        // An addition is also a change, so this serves both.
        values
            .page()
            .and_then(Page::stamps)
            .filter(|_| !view.after_restore)
            .map_or(u64::MAX, |stamps| stamps.changed_since(group, view.since))
    }

    #[inline(always)]
    fn accepts(values: Values<'_, T>, view: View<'_>, entity: Entity, row: usize) -> bool {
        let Some((page, row)) = values.find(view, entity, row) else { return false };
        // This comes before the stamps are read, so that the compiler can leave the loading of
        // `entity`, which is a cache miss, to this rare branch.
        if view.after_restore {
            core::hint::cold_path();
            let (added, changed) = view.store.row_restored(page.kind().component(), entity);
            if view.since < if ADDED { added } else { changed } {
                return true;
            }
        }
        let stamp =
            page.stamps().map(|stamps| if ADDED { stamps.added(row) } else { stamps.changed(row) });
        stamp.is_some_and(|stamp| stamp > view.since)
    }

    #[inline(always)]
    unsafe fn fetch<'a>(_: Values<'a, T>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {}
}
