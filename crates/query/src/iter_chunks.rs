//! The iterator over a query's chunks.

use core::fmt;
use core::iter::FusedIterator;

use crate::data::{ChunkData, QueryData};
use crate::filter::{ChunkFilter, QueryFilter};
use crate::query::{Ids, Query, Terms};
use crate::term::{ChunkTerm, Lends, Term, View};
use crate::walk::Chunks;

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// Iterates over chunks as slices, reading.
    ///
    /// A chunk has up to 4,096 rows.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [a, b, c] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<(Entity, &Hp)>::new(&mut world);
    /// let query = state.query(&world);
    ///
    /// let (entities, hp) = query.iter_chunks().next().unwrap();
    /// assert_eq!(entities, [a, b, c]);
    /// assert_eq!(hp, [Hp(1), Hp(2), Hp(3)]);
    /// ```
    #[inline]
    pub fn iter_chunks<'q, 'a>(&'q self) -> ChunkIter<'a, 's, D::ReadOnly, F>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
        D::ReadOnly: ChunkData,
        F: ChunkFilter,
    {
        ChunkIter::new(self.as_readonly())
    }

    /// Iterates over chunks as slices. Every row of a tracked `&mut` counts as changed.
    #[inline]
    pub fn iter_chunks_mut(&mut self) -> ChunkIter<'_, 's, D, F>
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        ChunkIter::new(self.reborrow())
    }
}

/// Yields a query's slices for each matching chunk.
#[must_use = "iterators do nothing unless consumed"]
pub struct ChunkIter<'w, 's, D: QueryData, F: QueryFilter = ()> {
    view: View<'w>,
    ids: Ids<D, F>,
    chunks: Chunks<'w, 's>,
}

impl<'w, 's, D: QueryData, F: QueryFilter> ChunkIter<'w, 's, D, F> {
    #[inline(always)]
    fn new(query: Query<'w, 's, D, F>) -> Self {
        Self { view: query.view, ids: query.ids, chunks: query.chunks() }
    }
}

impl<'w, D: ChunkData, F: ChunkFilter> Iterator for ChunkIter<'w, '_, D, F> {
    type Item = D::Slices<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (_, chunk) = self.chunks.next()?;
            if let Some((columns, _)) = <Terms<D, F>>::enter(self.ids, self.view, chunk) {
                // SAFETY: each chunk comes up once, and the query holds the access.
                return Some(D::slices(unsafe { D::Term::slices(columns, self.view, chunk) }));
            }
        }
    }
}

impl<D: ChunkData, F: ChunkFilter> FusedIterator for ChunkIter<'_, '_, D, F> {}

impl<D: QueryData, F: QueryFilter> fmt::Debug for ChunkIter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChunkIter").finish_non_exhaustive()
    }
}
