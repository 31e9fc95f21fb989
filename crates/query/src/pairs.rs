//! Visiting each pair of a query's matches.

use alloc::vec::Vec;

use shoal_ids::Entity;

use crate::data::QueryData;
use crate::filter::QueryFilter;
use crate::query::{Columns, Query, Terms};
use crate::term::{Term, View};

/// A match, with all that fetching it again needs.
struct Match<'w, D: QueryData, F: QueryFilter> {
    columns: Columns<'w, D, F>,
    entity: Entity,
    row: usize,
}

impl<'w, D: QueryData, F: QueryFilter> Match<'w, D, F> {
    /// # Safety
    /// The match is of a query with this view, which yields the entity nowhere else during `'a`.
    #[inline(always)]
    unsafe fn item<'a>(&'a self, view: View<'a>) -> D::Item<'a> {
        // SAFETY: columns are made of pointers and shared borrows, so their lifetime can be
        // shortened. The row is the entity's and is accepted, and the caller guarantees the access.
        D::item(unsafe {
            let columns = *(&raw const self.columns).cast::<Columns<'a, D, F>>();
            D::Term::fetch(columns.0, view, self.entity, self.row)
        })
    }
}

impl<D: QueryData, F: QueryFilter> Query<'_, '_, D, F> {
    /// Calls `visit` once for each pair of distinct matches, the earlier in visiting order first.
    ///
    /// It allocates a list of the matches, and makes `n(n - 1) / 2` calls.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_macros::Component, shoal_query::*};
    /// #[derive(Component)]
    /// struct Handshakes(u32);
    ///
    /// let mut world = World::new();
    /// (0..4).for_each(|_| _ = world.spawn(Handshakes(0)));
    /// let mut state = QueryState::<&mut Handshakes>::new(&mut world);
    /// let mut guests = state.query_mut(&mut world);
    /// guests.for_each_pair(|a, b| {
    ///     a.0 += 1;
    ///     b.0 += 1;
    /// });
    /// assert!(guests.iter().all(|guest| guest.0 == 3));
    /// ```
    pub fn for_each_pair(&mut self, mut visit: impl for<'a> FnMut(D::Item<'a>, D::Item<'a>)) {
        let (ids, view) = (self.ids, self.view);
        let find = |&entity: &Entity| {
            let (at, chunk) = view.locate(entity)?;
            let (columns, row) = (<Terms<D, F>>::enter(ids, view, chunk)?, at.row());
            <Terms<D, F>>::accepts(columns, view, entity, row).then_some(Match::<D, F> {
                columns,
                entity,
                row,
            })
        };
        let candidates = self.chunks().flat_map(|(_, chunk)| chunk.entities());
        let matches: Vec<_> = candidates.filter_map(find).collect();
        if matches.len() > 1 {
            matches.iter().for_each(|found| <Terms<D, F>>::touch(found.columns, view));
        }
        for (index, first) in matches.iter().enumerate() {
            for second in &matches[index + 1..] {
                // SAFETY: the entities differ, the query is borrowed, and no item outlives the call.
                unsafe { visit(first.item(view), second.item(view)) };
            }
        }
    }
}
