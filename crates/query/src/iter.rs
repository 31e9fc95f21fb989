//! The iterator over a query's entities.

use alloc::vec::{IntoIter, Vec};
use core::cmp::Ordering;
use core::fmt;
use core::iter::FusedIterator;
use core::mem::MaybeUninit;

use shoal_ids::Entity;

use crate::data::QueryData;
use crate::filter::QueryFilter;
use crate::query::{Columns, Ids, Query, Terms};
use crate::seek::seek;
use crate::term::{Lends, Term, View};
use crate::walk::{Chunks, candidates, groups, is_sparse_chunk, take_lowest};

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// Iterates, reading.
    ///
    /// `for item in &query` does the same.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// for n in 1..=3 {
    ///     world.spawn(Hp(n));
    /// }
    /// let mut state = QueryState::<&Hp>::new(&mut world);
    /// let query = state.query(&world);
    ///
    /// assert_eq!(query.iter().map(|hp| hp.0).max(), Some(3));
    /// ```
    #[inline]
    pub fn iter<'q, 'a>(&'q self) -> Iter<'a, 's, D::ReadOnly, F>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
    {
        self.as_readonly().into_iter()
    }

    /// Iterates, reading and writing. [`for_each`](Self::for_each) is faster on small kernels.
    ///
    /// `for item in &mut query` does the same.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// for n in 1..=3 {
    ///     world.spawn(Hp(n));
    /// }
    /// let mut state = QueryState::<&mut Hp>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// for hp in query.iter_mut().take(2) {
    ///     hp.0 = 0;
    /// }
    /// assert!(query.iter().eq(&[Hp(0), Hp(0), Hp(3)]));
    /// ```
    #[inline]
    pub fn iter_mut(&mut self) -> Iter<'_, 's, D, F> {
        self.reborrow().into_iter()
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

/// Yields a query's item for each match.
#[must_use = "iterators do nothing unless consumed"]
pub struct Iter<'w, 's, D: QueryData, F: QueryFilter = ()> {
    view: View<'w>,
    ids: Ids<D, F>,
    chunks: Chunks<'w, 's>,
    /// Set whenever `entities` is an archetype's chunk.
    columns: MaybeUninit<Columns<'w, D, F>>,
    entities: &'w [Entity],
    /// The next row. Where rows are tested one by one in a table's chunk, the start of the current group.
    row: usize,
    /// The groups left in the chunk, and the candidates left in the current one.
    groups: u64,
    bits: u64,
    /// Whether `entities` is a chunk of the driving sparse set.
    in_sparse_set: bool,
}

// SAFETY: the columns stand for borrows of components, which are `Send` and `Sync`.
unsafe impl<D: QueryData, F: QueryFilter> Send for Iter<'_, '_, D, F> {}
// SAFETY: nothing is fetched through `&Iter`.
unsafe impl<D: QueryData, F: QueryFilter> Sync for Iter<'_, '_, D, F> {}

impl<'w, 's, D: QueryData, F: QueryFilter> Iter<'w, 's, D, F> {
    #[inline(always)]
    fn new(query: Query<'w, 's, D, F>) -> Self {
        let (view, ids, chunks) = (query.view, query.ids, query.chunks());
        Self {
            view,
            ids,
            chunks,
            columns: MaybeUninit::uninit(),
            entities: &[],
            row: 0,
            groups: 0,
            bits: 0,
            in_sparse_set: false,
        }
    }

    #[inline(always)]
    fn enter_next_chunk(&mut self) -> Option<()> {
        loop {
            let (_, chunk) = self.chunks.next()?;
            self.in_sparse_set = is_sparse_chunk::<Terms<D, F>>(chunk);
            if !self.in_sparse_set {
                let Some(columns) = <Terms<D, F>>::enter(self.ids, self.view, chunk) else {
                    continue;
                };
                if <Terms<D, F>>::BY_ROW {
                    self.groups = groups::<Terms<D, F>>(columns, self.view, 0..chunk.len());
                } else {
                    <Terms<D, F>>::touch(columns, self.view);
                }
                self.columns.write(columns);
            }
            (self.entities, self.row) = (chunk.entities(), 0);
            return Some(());
        }
    }

    #[inline(always)]
    fn next_by_row(&mut self) -> Option<D::Item<'w>> {
        loop {
            if let Some(bit) = take_lowest(&mut self.bits) {
                let row = self.row + bit;
                // SAFETY: only an archetype's chunk has candidates, so the columns are set.
                let (columns, entity) = (unsafe { self.columns.assume_init() }, self.entities[row]);
                if <Terms<D, F>>::accepts(columns, self.view, entity, row) {
                    <Terms<D, F>>::touch(columns, self.view);
                    // SAFETY: the row is accepted and comes up once, and the query holds the access.
                    return Some(D::item(unsafe {
                        D::Term::fetch(columns.0, self.view, entity, row)
                    }));
                }
            } else if <Terms<D, F>>::HAS_DRIVER
                && self.in_sparse_set
                && self.row < self.entities.len()
            {
                self.row += 1;
                // SAFETY: a set lists each entity once, and the query holds the access.
                let found = unsafe {
                    seek::<Terms<D, F>>(self.ids, self.view, self.entities[self.row - 1])
                };
                if let Some((item, _)) = found {
                    return Some(D::item(item));
                }
            } else if let Some(group) = take_lowest(&mut self.groups) {
                // SAFETY: only an archetype's chunk has groups, so the columns are set.
                let columns = unsafe { self.columns.assume_init() };
                self.bits =
                    candidates::<Terms<D, F>>(columns, self.view, group, self.entities.len());
                self.row = group * 64;
            } else {
                self.enter_next_chunk()?;
            }
        }
    }

    /// # Safety
    /// The terms lack `BY_ROW`, and `row` is one of the current chunk's that has not come up yet.
    #[inline(always)]
    unsafe fn fetch(&self, row: usize) -> D::Item<'w> {
        // SAFETY: no sparse set drives such terms, so the columns are set, and every row is accepted.
        D::item(unsafe {
            D::Term::fetch(
                (*self.columns.as_ptr()).0,
                self.view,
                *self.entities.as_ptr().add(row),
                row,
            )
        })
    }
}

