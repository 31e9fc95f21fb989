//! The loops that run a closure on the SIMD path.

use crate::query::Whole;
use crate::simd::dispatch;
use crate::term::{ChunkTerm, Term};
use crate::walk::visit_rows;
use crate::{ChunkData, ChunkFilter, Query, QueryData, QueryFilter, ReadOnlyQueryData, Split};

impl<'w, D: QueryData, F: QueryFilter> Query<'w, '_, D, F> {
    /// Calls `visit` for each match, in a loop that is compiled for each [`SimdLevel`](crate::SimdLevel).
    #[inline]
    pub fn for_each<'q>(&'q mut self, visit: impl FnMut(D::Item<'q>)) {
        self.reborrow().run(visit);
    }

    /// Calls `visit` with each matching chunk's slices, compiled for each [`SimdLevel`](crate::SimdLevel).
    ///
    /// Every row of a tracked `&mut` counts as changed.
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
        self.chunks().stream::<Whole<D, F>>(ids, view, |chunk| {
            let rows = (chunk, 0..chunk.len());
            // SAFETY: each chunk comes up once, and the query, which had the access, is used up.
            unsafe { visit_rows::<Whole<D, F>, _>(ids, view, rows, &mut visit) };
        });
    }

    #[inline(always)]
    pub(crate) fn run_chunks(self, mut visit: impl FnMut(D::Slices<'w>))
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        let (ids, view) = (self.ids, self.view);
        self.chunks().stream::<Whole<D, F>>(ids, view, |chunk| {
            if let Some((cursor, _)) = <Whole<D, F>>::enter(ids, view, chunk) {
                // SAFETY: each chunk comes up once, and the query, which had the access, is used up.
                let slices = D::slices(unsafe { D::Term::slices(cursor, view, chunk) });
                dispatch::<D::Term, _, _, _>(chunk.len(), slices, &mut visit, |slices, visit| {
                    visit(slices)
                });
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
        whole: &mut S,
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
        whole: &mut S,
        visit: impl Fn(&mut S::Part, D::Item<'w>) + Sync,
    ) {
        self.run_parallel_with(whole, visit);
    }
}

mod sealed {
    use crate::{Query, QueryData, QueryFilter};

    pub trait Sealed {}
    impl<D: QueryData, F: QueryFilter> Sealed for Query<'_, '_, D, F> {}
}
