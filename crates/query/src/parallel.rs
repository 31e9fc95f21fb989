//! The loops that spread over the threads of the current rayon pool.

use core::ops::Range;

use shoal_chunk::Chunk;
use shoal_ids::CHUNK_ROWS;

use crate::data::{ChunkData, QueryData};
use crate::filter::{ChunkFilter, QueryFilter};
use crate::outputs::{LentParts, Outputs, Split};
use crate::query::{Query, Terms};
use crate::simd::dispatch;
use crate::term::{ChunkTerm, Term};
use crate::walk::{Chunks, visit_rows};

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

    /// [`par_for_each_with`](Self::par_for_each_with) for several outputs at once, such as commands,
    /// events of several kinds and a [`Fold`](crate::Fold). Each gets its items in visiting order.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [a, ..] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<(Entity, &mut Hp)>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// let (mut dead, mut left) = (Vec::<Vec<Entity>>::new(), Fold::new(0, |a, b| a + b));
    /// query.par_for_each_into((&mut dead, &mut left), |(dead, left), (entity, hp)| {
    ///     hp.0 -= 1;
    ///     *left += hp.0;
    ///     if hp.0 == 0 {
    ///         dead.push(entity);
    ///     }
    /// });
    /// assert_eq!((dead.concat(), left.into_inner()), (vec![a], 3));
    /// ```
    #[inline]
    pub fn par_for_each_into<'q, O: Outputs>(
        &'q mut self,
        mut outputs: O,
        visit: impl Fn(O::Parts<'_>, D::Item<'q>) + Sync,
    ) {
        let query = self.reborrow();
        let lent = &outputs.split(query.chunks().count());
        // SAFETY: there are parts for each chunk, which one thread uses for one call at a time.
        query.run_numbered(|chunk, item| visit(unsafe { O::parts(lent, chunk) }, item));
        outputs.join();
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
        let parts = &LentParts::of(output, self.chunks().count());
        // SAFETY: there is a part for each chunk, which one thread uses for one call at a time.
        self.run_numbered(|chunk, item| visit(unsafe { parts.get(chunk) }, item));
        output.join();
    }

    /// Gives each chunk to one thread, and tells `visit` the chunk's place in the visiting order.
    fn run_numbered(self, visit: impl Fn(usize, D::Item<'w>) + Sync) {
        let (ids, view) = (self.ids, self.view);
        run_on_pool(self.chunks(), false, &|index, chunk, rows| {
            let mut visit = |(item, _)| visit(index, D::item(item));
            // SAFETY: each row comes up once, and the query holds the access and is consumed.
            unsafe { visit_rows::<Terms<D, F>, _>(ids, view, (chunk, rows), &mut visit) };
        });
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
            let ranges: alloc::vec::Vec<_> = ranges.collect();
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