/// These collect the items, which allocates, and sort them. Equal items keep their visiting order.
impl<'w, D: QueryData, F: QueryFilter> Iter<'w, '_, D, F> {
    /// The items, from the least `key` to the greatest.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_macros::Component, shoal_query::*};
    /// #[derive(Component)]
    /// struct Initiative(u32);
    ///
    /// let mut world = World::new();
    /// [7, 2, 5].map(|n| world.spawn(Initiative(n)));
    /// let mut state = QueryState::<&Initiative>::new(&mut world);
    /// let turns = state.query(&world).iter().sorted_by_key(|it| it.0);
    /// assert!(turns.map(|it| it.0).eq([2, 5, 7]));
    /// ```
    pub fn sorted_by_key<K: Ord, G: FnMut(&D::Item<'w>) -> K>(
        self,
        mut key: G,
    ) -> IntoIter<D::Item<'w>> {
        self.sorted_by(|a, b| key(a).cmp(&key(b)))
    }

    /// The items in the order of `compare`, as for floats with `total_cmp`.
    pub fn sorted_by<G: FnMut(&D::Item<'w>, &D::Item<'w>) -> Ordering>(
        self,
        compare: G,
    ) -> IntoIter<D::Item<'w>> {
        let mut items: Vec<_> = self.collect();
        items.sort_by(compare);
        items.into_iter()
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for Iter<'w, '_, D, F> {
    type Item = D::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if <Terms<D, F>>::BY_ROW {
            return self.next_by_row();
        }
        while self.row == self.entities.len() {
            core::hint::cold_path();
            self.enter_next_chunk()?;
        }
        self.row += 1;
        // SAFETY: the row is within the chunk, and comes up once.
        Some(unsafe { self.fetch(self.row - 1) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if <Terms<D, F>>::BY_ROW { (0, None) } else { (self.entities.len() - self.row, None) }
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut state: B, mut step: G) -> B {
        if <Terms<D, F>>::BY_ROW {
            while let Some(item) = self.next_by_row() {
                state = step(state, item);
            }
            return state;
        }
        loop {
            for row in self.row..self.entities.len() {
                // SAFETY: the row is within the chunk, and comes up once.
                state = step(state, unsafe { self.fetch(row) });
            }
            if self.enter_next_chunk().is_none() {
                return state;
            }
        }
    }
}

impl<D: QueryData, F: QueryFilter> FusedIterator for Iter<'_, '_, D, F> {}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Iter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}
