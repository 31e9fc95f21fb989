//! Which chunks a query walks, and how it visits the rows of one.

use core::ops::Range;
use core::slice;

use shoal_chunk::{Chunk, prefetch_values};
use shoal_colstore::{SparseSet, Table};
use shoal_comp::StorageKind;
use shoal_ent::Store;
use shoal_ids::{ChunkId, ComponentId, TableId};

use crate::seek::{prefetch_address, prefetch_item, seek};
use crate::simd::dispatch;
use crate::term::{Term, View};

/// How many entities lie between the steps of a seek, where a sparse set leads the walk.
const LAG: usize = 8;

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
}

impl<'w> Iterator for Chunks<'w, '_> {
    type Item = (ChunkId, &'w Chunk);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(&id) = self.current.next() {
                return Some((id, &self.all_chunks[id.index()]));
            }
            self.current = self.all_tables[self.tables.next()?.index()].chunks().iter();
        }
    }
}

impl<'w> Chunks<'w, '_> {
    /// Calls `visit` for each chunk, while the next few are being loaded.
    ///
    /// A table leads to a chunk, that to its pages, and those to the values. Each of these is
    /// asked for one chunk before it is read, so that small archetypes do not wait for four misses.
    #[inline(always)]
    pub(crate) fn stream<T: Term>(
        mut self,
        ids: T::Ids,
        view: View<'w>,
        mut visit: impl FnMut(&'w Chunk),
    ) {
        let mut queue = [self.scout(), self.scout(), self.scout()];
        while let [Some(chunk), next, after] = queue {
            queue = [next, after, self.scout()];
            if let Some(after) = after {
                // Tags come last, so these pages are the likeliest to be read.
                prefetch_values(after.pages().as_ptr().wrapping_add(1), 3);
            }
            if let Some(next) = next.filter(|_| !T::BY_ROW)
                && let Some(cursor) = T::enter(ids, view, next)
            {
                T::prefetch(cursor, 0..next.len());
            }
            visit(chunk);
        }
    }

    /// The next chunk, which starts to load, as does a table further on.
    #[inline]
    fn scout(&mut self) -> Option<&'w Chunk> {
        let (_, chunk) = self.next()?;
        prefetch_values(chunk, 1);
        if let Some(table) = self.tables.as_slice().get(2) {
            prefetch_values(self.all_tables.as_ptr().wrapping_add(table.index()), 1);
        }
        Some(chunk)
    }
}

/// Whether a chunk that `T` walks only lists entities, whose own chunks are elsewhere.
#[inline(always)]
pub(crate) fn is_led<T: Term>(chunk: &Chunk) -> bool {
    T::LEADS && chunk.table() == SparseSet::TABLE
}

/// Picks the sparse set that leads a walk: the smallest, and of equals the first by name.
///
/// A transient set's order is not repeatable, so it leads only where nothing else is required.
pub struct Lead<'w> {
    store: &'w Store,
    smallest: Option<&'w Table>,
    transient: Option<&'w Table>,
    required: usize,
    /// A required set does not exist.
    hopeless: bool,
}

impl<'w> Lead<'w> {
    #[inline]
    pub(crate) fn new(store: &'w Store) -> Self {
        Self { store, smallest: None, transient: None, required: 0, hopeless: false }
    }

    pub(crate) fn require(&mut self, component: ComponentId, storage: StorageKind) {
        self.required += 1;
        if storage.is_table() {
            return;
        }
        match self.store.sparse_sets().get(component).map(SparseSet::table) {
            None => self.hopeless = true,
            Some(set) if storage == StorageKind::Transient => self.transient = Some(set),
            Some(set) => {
                let beats = |best: &Table| {
                    let by_name =
                        || self.store.registry().compare(component, best.columns()[0].component());
                    set.len().cmp(&best.len()).then_with(by_name).is_lt()
                };
                if self.smallest.is_none_or(beats) {
                    self.smallest = Some(set);
                }
            }
        }
    }

    pub(crate) fn require_other(&mut self) {
        self.required += 1;
    }

    /// The chunks to walk, or `None` to walk the tables.
    pub(crate) fn chunks<'s>(self) -> Option<Chunks<'w, 's>> {
        let mut chunks = Chunks::of_tables(self.store, &[]);
        if !self.hopeless {
            let set = self.smallest.or(self.transient.filter(|_| self.required == 1))?;
            chunks.current = set.chunks().iter();
        }
        Some(chunks)
    }
}

/// A bit for each 64-row group that holds some of `rows`, and may hold a match.
#[inline(always)]
pub(crate) fn groups<T: Term>(cursor: T::Cursor<'_>, view: View<'_>, rows: Range<usize>) -> u64 {
    let below = |row: usize| !u64::MAX.unbounded_shl(row.div_ceil(64) as u32);
    T::groups(cursor, view) & below(rows.end) & !below(rows.start)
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
    cursor: T::Cursor<'_>,
    view: View<'_>,
    group: usize,
    end: usize,
) -> u64 {
    T::candidates(cursor, view, group) & u64::MAX >> 64usize.saturating_sub(end - group * 64)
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
    if is_led::<T>(chunk) {
        let entities = &chunk.entities()[rows];
        for (at, &entity) in entities.iter().enumerate() {
            if let Some(&far) = entities.get(at + 2 * LAG) {
                prefetch_address::<T>(ids, view, far);
                prefetch_item::<T>(ids, view, entities[at + LAG]);
            }
            // SAFETY: a set lists each entity once, and the caller vouches for access.
            unsafe { seek::<T>(ids, view, entity) }.map(&mut *visit);
        }
        return;
    }
    let Some(cursor) = T::enter(ids, view, chunk) else { return };
    let entities = chunk.entities_ptr();
    if !T::BY_ROW {
        T::touch(cursor, view);
        let arguments = (cursor, view, entities, rows.start, rows.end);
        return dispatch::<T, _, _, _>(
            rows.end - rows.start,
            arguments,
            visit,
            |(cursor, view, entities, mut row, end), visit| {
                // Not a `for`, whose range makes several calls per row in an unoptimised build.
                while row < end {
                    // SAFETY: the row is in use, a term that is not by row accepts all, and the
                    // caller vouches for access.
                    visit(unsafe { T::fetch(cursor, view, *entities.add(row), row) });
                    row += 1;
                }
            },
        );
    }
    let mut groups = groups::<T>(cursor, view, rows.clone());
    while let Some(group) = take_lowest(&mut groups) {
        let mut bits = candidates::<T>(cursor, view, group, rows.end);
        while let Some(bit) = take_lowest(&mut bits) {
            let row = group * 64 + bit;
            let entity = chunk.entities()[row];
            if T::accepts(cursor, view, entity, row) {
                T::touch(cursor, view);
                // SAFETY: the row is in use and accepted, and the caller vouches for access.
                visit(unsafe { T::fetch(cursor, view, entity, row) });
            }
        }
    }
}
