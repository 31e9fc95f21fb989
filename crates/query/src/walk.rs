//! Which chunks a query walks, and how it visits the rows of one.

use core::ops::Range;
use core::slice;

use shoal_chunk::{Chunk, prefetch_values};
use shoal_colstore::{SparseSet, Table};
use shoal_ent::Store;
use shoal_ids::{ChunkId, TableId};

use crate::seek::{prefetch_address, prefetch_item, seek};
use crate::simd::dispatch;
use crate::term::{Term, View};

/// How many entities lie between the steps of a seek, where a sparse set drives the iteration.
const PREFETCH_DISTANCE: usize = 8;

/// The chunks of a list of tables, or of one sparse set.
#[derive(Clone)]
pub(crate) struct Chunks<'w, 's> {
    all_chunks: &'w [Chunk],
    all_tables: &'w [Table],
    tables: slice::Iter<'s, TableId>,
    current: slice::Iter<'w, ChunkId>,
}

impl<'w, 's> Chunks<'w, 's> {
    #[inline(always)]
    pub(crate) fn of_tables(store: &'w Store, tables: &'s [TableId]) -> Self {
        let (all_chunks, all_tables) =
            (store.rows().arena().chunks(), store.rows().catalog().tables());
        Self { all_chunks, all_tables, tables: tables.iter(), current: [].iter() }
    }

    #[inline(always)]
    pub(crate) fn of_set(store: &'w Store, chunks: &'w [ChunkId]) -> Self {
        Self { current: chunks.iter(), ..Self::of_tables(store, &[]) }
    }
}

impl<'w> Iterator for Chunks<'w, '_> {
    type Item = (ChunkId, &'w Chunk);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(&id) = self.current.next() {
                return Some((id, &self.all_chunks[id.index()]));
            }
            let table = &self.all_tables[self.tables.next()?.index()];
            if let Some(chunk) = self.all_chunks.get(table.only_chunk().index()) {
                return Some((table.only_chunk(), chunk));
            }
            if !table.is_empty() {
                self.current = table.chunks().iter();
            }
        }
    }
}

impl<'w> Chunks<'w, '_> {
    /// Calls `visit` for each chunk, while the next few are being loaded.
    ///
    /// Reaching a value takes four dependent loads: table, chunk, page and value. Each is prefetched
    /// one chunk earlier than the next, so that small archetypes do not wait for four cache misses.
    #[inline(always)]
    pub(crate) fn for_each_prefetching<T: Term>(
        mut self,
        ids: T::Ids,
        view: View<'w>,
        mut visit: impl FnMut(&'w Chunk),
    ) {
        let mut queue =
            [self.next_and_prefetch(), self.next_and_prefetch(), self.next_and_prefetch()];
        while let [Some(chunk), next, after] = queue {
            queue = [next, after, self.next_and_prefetch()];
            if let Some(after) = after {
                // Tags come last, so these pages are the likeliest to be read.
                prefetch_values(after.pages().as_ptr().wrapping_add(1), 3);
            }
            if let Some(next) = next.filter(|_| !T::BY_ROW)
                && let Some(columns) = T::enter(ids, view, next)
            {
                T::prefetch(columns, 0..next.len());
            }
            visit(chunk);
        }
    }

    /// Takes the next chunk, and prefetches its header and a table further on.
    #[inline]
    fn next_and_prefetch(&mut self) -> Option<&'w Chunk> {
        let (_, chunk) = self.next()?;
        prefetch_values(chunk, 1);
        if let Some(table) = self.tables.as_slice().get(2) {
            prefetch_values(self.all_tables.as_ptr().wrapping_add(table.index()), 1);
        }
        Some(chunk)
    }
}

/// Whether `chunk` belongs to the driving sparse set. Its entities' rows are then in other chunks.
#[inline(always)]
pub(crate) fn is_sparse_chunk<T: Term>(chunk: &Chunk) -> bool {
    T::HAS_DRIVER && chunk.table() == SparseSet::TABLE
}

/// A bit for each 64-row group that holds some of `rows`, and may hold a match.
#[inline(always)]
pub(crate) fn groups<T: Term>(columns: T::Columns<'_>, view: View<'_>, rows: Range<usize>) -> u64 {
    let below = |row: usize| !u64::MAX.unbounded_shl(row.div_ceil(64) as u32);
    T::groups(columns, view) & below(rows.end) & !below(rows.start)
}

/// Takes the lowest bit out of `bits`, and gives its place.
#[inline(always)]
pub(crate) fn take_lowest(bits: &mut u64) -> Option<usize> {
    let lowest = core::num::NonZeroU64::new(*bits)?.trailing_zeros();
    *bits &= *bits - 1;
    Some(lowest as usize)
}

/// The rows of the 64-row `group` that are below `end` and may match.
#[inline(always)]
pub(crate) fn candidates<T: Term>(
    columns: T::Columns<'_>,
    view: View<'_>,
    group: usize,
    end: usize,
) -> u64 {
    T::candidates(columns, view, group) & u64::MAX >> 64usize.saturating_sub(end - group * 64)
}

/// Calls `visit` for each match among `rows` of a chunk that [`Chunks`] gave.
///
/// # Safety
/// As for [`Term::fetch`], for each match. `rows` are in use, and start at a multiple of 64.
#[inline(always)]
pub(crate) unsafe fn visit_rows<'w, T: Term, V: FnMut(T::Item<'w>)>(
    ids: T::Ids,
    view: View<'w>,
    (chunk, rows): (&'w Chunk, Range<usize>),
    visit: &mut V,
) {
    debug_assert!(rows.start.is_multiple_of(64) && rows.end <= chunk.len());
    if is_sparse_chunk::<T>(chunk) {
        let entities = &chunk.entities()[rows];
        for (at, &entity) in entities.iter().enumerate() {
            if let Some(&far) = entities.get(at + 2 * PREFETCH_DISTANCE) {
                prefetch_address::<T>(ids, view, far);
                prefetch_item::<T>(ids, view, entities[at + PREFETCH_DISTANCE]);
            }
            // SAFETY: a set lists each entity once, and the caller guarantees the access.
            unsafe { seek::<T>(ids, view, entity) }.map(&mut *visit);
        }
        return;
    }
    let Some(columns) = T::enter(ids, view, chunk) else { return };
    let entities = chunk.entities_ptr();
    if !T::BY_ROW {
        T::touch(columns, view);
        let arguments = (columns, view, entities, rows.start, rows.end);
        return dispatch::<T, _, _, _>(
            arguments,
            visit,
            |(columns, view, entities, mut row, end), visit| {
                // Not a `for`, whose range makes several calls per row in an unoptimised build.
                while row < end {
                    // SAFETY: the row is in use, a term without `BY_ROW` accepts every row, and the
                    // caller vouches for access.
                    visit(unsafe { T::fetch(columns, view, *entities.add(row), row) });
                    row += 1;
                }
            },
        );
    }
    let mut groups = groups::<T>(columns, view, rows.clone());
    while let Some(group) = take_lowest(&mut groups) {
        let mut bits = candidates::<T>(columns, view, group, rows.end);
        while let Some(bit) = take_lowest(&mut bits) {
            let row = group * 64 + bit;
            let entity = chunk.entities()[row];
            if T::accepts(columns, view, entity, row) {
                T::touch(columns, view);
                // SAFETY: the row is in use and accepted, and the caller guarantees the access.
                visit(unsafe { T::fetch(columns, view, entity, row) });
            }
        }
    }
}
