//! The chunks that share one set of columns.

mod single;

use alloc::boxed::Box;
use alloc::vec::Vec;

use shoal_ids::{CHUNK_ROWS, ChunkId, ComponentId, Entity, TableId, Tick};
use smallvec::SmallVec;

use crate::{Arena, Column};

const NO_CHUNK: ChunkId = ChunkId::new(u32::MAX);

/// The capacity that a chunk of `rows` rows gets: a power of two, from 4 to 4,096.
#[inline]
pub fn capacity_for(rows: usize) -> usize {
    rows.clamp(4, CHUNK_ROWS).next_power_of_two()
}

/// An ordered list of chunks with the same columns. Column `n` is each chunk's page `n + 1`.
///
/// Between operations no listed chunk is empty. Which chunk a row lands in depends on row counts
/// alone, never on capacities. A table drops no values: its owner does.
///
/// The unsafe methods that add, move or remove a row, here and on a sparse set, also require that
/// no listed chunk was emptied, resized or given other pages except through the table.
#[derive(Debug)]
pub struct Table {
    chunks: SmallVec<[ChunkId; 4]>,
    /// The last of `chunks`, or an id of no chunk. Single moves read this, not the list.
    last: ChunkId,
    /// The one entry of `chunks`, or an id of no chunk if it has more or none.
    only: ChunkId,
    len: usize,
    id: TableId,
    /// The pages before this one are all that a row move has to copy.
    moved_pages: u32,
    needs_drop: bool,
    stamped: bool,
    columns: Box<[Column]>,
    /// Empty chunks that still have their pages.
    spares: Vec<ChunkId>,
}

impl Table {
    /// An empty table. Row moves are fastest with the tags last.
    pub fn new(id: TableId, columns: impl Into<Box<[Column]>>) -> Self {
        let columns: Box<[Column]> = columns.into();
        let last_moved = columns.iter().rposition(|column| !column.kind().is_tag());
        Self {
            chunks: SmallVec::new(),
            last: NO_CHUNK,
            only: NO_CHUNK,
            len: 0,
            id,
            moved_pages: last_moved.map_or(1, |column| column as u32 + 2),
            needs_drop: columns.iter().any(Column::needs_drop),
            stamped: columns.iter().any(|column| column.kind().is_stamped()),
            columns,
            spares: Vec::new(),
        }
    }

    /// The id that its chunks carry.
    #[inline]
    pub fn id(&self) -> TableId {
        self.id
    }

    /// The number of rows.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no rows.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The chunks, in visiting order.
    #[inline(always)]
    pub fn chunks(&self) -> &[ChunkId] {
        &self.chunks
    }

    /// The table's chunk if it has exactly one, and otherwise an id that no arena has. Most tables
    /// are small, and this spares a walk over them the reading of a list.
    #[doc(hidden)]
    #[inline(always)]
    pub fn only_chunk(&self) -> ChunkId {
        self.only
    }

    /// The columns.
    #[inline]
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// Whether any column has a destructor.
    #[inline]
    pub fn needs_drop(&self) -> bool {
        self.needs_drop
    }

    /// Which of each chunk's pages holds `component`.
    pub fn page_of(&self, component: ComponentId) -> Option<usize> {
        Some(self.columns.iter().position(|column| column.component() == component)? + 1)
    }

    /// The last chunk, with room for `rows` more or as many as a chunk can take.
    ///
    /// If the last is full, this starts a new one, which the caller must then put a row in.
    #[doc(hidden)]
    #[inline(always)]
    pub fn open_chunk(&mut self, arena: &mut Arena, rows: usize) -> ChunkId {
        debug_assert_eq!(self.chunks.last().unwrap_or(&NO_CHUNK), &self.last);
        match arena.chunks().get(self.last.index()) {
            Some(last) if last.len() + rows <= last.capacity() => self.last,
            _ => self.make_room(arena, rows),
        }
    }

    /// How many rows the last chunk can still take, if there is one.
    #[doc(hidden)]
    pub fn room_in_last(&self, arena: &Arena) -> usize {
        self.chunks.last().map_or(0, |&last| CHUNK_ROWS - arena[last].len())
    }

    /// Counts rows that the caller put into or took out of the listed chunks.
    #[doc(hidden)]
    #[inline]
    pub fn count_rows(&mut self, change: isize) {
        self.len = self.len.wrapping_add_signed(change);
    }

    /// Appends a chunk that already has this table's pages.
    #[doc(hidden)]
    pub fn append_chunk(&mut self, arena: &mut Arena, id: ChunkId) {
        let kinds = arena[id].pages()[1..].iter().map(|page| page.kind());
        debug_assert!(kinds.eq(self.columns.iter().map(Column::kind)));
        arena[id].set_table(self.id);
        self.len += arena[id].len();
        self.chunks.push(id);
        self.cache_last();
    }

