//! Adding, removing and moving one row.

use shoal_chunk::{Chunk, Page, copy_value};
use shoal_ids::{Entity, Location, Tick};

use crate::{Arena, Table};

impl Table {
    /// Appends a row for `entity`, with its other columns unwritten.
    ///
    /// # Safety
    /// `arena` is the one that the table always uses. The caller writes the row before any read.
    #[inline(always)]
    pub unsafe fn push_row(&mut self, arena: &mut Arena, entity: Entity, now: Tick) -> Location {
        let id = self.open_chunk(arena, 1);
        // SAFETY: the table's chunks are in the arena, and that is the open one.
        let row = unsafe {
            self.push_into(arena.chunks_mut().get_unchecked_mut(id.index()), entity, now)
        };
        Location::new(id, row)
    }

    /// # Safety
    /// `chunk` is what [`Self::open_chunk`] just named. The caller writes the row before any read.
    #[inline(always)]
    pub(crate) unsafe fn push_into(
        &mut self,
        chunk: &mut Chunk,
        entity: Entity,
        now: Tick,
    ) -> usize {
        let row = chunk.len();
        self.len += 1;
        // SAFETY: an open chunk has room for the row, whose id is written before it counts.
        unsafe {
            chunk.entities_ptr().add(row).write(entity);
            chunk.set_len(row + 1, now);
        }
        row
    }

    /// Removes a row by moving the table's last row into it, and gives the entity that moved.
    ///
    /// So only the last chunk gets thinner. The row's values are forgotten.
    ///
    /// # Safety
    /// `arena` is the one that the table always uses, and `at` is one of the table's rows.
    #[inline(always)]
    pub unsafe fn remove_row(
        &mut self,
        arena: &mut Arena,
        at: Location,
        now: Tick,
    ) -> Option<Entity> {
        let count = self.moved_pages as usize;
        // SAFETY: the caller makes the same promise, and both chunks have the table's pages.
        unsafe {
            self.swap_remove(
                arena,
                at,
                now,
                #[inline(always)]
                |pages, hole, last_pages, last| {
                    for number in 1..count {
                        let (page, last_page) =
                            (pages.get_unchecked(number), last_pages.get_unchecked(number));
                        copy_value(last_page.row(last), page.row(hole), page.kind().size());
                    }
                },
            )
        }
    }

    /// [`remove_row`](Self::remove_row) for a table of one column, with a constant size.
    ///
    /// # Safety
    /// As for `remove_row`; and the table has one column, whose values take `size` bytes.
    #[inline(always)]
    pub(crate) unsafe fn remove_only_value(
        &mut self,
        arena: &mut Arena,
        at: Location,
        size: usize,
        now: Tick,
    ) -> Option<Entity> {
        debug_assert!(self.columns.len() == 1 && self.columns[0].kind().size() == size);
        // SAFETY: the caller makes the same promise, and vouches for the column.
        unsafe {
            self.swap_remove(
                arena,
                at,
                now,
                #[inline(always)]
                |pages, hole, last_pages, last| {
                    let [to, from] = [pages, last_pages].map(|pages| pages.get_unchecked(1).data());
                    copy_value(from.add(last * size), to.add(hole * size), size);
                },
            )
        }
    }

    /// Moves a row to the end of `target`, and closes the gap as [`remove_row`](Self::remove_row)
    /// does. Gives the row's new location, and the entity that took its place.
    ///
    /// # Safety
    /// As for `remove_row` and [`push_row`](Self::push_row). `destinations` has, for each column, the
    /// target's page of the same kind, or zero to forget the value.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn move_row(
        &mut self,
        arena: &mut Arena,
        at: Location,
        target: &mut Table,
        destinations: &[u32],
        now: Tick,
    ) -> (Location, Option<Entity>) {
        debug_assert_eq!(destinations.len(), self.columns.len());
        let id = target.open_chunk(arena, 1);
        // SAFETY: the chunk is in the arena and has room. It is of another table, so its row is
        // distinct from this table's, and `swap_remove` leaves its list of pages in place. Each page
        // indexed is one that its table has.
        unsafe {
            let chunks = arena.chunks_mut();
            let entity = *chunks.get_unchecked(at.chunk().index()).entities_ptr().add(at.row());
            let into = chunks.get_unchecked_mut(id.index());
            let (row, into_pages) = (target.push_into(into, entity, now), into.pages().as_ptr());
            if self.stamped {
                copy_stamps_to_target(chunks, at, Location::new(id, row), destinations);
            }
            let count = self.moved_pages as usize;
            let moved = self.swap_remove(
                arena,
                at,
                now,
                #[inline(always)]
                |pages, hole, last_pages, last| {
                    for number in 1..count {
                        let page = pages.get_unchecked(number);
                        let size = page.kind().size();
                        let gap = page.data().add(hole * size);
                        let tail = last_pages.get_unchecked(number).data().add(last * size);
                        let to = *destinations.get_unchecked(number - 1) as usize;
                        if to != 0 {
                            copy_value(gap, (*into_pages.add(to)).data().add(row * size), size);
                        }
                        copy_value(tail, gap, size);
                    }
                },
            );
            (Location::new(id, row), moved)
        }
    }

    /// Fills the row at `at` from the table's last, which may be the same, and gives the entity
    /// that moved. `copy` moves the values: it gets the gap's pages and row, then the last's.
    ///
    /// # Safety
    /// As for [`Self::remove_row`].
    #[inline(always)]
    unsafe fn swap_remove(
        &mut self,
        arena: &mut Arena,
        at: Location,
        now: Tick,
        copy: impl FnOnce(&[Page], usize, &[Page], usize),
    ) -> Option<Entity> {
        debug_assert!(self.chunks.contains(&at.chunk()) && at.row() < arena[at.chunk()].len());
        debug_assert_eq!(self.chunks.last(), Some(&self.last));
        let chunks = arena.chunks_mut();
        // SAFETY: the table has a row, so it has a last chunk, and its chunks are in the arena.
        // Both have its pages, and both rows are in use. No length rises.
        unsafe {
            let last_id = self.last;
            let hole = chunks.get_unchecked_mut(at.chunk().index());
            hole.set_len(hole.len(), now);
            let last = chunks.get_unchecked_mut(last_id.index());
            let last_row = last.len() - 1;
            last.set_len(last_row, now);
            self.len -= 1;

            let [hole, last] = [at.chunk(), last_id].map(|id| chunks.get_unchecked(id.index()));
            let last_entity = last.entities_ptr().add(last_row).read();
            hole.entities_ptr().add(at.row()).write(last_entity);
            copy(hole.pages(), at.row(), last.pages(), last_row);
            if self.stamped {
                copy_stamps(hole.pages(), at.row(), last.pages(), last_row);
            }
            if last_row == 0 {
                self.recycle_last_chunk(arena);
            }
            (at != Location::new(last_id, last_row)).then_some(last_entity)
        }
    }
}

#[cold]
#[inline(never)]
fn copy_stamps_to_target(chunks: &[Chunk], from: Location, to: Location, destinations: &[u32]) {
    let [source, target] = [from, to].map(|at| chunks[at.chunk().index()].pages());
    for (page, &number) in source[1..].iter().zip(destinations) {
        target[number as usize].copy_stamps(to.row(), page, from.row());
    }
}

#[cold]
#[inline(never)]
fn copy_stamps(pages: &[Page], row: usize, sources: &[Page], from: usize) {
    pages.iter().zip(sources).for_each(|(page, source)| page.copy_stamps(row, source, from));
}
