//! Iterators over a query's entities and chunks.

use core::fmt;
use core::iter::FusedIterator;
use core::mem::MaybeUninit;

use shoal_ids::Entity;

use crate::query::{Ids, Whole};
use crate::seek::seek;
use crate::term::{ChunkTerm, Term, View};
use crate::walk::{Chunks, candidates, groups, is_led, take_lowest};
use crate::{ChunkData, ChunkFilter, Query, QueryData, QueryFilter};

/// Yields a query's item for each match.
#[must_use = "iterators do nothing unless consumed"]
pub struct Iter<'w, 's, D: QueryData, F: QueryFilter = ()> {
    view: View<'w>,
    ids: Ids<D, F>,
    chunks: Chunks<'w, 's>,
    /// Set whenever `entities` is an archetype's chunk.
    cursor: MaybeUninit<<Whole<D, F> as Term>::Cursor<'w>>,
    entities: &'w [Entity],
    /// The next row, or for a term by row that is not led, the start of the current group.
    row: usize,
    /// The groups left in the chunk, and the candidates left in the current one.
    groups: u64,
    bits: u64,
    led: bool,
}

// SAFETY: the cursor stands for borrows of components, which are `Send` and `Sync`.
unsafe impl<D: QueryData, F: QueryFilter> Send for Iter<'_, '_, D, F> {}
// SAFETY: nothing is fetched through `&Iter`.
unsafe impl<D: QueryData, F: QueryFilter> Sync for Iter<'_, '_, D, F> {}

impl<'w, 's, D: QueryData, F: QueryFilter> Iter<'w, 's, D, F> {
    #[inline(always)]
    pub(crate) fn new(query: Query<'w, 's, D, F>) -> Self {
        let (view, ids, chunks) = (query.view, query.ids, query.chunks());
        Self {
            view,
            ids,
            chunks,
            cursor: MaybeUninit::uninit(),
            entities: &[],
            row: 0,
            groups: 0,
            bits: 0,
            led: false,
        }
    }

    #[inline(always)]
    fn enter_next_chunk(&mut self) -> Option<()> {
        loop {
            let (_, chunk) = self.chunks.next()?;
            self.led = is_led::<Whole<D, F>>(chunk);
            if !self.led {
                let Some(cursor) = <Whole<D, F>>::enter(self.ids, self.view, chunk) else {
                    continue;
                };
                if <Whole<D, F>>::BY_ROW {
                    self.groups = groups::<Whole<D, F>>(cursor, self.view, 0..chunk.len());
                } else {
                    <Whole<D, F>>::touch(cursor, self.view);
                }
                self.cursor.write(cursor);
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
                // SAFETY: only an archetype's chunk has candidates, so the cursor is set.
                let (cursor, entity) = (unsafe { self.cursor.assume_init() }, self.entities[row]);
                if <Whole<D, F>>::accepts(cursor, self.view, entity, row) {
                    <Whole<D, F>>::touch(cursor, self.view);
                    // SAFETY: the row is accepted and comes up once, and the query had the access.
                    return Some(D::item(unsafe {
                        D::Term::fetch(cursor.0, self.view, entity, row)
                    }));
                }
            } else if <Whole<D, F>>::LEADS && self.led && self.row < self.entities.len() {
                self.row += 1;
                // SAFETY: a set lists each entity once, and the query had the access.
                let found = unsafe {
                    seek::<Whole<D, F>>(self.ids, self.view, self.entities[self.row - 1])
                };
                if let Some((item, _)) = found {
                    return Some(D::item(item));
                }
            } else if let Some(group) = take_lowest(&mut self.groups) {
                // SAFETY: only an archetype's chunk has groups, so the cursor is set.
                let cursor = unsafe { self.cursor.assume_init() };
                self.bits =
                    candidates::<Whole<D, F>>(cursor, self.view, group, self.entities.len());
                self.row = group * 64;
            } else {
                self.enter_next_chunk()?;
            }
        }
    }

    /// # Safety
    /// The term is not by row, and `row` is one of the current chunk's that has not come up yet.
    #[inline(always)]
    unsafe fn fetch(&self, row: usize) -> D::Item<'w> {
        // SAFETY: such a term is never led, so the cursor is set, and it accepts every row.
        D::item(unsafe {
            D::Term::fetch(
                (*self.cursor.as_ptr()).0,
                self.view,
                *self.entities.as_ptr().add(row),
                row,
            )
        })
    }
}

impl<'w, D: QueryData, F: QueryFilter> Iterator for Iter<'w, '_, D, F> {
    type Item = D::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        if <Whole<D, F>>::BY_ROW {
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
        if <Whole<D, F>>::BY_ROW { (0, None) } else { (self.entities.len() - self.row, None) }
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut state: B, mut step: G) -> B {
        if <Whole<D, F>>::BY_ROW {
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

/// Yields a query's slices for each matching chunk.
#[must_use = "iterators do nothing unless consumed"]
pub struct ChunkIter<'w, 's, D: QueryData, F: QueryFilter = ()> {
    view: View<'w>,
    ids: Ids<D, F>,
    chunks: Chunks<'w, 's>,
}

impl<'w, 's, D: QueryData, F: QueryFilter> ChunkIter<'w, 's, D, F> {
    #[inline(always)]
    pub(crate) fn new(query: Query<'w, 's, D, F>) -> Self {
        Self { view: query.view, ids: query.ids, chunks: query.chunks() }
    }
}

impl<'w, D: ChunkData, F: ChunkFilter> Iterator for ChunkIter<'w, '_, D, F> {
    type Item = D::Slices<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (_, chunk) = self.chunks.next()?;
            if let Some((cursor, _)) = <Whole<D, F>>::enter(self.ids, self.view, chunk) {
                // SAFETY: each chunk comes up once, and the query had the access.
                return Some(D::slices(unsafe { D::Term::slices(cursor, self.view, chunk) }));
            }
        }
    }
}

impl<D: ChunkData, F: ChunkFilter> FusedIterator for ChunkIter<'_, '_, D, F> {}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Iter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Iter").finish_non_exhaustive()
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for ChunkIter<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChunkIter").finish_non_exhaustive()
    }
}
