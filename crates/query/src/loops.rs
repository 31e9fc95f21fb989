//! The loops that run a closure on the SIMD path.

use crate::data::{ChunkData, QueryData, ReadOnlyQueryData};
use crate::filter::{ChunkFilter, QueryFilter};
use crate::outputs::Split;
use crate::query::{Query, Terms};
use crate::simd::dispatch;
use crate::term::{ChunkTerm, Term};
use crate::walk::visit_rows;

impl<'w, D: QueryData, F: QueryFilter> Query<'w, '_, D, F> {
    /// Calls `visit` for each match, in a loop that is compiled for each [`SimdLevel`](crate::SimdLevel).
    ///
    /// This is the fastest way to visit entities, since the compiler can vectorise it.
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
    /// query.for_each(|hp| hp.0 *= 2);
    /// assert!(query.iter().eq(&[Hp(2), Hp(4), Hp(6)]));
    /// ```
    #[inline]
    pub fn for_each<'q>(&'q mut self, visit: impl FnMut(D::Item<'q>)) {
        self.reborrow().run(visit);
    }

    /// Calls `visit` with each matching chunk's slices, compiled for each [`SimdLevel`](crate::SimdLevel).
    ///
    /// Every row of a tracked `&mut` counts as changed.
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
    /// query.for_each_chunk(|hp: &mut [Hp]| hp.reverse());
    /// assert!(query.iter().eq(&[Hp(3), Hp(2), Hp(1)]));
    /// ```
    #[inline]
    pub fn for_each_chunk<'q>(&'q mut self, visit: impl FnMut(D::Slices<'q>))
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        self.reborrow().run_chunks(visit);
    }

    #[inline(always)]
    pub(crate) fn run(self, mut visit: impl FnMut(D::Item<'w>)) {
        let mut visit = move |(item, _)| visit(D::item(item));
        let (ids, view) = (self.ids, self.view);
        self.chunks().for_each_prefetching::<Terms<D, F>>(ids, view, |chunk| {
            let rows = (chunk, 0..chunk.len());
            // SAFETY: each chunk comes up once, and the query holds the access and is consumed.
            unsafe { visit_rows::<Terms<D, F>, _>(ids, view, rows, &mut visit) };
        });
    }

    #[inline(always)]
    pub(crate) fn run_chunks(self, mut visit: impl FnMut(D::Slices<'w>))
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        let (ids, view) = (self.ids, self.view);
        self.chunks().for_each_prefetching::<Terms<D, F>>(ids, view, |chunk| {
            if let Some((columns, _)) = <Terms<D, F>>::enter(ids, view, chunk) {
                // SAFETY: each chunk comes up once, and the query holds the access and is consumed.
                let slices = D::slices(unsafe { D::Term::slices(columns, view, chunk) });
                dispatch::<Terms<D, F>, _, _, _>(slices, &mut visit, |slices, visit| visit(slices));
            }
        });
    }
}

/// The loops of a [`Query`] that only reads, which need no `mut` binding. It is in the prelude.
pub trait ReadQuery<'w, D: QueryData, F: QueryFilter>: sealed::Sealed {
    /// See [`Query::for_each`].
    fn for_each(&self, visit: impl FnMut(D::Item<'w>));

    /// See [`Query::for_each_chunk`].
    fn for_each_chunk(&self, visit: impl FnMut(D::Slices<'w>))
    where
        D: ChunkData,
        F: ChunkFilter;

    /// See [`Query::par_for_each`].
    fn par_for_each(&self, visit: impl Fn(D::Item<'w>) + Sync);

    /// See [`Query::par_for_each_chunk`].
    fn par_for_each_chunk(&self, visit: impl Fn(D::Slices<'w>) + Sync)
    where
        D: ChunkData,
        F: ChunkFilter;

    /// See [`Query::par_for_each_with`].
    fn par_for_each_with<S: Split>(
        &self,
        output: &mut S,
        visit: impl Fn(&mut S::Part, D::Item<'w>) + Sync,
    );
}

impl<'w, D: ReadOnlyQueryData, F: QueryFilter> ReadQuery<'w, D, F> for Query<'w, '_, D, F> {
    #[inline]
    fn for_each(&self, visit: impl FnMut(D::Item<'w>)) {
        self.run(visit);
    }

    #[inline]
    fn for_each_chunk(&self, visit: impl FnMut(D::Slices<'w>))
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        self.run_chunks(visit);
    }

    #[inline]
    fn par_for_each(&self, visit: impl Fn(D::Item<'w>) + Sync) {
        self.run_parallel(visit);
    }

    #[inline]
    fn par_for_each_chunk(&self, visit: impl Fn(D::Slices<'w>) + Sync)
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        self.run_chunks_parallel(visit);
    }

    #[inline]
    fn par_for_each_with<S: Split>(
        &self,
        output: &mut S,
        visit: impl Fn(&mut S::Part, D::Item<'w>) + Sync,
    ) {
        self.run_parallel_with(output, visit);
    }
}

mod sealed {
    use crate::{Query, QueryData, QueryFilter};

    pub trait Sealed {}
    impl<D: QueryData, F: QueryFilter> Sealed for Query<'_, '_, D, F> {}
}