    /// Removes from the list the chunks that went to another table or are empty, and merges thin neighbours.
    ///
    /// Two neighbours merge if their rows fit in one chunk, keeping their order. `on_move` is
    /// given the entities that moved, with their new chunk and first row.
    ///
    /// # Safety
    /// `arena` is the one that the table always uses, and every row in use is written.
    #[doc(hidden)]
    pub unsafe fn merge_thin_chunks(
        &mut self,
        arena: &mut Arena,
        now: Tick,
        mut on_move: impl FnMut(&[Entity], ChunkId, usize),
    ) {
        let mut kept: usize = 0;
        for index in 0..self.chunks.len() {
            let id = self.chunks[index];
            if arena[id].table() != self.id {
                continue;
            }
            let rows = arena[id].len();
            let previous = kept.checked_sub(1).map(|last| self.chunks[last]);
            match previous.filter(|&previous| arena[previous].len() + rows <= CHUNK_ROWS) {
                _ if rows == 0 => self.recycle_chunk(arena, id),
                Some(previous) => {
                    let start = arena[previous].len();
                    // SAFETY: both chunks are this table's, distinct, and fit in one.
                    unsafe { merge(arena, previous, id, now) };
                    on_move(&arena[previous].entities()[start..], previous, start);
                    self.recycle_chunk(arena, id);
                }
                None => {
                    self.chunks[kept] = id;
                    kept += 1;
                }
            }
        }
        self.chunks.truncate(kept);
        self.cache_last();
    }

    /// Forgets the last `rows` rows, leaving the first `chunks` chunks with `last_len` rows in the
    /// last of them. Later chunks may have been handed over to another table already.
    ///
    /// # Safety
    /// `arena` is the one that the table always uses, and the three numbers agree. `last_len` is
    /// not zero unless `chunks` is, and is no more than that chunk has.
    #[doc(hidden)]
    pub unsafe fn truncate(
        &mut self,
        arena: &mut Arena,
        rows: usize,
        (chunks, last_len): (usize, usize),
        now: Tick,
    ) {
        self.len -= rows;
        while self.chunks.len() > chunks {
            if let Some(id) = self.chunks.pop().filter(|&id| arena[id].table() == self.id) {
                // SAFETY: the length only falls.
                unsafe { arena[id].set_len(0, now) };
                self.recycle_chunk(arena, id);
            }
        }
        if let Some(&last) = self.chunks.last().filter(|&&last| arena[last].len() != last_len) {
            // SAFETY: the length only falls.
            unsafe { arena[last].set_len(last_len, now) };
        }
        self.cache_last();
    }

    /// Makes sure that `rows` more can be added with no allocation of pages.
    pub fn reserve(&mut self, arena: &mut Arena, rows: usize) {
        let in_last = rows.min(self.room_in_last(arena));
        if in_last > 0 {
            self.open_chunk(arena, in_last);
        }
        let beyond = rows - in_last;
        let capacity = if self.is_empty() { capacity_for(beyond) } else { CHUNK_ROWS };
        while self.spares.len() < beyond.div_ceil(CHUNK_ROWS) {
            self.spares.push(self.allocate(arena, capacity));
        }
        for &spare in self.spares.iter().rev().take(beyond.div_ceil(CHUNK_ROWS)) {
            grow(arena, spare, capacity);
        }
    }

    /// Gives one spare chunk's pages to the pool, if there is one.
    #[doc(hidden)]
    pub fn release_spare(&mut self, arena: &mut Arena) {
        if let Some(spare) = self.spares.pop() {
            arena.release(spare);
        }
    }

    /// Releases the spares, and trims every chunk to less than twice its rows. No row moves.
    pub fn shrink(&mut self, arena: &mut Arena) {
        core::mem::take(&mut self.spares).into_iter().for_each(|spare| arena.release(spare));
        for &id in &self.chunks {
            let (chunk, pool) = arena.with_pool(id);
            chunk.resize(chunk.len().next_power_of_two(), pool);
        }
        self.chunks.shrink_to_fit();
    }

    /// Changes the id of the table, and of its chunks.
    #[doc(hidden)]
    pub fn renumber(&mut self, arena: &mut Arena, id: TableId) {
        self.id = id;
        self.chunks.iter().chain(&self.spares).for_each(|&chunk| arena[chunk].set_table(id));
    }

