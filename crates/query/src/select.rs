//! Turning a query's matches into the selection of a bulk edit.

use alloc::vec::Vec;

use shoal_chunk::RowMask;
use shoal_comp::Bundle;
use shoal_ent::{Selection, Store};
use shoal_ids::Entity;

use crate::data::{ChunkData, QueryData, ReadOnlyQueryData};
use crate::filter::{ChunkFilter, QueryFilter};
use crate::query::{Query, Terms};
use crate::term::{ChunkTerm, Term, View, lookup};
use crate::walk::is_sparse_chunk;

/// Rows that were picked in a chunk loop, for a later bulk edit. Keep it to reuse its memory.
///
/// It holds their handles too, and falls back on those after a structural change.
#[derive(Clone, Debug, Default)]
pub struct PickedRows {
    selection: Selection,
    entities: Vec<Entity>,
}

impl PickedRows {
    /// No rows.
    pub fn new() -> Self {
        Self::default()
    }

    /// The picked entities, in visiting order.
    pub fn entities(&self) -> &[Entity] {
        &self.entities
    }

    /// Makes `selection` those of the picked entities that are still alive.
    pub fn select_into(&self, store: &Store, selection: &mut Selection) {
        if self.selection.is_current(store) {
            store.start_selection(selection);
            store.select_all_of(&self.selection, selection);
        } else {
            store.select_entities(&self.entities, selection);
        }
    }
}

impl<D: QueryData, F: QueryFilter> Query<'_, '_, D, F> {
    /// Walks the chunks, letting `pick` insert rows into a mask for each, and leaves them in `picked`.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [a, _, c] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<&mut Hp>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// let mut picked = PickedRows::new();
    /// query.pick_rows(&mut picked, |hp, rows| {
    ///     (0..hp.len()).filter(|&row| hp[row].0 != 2).for_each(|row| _ = rows.insert(row));
    /// });
    /// assert_eq!(picked.entities(), [a, c]);
    /// ```
    pub fn pick_rows<'q>(
        &'q mut self,
        picked: &mut PickedRows,
        mut pick: impl FnMut(D::Slices<'q>, &mut RowMask),
    ) where
        D: ChunkData,
        F: ChunkFilter,
    {
        let query = self.reborrow();
        let store = query.view.store;
        store.start_selection(&mut picked.selection);
        picked.entities.clear();
        for (id, chunk) in query.chunks() {
            if let Some((columns, _)) = <Terms<D, F>>::enter(query.ids, query.view, chunk) {
                let mut rows = RowMask::EMPTY;
                // SAFETY: each chunk comes up once, and the reborrow yields nothing else.
                pick(D::slices(unsafe { D::Term::slices(columns, query.view, chunk) }), &mut rows);
                store.select_rows(id, &rows, &mut picked.selection);
                picked.entities.extend(rows.iter().map_while(|row| chunk.entities().get(row)));
            }
        }
    }

    /// Makes `selection` the query's matches.
    pub fn select_into(&self, selection: &mut Selection) {
        let (store, view) = (self.view.store, self.view);
        store.start_selection(selection);
        for (id, chunk) in self.chunks() {
            if is_sparse_chunk::<Terms<D, F>>(chunk) {
                // Owners that follow each other are mostly in one chunk, which is entered once.
                let mut entered = None;
                store.select_where(chunk.entities(), selection, |entity, at| {
                    if entered.is_none_or(|(id, _)| id != at.chunk()) {
                        let chunk = &store.rows().arena()[at.chunk()];
                        entered = Some((at.chunk(), <Terms<D, F>>::enter(self.ids, view, chunk)));
                    }
                    let columns = entered.and_then(|(_, columns)| columns);
                    // An owner of the driving set needs no test for being in that set.
                    columns.is_some_and(|columns| {
                        <Terms<D, F>>::ROW_TESTS == 1
                            || <Terms<D, F>>::accepts(columns, view, entity, at.row())
                    })
                });
            } else if let Some(columns) = <Terms<D, F>>::enter(self.ids, view, chunk) {
                let mut rows = RowMask::range(0..chunk.len());
                if <Terms<D, F>>::BY_ROW {
                    rows.retain(|row| {
                        <Terms<D, F>>::accepts(columns, view, chunk.entities()[row], row)
                    });
                }
                store.select_rows(id, &rows, selection);
            }
        }
    }
}

/// Keeps the selected entities that have `D`, and for which `keep`, if given, holds.
#[track_caller]
pub fn narrow<D: ReadOnlyQueryData>(
    store: &Store,
    selection: &mut Selection,
    mut keep: Option<impl FnMut(D::Item<'_>) -> bool>,
) {
    let (ids, view) = (lookup::<D::Term>(store), View::of(store));
    selection.narrow(store, &mut |chunk, rows| match D::Term::enter(ids, view, chunk) {
        None => *rows = RowMask::EMPTY,
        Some(_) if keep.is_none() && !D::Term::BY_ROW => {}
        Some(columns) => rows.retain(|row| {
            let entity = chunk.entities()[row];
            D::Term::accepts(columns, view, entity, row)
                // SAFETY: the row is in use and accepted, and the term only reads.
                && keep.as_mut().is_none_or(|keep| keep(D::item(unsafe { D::Term::fetch(columns, view, entity, row) })))
        }),
    });
}

/// Gives each selected entity that has `D` a bundle made from its item, and counts them.
#[track_caller]
pub fn insert_with<D: ReadOnlyQueryData, B: Bundle>(
    store: &mut Store,
    selection: &mut Selection,
    mut make: impl FnMut(D::Item<'_>) -> B,
) -> usize {
    narrow::<D>(store, selection, None::<fn(D::Item<'_>) -> bool>);
    let ids = lookup::<D::Term>(store);
    store.insert_selected_with(selection, |store, chunk, rows, filler| {
        let (view, chunk) = (View::of(store), &store.rows().arena()[chunk]);
        let Some(columns) = D::Term::enter(ids, view, chunk) else { return };
        let value = |row| {
            // SAFETY: the row is in use, `narrow` kept only accepted ones, and the term only reads.
            make(D::item(unsafe { D::Term::fetch(columns, view, chunk.entities()[row], row) }))
        };
        if rows.count() == chunk.len() {
            filler.fill(&mut (0..chunk.len()).map(value));
        } else {
            filler.fill(&mut rows.iter().map(value));
        }
    })
}

/// Sorts the selected entities that have `D` by a key made from their items, and counts them.
#[track_caller]
pub fn sort_by_key<D: ReadOnlyQueryData, K: Ord>(
    store: &mut Store,
    selection: &mut Selection,
    mut key: impl FnMut(D::Item<'_>) -> K,
) -> usize {
    narrow::<D>(store, selection, None::<fn(D::Item<'_>) -> bool>);
    let ids = lookup::<D::Term>(store);
    store.sort_selected(selection, |store, chunk, rows, keys| {
        let view = View::of(store);
        let Some(columns) = D::Term::enter(ids, view, chunk) else { return };
        keys.extend(rows.iter().map(|row| {
            // SAFETY: the row is in use, `narrow` kept only accepted ones, and the term only reads.
            key(D::item(unsafe { D::Term::fetch(columns, view, chunk.entities()[row], row) }))
        }));
    })
}
