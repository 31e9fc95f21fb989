//! The query itself, and the views that it can be narrowed to.

use core::fmt;

use shoal_ids::TableId;

use crate::term::{Lends, Term, View, lookup};
use crate::walk::{Chunks, Lead};
use crate::{
    ChunkData, ChunkFilter, ChunkIter, Iter, QueryData, QueryFilter, ReadOnlyQueryData,
    SingleError, StructuralFilter,
};

pub(crate) type Whole<D, F> = (<D as QueryData>::Term, <F as QueryFilter>::Term);
pub(crate) type Ids<D, F> = <Whole<D, F> as Term>::Ids;

/// The entities that have `D` and pass `F`, borrowed from a world for `'w`.
///
/// Archetypes are visited in the order of their components' names, and rows in storage order. A
/// query that requires a sparse component follows its smallest such set instead.
///
/// One that only reads is `Copy`, and what it yields lives for `'w`. What one that writes yields
/// lives as long as the borrow of the query.
pub struct Query<'w, 's, D: QueryData, F: QueryFilter = ()> {
    pub(crate) view: View<'w>,
    pub(crate) ids: Ids<D, F>,
    pub(crate) tables: Tables<'s>,
}

/// At least the tables that match. Each chunk is tested again as it is entered.
#[derive(Clone, Copy)]
pub(crate) enum Tables<'s> {
    Kept(&'s [TableId]),
    /// Looked up only when a walk starts, since a seek needs no list.
    #[cfg(feature = "std")]
    Shared(&'s crate::QueryCache),
}

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// # Safety
    /// The ids and tables are the view's store's, and `D` does not alias. During `'w`, nothing else
    /// writes what the query reads, or uses what it writes.
    #[inline(always)]
    pub(crate) unsafe fn new(view: View<'w>, ids: Ids<D, F>, tables: Tables<'s>) -> Self {
        Self { view, ids, tables }
    }

    /// The same query, of only the entities that also pass `G`.
    #[inline]
    pub fn filter<G: StructuralFilter>(self) -> Query<'w, 's, D, (F, G)> {
        let ids = (self.ids.0, (self.ids.1, lookup::<G::Term>(self.view.store)));
        Query { view: self.view, ids, tables: self.tables }
    }

    /// The same query under another spelling of its terms.
    #[doc(hidden)]
    #[inline(always)]
    pub fn respell<E, G>(self) -> Query<'w, 's, E, G>
    where
        E: QueryData<Term = D::Term>,
        G: QueryFilter<Term = F::Term>,
    {
        Query { view: self.view, ids: self.ids, tables: self.tables }
    }

    /// The same query for a shorter time, to pass on by value.
    #[inline(always)]
    pub fn reborrow(&mut self) -> Query<'_, 's, D, F> {
        Query { view: self.view, ids: self.ids, tables: self.tables }
    }

    /// The same query, with reads in place of writes.
    #[inline(always)]
    pub fn as_readonly<'q, 'a>(&'q self) -> Query<'a, 's, D::ReadOnly, F>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
    {
        Query { view: self.view, ids: self.ids, tables: self.tables }
    }

    /// Iterates, reading.
    #[inline]
    pub fn iter<'q, 'a>(&'q self) -> Iter<'a, 's, D::ReadOnly, F>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
    {
        self.as_readonly().into_iter()
    }

    /// Iterates, reading and writing. [`for_each`](Self::for_each) is faster on small kernels.
    #[inline]
    pub fn iter_mut(&mut self) -> Iter<'_, 's, D, F> {
        self.reborrow().into_iter()
    }

    /// Iterates over chunks as slices, reading.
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

    /// How many entities match. It visits rows only for a sparse term or a row filter.
    pub fn count(&self) -> usize {
        if <Whole<D, F>>::BY_ROW {
            return self.iter().fold(0, |count, _| count + 1);
        }
        let entered = self
            .chunks()
            .filter(|(_, chunk)| <Whole<D, F>>::enter(self.ids, self.view, chunk).is_some());
        entered.map(|(_, chunk)| chunk.len()).sum()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The one match, to read.
    pub fn single<'q, 'a>(&'q self) -> Result<<D::ReadOnly as QueryData>::Item<'a>, SingleError>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
    {
        self.as_readonly().into_single()
    }

    /// The one match, to read and write.
    pub fn single_mut(&mut self) -> Result<D::Item<'_>, SingleError> {
        self.reborrow().into_single()
    }

    /// The one match, for as long as the world is borrowed.
    pub fn into_single(self) -> Result<D::Item<'w>, SingleError> {
        let query = match core::any::type_name::<F>() {
            "()" => core::any::type_name::<D>(),
            _ => core::any::type_name::<(D, F)>(),
        };
        // Counted by reading, so that a failure marks nothing as written.
        if self.iter().nth(1).is_some() {
            return Err(SingleError::Several { query });
        }
        self.into_iter().next().ok_or(SingleError::None { query })
    }

    /// The chunks to walk: those of the tables, or of the sparse set that leads.
    #[inline]
    pub(crate) fn chunks(&self) -> Chunks<'w, 's> {
        let store = self.view.store;
        if <Whole<D, F>>::LEADS {
            let mut lead = Lead::new(store);
            <Whole<D, F>>::lead(self.ids, &mut lead);
            if let Some(chunks) = lead.chunks() {
                return chunks;
            }
        }
        #[cfg_attr(not(feature = "std"), allow(clippy::infallible_destructuring_match))]
        let tables = match self.tables {
            Tables::Kept(tables) => tables,
            #[cfg(feature = "std")]
            Tables::Shared(cache) => {
                let (ids, key) = (self.ids, core::any::TypeId::of::<Whole<D, F>>());
                // SAFETY: the list goes only into `Chunks`, which also borrows the store.
                unsafe {
                    cache.tables(store, key, &move |shape| <Whole<D, F>>::describe(ids, shape))
                }
            }
        };
        Chunks::of_tables(store, tables)
    }
}

impl<D: ReadOnlyQueryData, F: QueryFilter> Clone for Query<'_, '_, D, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ReadOnlyQueryData, F: QueryFilter> Copy for Query<'_, '_, D, F> {}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Query<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(core::any::type_name::<Self>())
    }
}

impl<'w, 's, D: QueryData, F: QueryFilter> IntoIterator for Query<'w, 's, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = Iter<'w, 's, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        Iter::new(self)
    }
}

impl<'q, 's, D: QueryData, F: QueryFilter> IntoIterator for &'q Query<'_, 's, D, F> {
    type Item = <D::ReadOnly as QueryData>::Item<'q>;
    type IntoIter = Iter<'q, 's, D::ReadOnly, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'q, 's, D: QueryData, F: QueryFilter> IntoIterator for &'q mut Query<'_, 's, D, F> {
    type Item = D::Item<'q>;
    type IntoIter = Iter<'q, 's, D, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}
