//! The loops that run_on_pool over the current rayon pool.

use alloc::vec::Vec;
use core::ops::Range;

use shoal_chunk::Chunk;
use shoal_ids::CHUNK_ROWS;

use crate::data::{ChunkData, QueryData};
use crate::filter::{ChunkFilter, QueryFilter};
use crate::query::{Query, Terms};
use crate::simd::dispatch;
use crate::term::{ChunkTerm, Term};
use crate::walk::{Chunks, visit_rows};

/// An output of a parallel loop, which lends a part to each chunk and joins the parts in order.
///
/// Chunks do not depend on the number of threads, so neither does the result: even a sum of floats
/// is repeatable. See [`Query::par_for_each_with`].
pub trait Split {
    /// What one chunk's entities share.
    type Part: Send;

    /// Lends exactly `count` parts, in the chunks' visiting order.
    fn split(&mut self, count: usize) -> &mut [Self::Part];

    /// Takes in the parts lent last. It is not called if the loop panics.
    fn join(&mut self) {}
}

/// Each chunk gets a new element at the end.
impl<T: Default + Send> Split for Vec<T> {
    type Part = T;

    fn split(&mut self, count: usize) -> &mut [T] {
        let start = self.len();
        self.resize_with(start + count, T::default);
        &mut self[start..]
    }
}

/// These run on the calling thread without the `parallel` feature, or if the pool has one thread.
/// A panic in `visit` reaches the caller.
impl<'w, D: QueryData, F: QueryFilter> Query<'w, '_, D, F> {
    /// [`for_each`](Self::for_each), on the threads of the current rayon pool.
    ///
    /// Waking the pool takes tens of microseconds, so use it for heavy loops only.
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
    /// query.par_for_each(|hp| hp.0 = hp.0.pow(3));
    /// assert!(query.iter().eq(&[Hp(1), Hp(8), Hp(27)]));
    /// ```
    #[inline]
    pub fn par_for_each<'q>(&'q mut self, visit: impl Fn(D::Item<'q>) + Sync) {
        self.reborrow().run_parallel(visit);
    }

    /// [`for_each_chunk`](Self::for_each_chunk), on the threads of the current rayon pool.
    #[inline]
    pub fn par_for_each_chunk<'q>(&'q mut self, visit: impl Fn(D::Slices<'q>) + Sync)
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        self.reborrow().run_chunks_parallel(visit);
    }

    /// [`par_for_each`](Self::par_for_each), with a part of `output` for each chunk, so that what
    /// is recorded comes out in the same order on any number of threads.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [a, b, _] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<(Entity, &mut Hp)>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// let mut weak: Vec<Vec<Entity>> = Vec::new(); // a list for each chunk
    /// query.par_for_each_with(&mut weak, |list, (entity, hp)| {
    ///     hp.0 -= 1;
    ///     if hp.0 < 2 {
    ///         list.push(entity);
    ///     }
    /// });
    /// assert_eq!(weak.concat(), [a, b]);
    /// ```
    #[inline]
    pub fn par_for_each_with<'q, S: Split>(
        &'q mut self,
        output: &mut S,
        visit: impl Fn(&mut S::Part, D::Item<'q>) + Sync,
    ) {
        self.reborrow().run_parallel_with(output, visit);
    }

    pub(crate) fn run_parallel(self, visit: impl Fn(D::Item<'w>) + Sync) {
        let (ids, view) = (self.ids, self.view);
        run_on_pool(self.chunks(), true, &|_, chunk, rows| {
            let mut visit = |(item, _)| visit(D::item(item));
            // SAFETY: each row comes up once, and the query holds the access and is consumed.
            unsafe { visit_rows::<Terms<D, F>, _>(ids, view, (chunk, rows), &mut visit) };
        });
    }

    pub(crate) fn run_chunks_parallel(self, visit: impl Fn(D::Slices<'w>) + Sync)
    where
        D: ChunkData,
        F: ChunkFilter,
    {
        let (ids, view) = (self.ids, self.view);
        run_on_pool(self.chunks(), false, &|_, chunk, _| {
            if let Some((columns, _)) = <Terms<D, F>>::enter(ids, view, chunk) {
                // SAFETY: each chunk comes up once, and the query holds the access and is consumed.
                let slices = D::slices(unsafe { D::Term::slices(columns, view, chunk) });
                dispatch::<Terms<D, F>, _, _, _>(slices, &mut &visit, |slices, visit| {
                    visit(slices)
                });
            }
        });
    }

    pub(crate) fn run_parallel_with<S: Split>(
        self,
        output: &mut S,
        visit: impl Fn(&mut S::Part, D::Item<'w>) + Sync,
    ) {
        struct Parts<T>(*mut T);
        // SAFETY: each part is used by one thread at a time, and is `Send`.
        unsafe impl<T: Send> Sync for Parts<T> {}

        let (ids, view, chunks) = (self.ids, self.view, self.chunks());
        let count = chunks.clone().count();
        let parts = output.split(count);
        assert!(parts.len() == count, "`Split::split` must lend as many parts as it is asked for");
        let parts = &Parts(parts.as_mut_ptr());
        run_on_pool(chunks, false, &|index, chunk, rows| {
            // SAFETY: there is a part for each chunk, and each chunk comes up once.
            let part = unsafe { &mut *parts.0.add(index) };
            let mut visit = |(item, _)| visit(part, D::item(item));
            // SAFETY: each row comes up once, and the query holds the access and is consumed.
            unsafe { visit_rows::<Terms<D, F>, _>(ids, view, (chunk, rows), &mut visit) };
        });
        output.join();
    }
}

/// Runs `task` once for each row, in ranges that are whole chunks unless `divide`.
///
/// The task is also told the range's place among them all.
fn run_on_pool<'w>(
    chunks: Chunks<'w, '_>,
    divide: bool,
    task: &(dyn Fn(usize, &'w Chunk, Range<usize>) + Sync),
) {
    #[cfg(feature = "parallel")]
    if let threads @ 2.. = rayon::current_num_threads() {
        use rayon::prelude::*;

        // A few ranges per thread, so that a small query with a heavy closure spreads too.
        let rows = || chunks.clone().map(|(_, chunk)| chunk.len()).sum::<usize>();
        let step =
            if divide { (rows() / (threads * 4) + 1).next_multiple_of(64) } else { CHUNK_ROWS };
        let ranges = chunks.clone().flat_map(|(_, chunk)| {
            (0..chunk.len())
                .step_by(step)
                .map(move |start| (chunk, start..chunk.len().min(start + step)))
        });
        if ranges.clone().nth(1).is_some() {
            let ranges: Vec<_> = ranges.collect();
            return ranges
                .into_par_iter()
                .enumerate()
                .for_each(|(index, (chunk, rows))| task(index, chunk, rows));
        }
    }
    #[cfg(not(feature = "parallel"))]
    let _ = (divide, CHUNK_ROWS);
    chunks.enumerate().for_each(|(index, (_, chunk))| task(index, chunk, 0..chunk.len()));
}
