//! Random access: from an entity, through its address, to a term's item.

use shoal_chunk::prefetch;
use shoal_ent::Store;
use shoal_ids::{Entity, Location};

use crate::data::{QueryData, ReadOnlyQueryData};
use crate::term::{Term, View, lookup, refuse_aliasing};

/// The item of `entity`, if it is alive and matches.
///
/// # Safety
/// As for [`Term::fetch`], but for the row, which is checked here.
#[inline(always)]
pub(crate) unsafe fn seek<'w, T: Term>(
    ids: T::Ids,
    view: View<'w>,
    entity: Entity,
) -> Option<T::Item<'w>> {
    let (at, chunk) = view.locate(entity)?;
    // SAFETY: the columns are those of the entity's chunk, and the caller guarantees the access.
    unsafe { fetch_if_accepted::<T>(T::enter(ids, view, chunk)?, view, entity, at) }
}

/// Prefetches the entity's address, which is the first of a [`seek`]'s two cache misses.
#[inline(always)]
pub(crate) fn prefetch_address<T: Term>(ids: T::Ids, view: View<'_>, entity: Entity) {
    prefetch(view.store.rows().book().entry(entity));
    T::prefetch_index(ids, view, entity);
}

/// Prefetches the entity's values, which are the second cache miss.
#[inline(always)]
pub(crate) fn prefetch_item<T: Term>(ids: T::Ids, view: View<'_>, entity: Entity) {
    if let Some((at, chunk)) = view.locate(entity)
        && let Some(columns) = T::enter(ids, view, chunk)
    {
        T::prefetch(columns, at.row()..at.row() + 1);
    }
}

/// # Safety
/// As for [`seek`]; and `at` is the entity's address, in the chunk of `columns`.
#[inline(always)]
unsafe fn fetch_if_accepted<'w, T: Term>(
    columns: T::Columns<'w>,
    view: View<'w>,
    entity: Entity,
    at: Location,
) -> Option<T::Item<'w>> {
    if !T::accepts(columns, view, entity, at.row()) {
        return None;
    }
    T::touch(columns, view);
    // SAFETY: the row is the entity's and is accepted, and the caller guarantees the access.
    Some(unsafe { T::fetch(columns, view, entity, at.row()) })
}

/// One entity's item, to read, with no query state.
#[inline]
pub fn fetch<D: ReadOnlyQueryData>(store: &Store, entity: Entity) -> Option<D::Item<'_>> {
    // SAFETY: the ids are this store's, and the term only reads.
    unsafe { seek::<D::Term>(lookup::<D::Term>(store), View::of(store), entity) }.map(D::item)
}

/// One entity's item, with no query state.
#[inline]
#[track_caller]
pub fn fetch_mut<D: QueryData>(store: &mut Store, entity: Entity) -> Option<D::Item<'_>> {
    refuse_aliasing::<D::Term>();
    // SAFETY: the ids are this store's, the term does not alias, and the borrow is exclusive.
    unsafe { seek::<D::Term>(lookup::<D::Term>(store), View::of(store), entity) }.map(D::item)
}