    /// Empties the list of chunks, and hands them to the caller with their rows.
    #[doc(hidden)]
    pub fn take_chunks(&mut self) -> impl Iterator<Item = ChunkId> + use<> {
        (self.len, self.last, self.only) = (0, NO_CHUNK, NO_CHUNK);
        core::mem::take(&mut self.chunks).into_iter()
    }

    /// Drops every value in place. If a destructor panics, the rest leak.
    ///
    /// # Safety
    /// `arena` is the one that the table always uses, every row is written, and none is used again.
    pub unsafe fn drop_values(&self, arena: &Arena) {
        for chunk in self.chunks.iter().filter(|_| self.needs_drop).map(|&id| &arena[id]) {
            for (page, column) in chunk.pages()[1..].iter().zip(&self.columns) {
                // SAFETY: the page is this column's, and the caller gives up its rows.
                unsafe { column.drop_values(page.data(), chunk.len()) };
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn make_room(&mut self, arena: &mut Arena, rows: usize) -> ChunkId {
        let id = match self.chunks.last() {
            Some(&last) if arena[last].len() < CHUNK_ROWS => last,
            last => {
                // Only a first chunk starts small, so growth never moves a full one.
                let capacity = if last.is_some() { CHUNK_ROWS } else { capacity_for(rows) };
                let id = self.spares.pop().unwrap_or_else(|| self.allocate(arena, capacity));
                self.chunks.push(id);
                self.cache_last();
                id
            }
        };
        grow(arena, id, arena[id].len() + rows);
        id
    }

    fn allocate(&self, arena: &mut Arena, capacity: usize) -> ChunkId {
        let id = arena.allocate();
        let (chunk, pool) = arena.with_pool(id);
        chunk.resize(capacity, pool);
        chunk.set_table(self.id);
        // SAFETY: the ids page stays first, there are no rows, and making a page never unwinds.
        unsafe {
            chunk.edit_pages(|pages| {
                pages.reserve_exact(self.columns.len());
                pages.extend(self.columns.iter().map(|column| pool.take(column.kind(), capacity)));
            });
        }
        id
    }

    #[cold]
    #[inline(never)]
    fn recycle_last_chunk(&mut self, arena: &mut Arena) {
        if let Some(last) = self.chunks.pop() {
            self.cache_last();
            self.recycle_chunk(arena, last);
        }
    }

    fn cache_last(&mut self) {
        self.last = self.chunks.last().copied().unwrap_or(NO_CHUNK);
        self.only = if self.chunks.len() == 1 { self.last } else { NO_CHUNK };
    }

    /// One spare is kept, so that a row that comes and goes does not allocate each time.
    fn recycle_chunk(&mut self, arena: &mut Arena, id: ChunkId) {
        if self.spares.is_empty() { self.spares.push(id) } else { arena.release(id) }
    }
}

#[inline]
fn grow(arena: &mut Arena, id: ChunkId, rows: usize) {
    let (chunk, pool) = arena.with_pool(id);
    if chunk.capacity() < rows.min(CHUNK_ROWS) {
        chunk.resize(capacity_for(rows), pool);
    }
}

/// Moves all rows of `from` to the end of `into`.
///
/// # Safety
/// The chunks are distinct, have pages of the same kinds, and their rows fit in one.
unsafe fn merge(arena: &mut Arena, into: ChunkId, from: ChunkId, now: Tick) {
    let (start, rows) = (arena[into].len(), arena[from].len());
    grow(arena, into, start + rows);
    // SAFETY: `into` has grown to hold the rows, whose ids are copied with the first page.
    unsafe {
        for (target, source) in arena[into].pages().iter().zip(arena[from].pages()) {
            target.copy_run(start, source, 0..rows);
        }
        arena[into].set_len(start + rows, now);
        arena[from].set_len(0, now);
    }
}

#[cfg(test)]
mod tests {
    use shoal_ids::{IdPool, Location};

    use super::*;

    #[test]
    fn a_removal_thins_only_the_last_chunk() {
        let (mut arena, mut pool) = (Arena::new(), IdPool::new());
        let mut table = Table::new(TableId::new(0), []);
        let ids: Vec<_> = (0..=CHUNK_ROWS).map(|_| pool.allocate()).collect();
        // SAFETY: there is one arena, the table has no columns, and row 0 is in use.
        let moved = unsafe {
            ids.iter().for_each(|&id| _ = table.push_row(&mut arena, id, Tick::ZERO));
            table.remove_row(&mut arena, Location::new(table.chunks()[0], 0), Tick::ZERO)
        };
        assert_eq!(moved, ids.last().copied());
        assert_eq!((table.chunks().len(), table.len()), (1, CHUNK_ROWS));
        assert_eq!(arena[table.chunks()[0]].entities()[..2], [ids[CHUNK_ROWS], ids[1]]);
    }
}
