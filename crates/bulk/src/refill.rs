//! Where single removals would leave the remaining rows of a table.
//!
//! Each removal moves the table's last row into the gap. So if `n` rows leave, only the last `n`,
//! the table's *tail*, ever move, and following those on row numbers costs O(n).

use alloc::vec::Vec;
use core::ops::Range;

use shoal_arch::Catalog;
use shoal_chunk::{PageKind, copy_rows};
use shoal_colstore::Arena;
use shoal_ids::{ChunkId, Location, TableId, Tick};

use crate::Rows;

#[derive(Debug, Default)]
pub(crate) struct Refill {
    /// The tables that rows leave, by id.
    sources: Vec<Source>,
    /// The tails of the sources that keep any rows, each from its last row backwards.
    tail: Vec<TailRow>,
    /// By chunk id.
    chunk_tails: Vec<ChunkTail>,
    /// The chunks whose entries in `chunk_tails` are set.
    tail_chunks: Vec<ChunkId>,
}

#[derive(Debug, Default)]
struct Source {
    table: usize,
    leaving: usize,
    /// How many chunks remain, and the rows in the last of them.
    remaining: (usize, usize),
    /// Its part of `Refill::tail`.
    tail: Range<usize>,
    /// How many removals have been followed so far.
    removed: usize,
}

#[derive(Clone, Copy, Debug)]
struct TailRow {
    origin: Location,
    /// Where the row that started at `origin` is now, or `NOWHERE` once it has left.
    current: Location,
    /// The index of the tail row that is now at `origin`.
    occupant: u32,
}

/// Which of a chunk's rows are in its table's tail.
#[derive(Clone, Copy, Debug)]
struct ChunkTail {
    first_row: usize,
    /// A tail row's index in `Refill::tail` is this less its row number.
    base: usize,
}

const NO_TAIL: ChunkTail = ChunkTail { first_row: usize::MAX, base: 0 };

impl Refill {
    /// Starts a plan in which each of these tables loses that many rows. A table may be repeated.
    pub(crate) fn start(&mut self, counts: impl Iterator<Item = (TableId, usize)>) {
        self.tail.clear();
        self.tail_chunks.drain(..).for_each(|id| self.chunk_tails[id.index()] = NO_TAIL);
        self.sources.clear();
        self.sources.extend(counts.map(|(table, leaving)| Source {
            table: table.index(),
            leaving,
            ..Source::default()
        }));
        self.sources.sort_unstable_by_key(|source| source.table);
        self.sources.dedup_by(|repeat, first| {
            let same = repeat.table == first.table;
            if same {
                first.leaving += repeat.leaving;
            }
            same
        });
    }

    pub(crate) fn find_tails(&mut self, catalog: &Catalog, arena: &Arena) {
        self.chunk_tails.resize(arena.chunks().len().max(self.chunk_tails.len()), NO_TAIL);
        for source in &mut self.sources {
            let (table, start) = (&catalog.tables()[source.table], self.tail.len());
            let mut wanted = source.leaving;
            for (number, &id) in table.chunks().iter().enumerate().rev() {
                let len = arena[id].len();
                let first_row = len.saturating_sub(wanted);
                wanted -= len - first_row;
                self.chunk_tails[id.index()] =
                    ChunkTail { first_row, base: self.tail.len() + len - 1 };
                self.tail_chunks.push(id);
                // In a table that is emptied, no row is left to follow.
                if source.leaving < table.len() {
                    let rows = (first_row..len).rev().map(|row| Location::new(id, row));
                    let numbered = rows.zip(self.tail.len() as u32..);
                    self.tail.extend(numbered.map(|(origin, occupant)| TailRow {
                        origin,
                        current: origin,
                        occupant,
                    }));
                }
                if first_row > 0 {
                    source.remaining = (number + 1, first_row);
                    break;
                }
            }
            source.tail = start..self.tail.len();
        }
    }

    /// Follows the removal of each of `rows` in turn, which are where they were at the start.
    pub(crate) fn remove(&mut self, table: TableId, rows: &[Location]) {
        let found = self.sources.binary_search_by_key(&table.index(), |source| source.table);
        let source = found.ok().map(|index| &mut self.sources[index]);
        let Some(source) = source.filter(|source| !source.tail.is_empty()) else { return };
        let tail = &mut self.tail[..];
        let tail_index = |at: Location| {
            let ChunkTail { first_row, base } = self.chunk_tails[at.chunk().index()];
            (at.row() >= first_row).then(|| base - at.row())
        };
        for (&origin, end) in rows.iter().zip(source.tail.start + source.removed..) {
            let gap = match tail_index(origin) {
                Some(index) => core::mem::replace(&mut tail[index].current, Location::NOWHERE),
                None => origin,
            };
            let last = tail[end].occupant;
            // Unless the row that leaves is itself the last.
            if tail[last as usize].current != Location::NOWHERE {
                tail[last as usize].current = gap;
                if let Some(index) = tail_index(gap) {
                    tail[index].occupant = last;
                }
            }
        }
        source.removed += rows.len();
    }

    /// Whether the chunk, which is of a source, ends up with no rows.
    pub(crate) fn empties(&self, chunk: ChunkId) -> bool {
        self.chunk_tails[chunk.index()].first_row == 0
    }

    /// # Safety
    /// As for [`Rows::refill`].
    pub(crate) unsafe fn apply(&self, Rows { book, arena, catalog, .. }: &mut Rows, now: Tick) {
        for source in &self.sources {
            debug_assert!(source.tail.is_empty() || source.removed == source.leaving);
            let table = &mut catalog[TableId::new(source.table as u32)];
            let staying = self.tail[source.tail.clone()]
                .iter()
                .filter(|row| row.current != Location::NOWHERE);
            let kinds = core::iter::once(PageKind::IDS)
                .chain(table.columns().iter().map(|column| column.kind()));
            for (number, kind) in kinds.enumerate().filter(|(_, kind)| !kind.is_tag()) {
                let place = |at: Location| (&arena[at.chunk()].pages()[number], at.row());
                // SAFETY: rows move from the tail into gaps before it, within one table. A chunk
                // that was handed over had neither a row that stays nor a gap to fill.
                unsafe {
                    copy_rows(
                        kind,
                        staying.clone().map(|row| [place(row.origin), place(row.current)]),
                    )
                };
            }
            for &TailRow { current, .. } in staying {
                let chunk = &mut arena[current.chunk()];
                book.relocate(chunk.entities()[current.row()], current);
                // SAFETY: the length stays.
                unsafe { chunk.set_len(chunk.len(), now) };
            }
            // SAFETY: `find_tails` took these numbers from the table, which has not changed since.
            unsafe { table.truncate(arena, source.leaving, source.remaining, now) };
        }
    }
}
