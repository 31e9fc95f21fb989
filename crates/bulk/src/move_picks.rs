//! Moves of many rows at once.

use shoal_arch::{EdgeId, Origin, Transition};
use shoal_chunk::{Chunk, Page, PagePool};
use shoal_ids::{CHUNK_ROWS, Entity, Location, Tick};

use crate::{Pick, Rows};

/// Fewer rows than this are copied into a chunk rather than given one of their own.
pub(crate) const MIN_ROWS_FOR_OWN_CHUNK: usize = 256;

impl Rows {
    /// Moves the picked rows along `edge`. Call [`finish`](Self::finish) after the last pick.
    ///
    /// `added` has a page for each component of the added bundle, with a value for each picked row.
    /// The values of new columns move into the table, and their page may be taken.
    ///
    /// # Safety
    /// The pick is of rows in use, in the edge's source table, which is not its target. Since the
    /// last `finish`, no row has entered that table. `added` is as described, each page of the
    /// kind of its component's column.
    pub unsafe fn move_pick(
        &mut self,
        pick: &Pick,
        edge: EdgeId,
        added: &mut [Option<Page>],
        now: Tick,
    ) {
        let (transition, tables) = self.catalog.transition_and_tables(edge);
        let (source, target) = (transition.source(), transition.target());
        debug_assert!(source != target && self.arena[pick.chunk()].table() == source);
        self.tables_to_merge.extend([source, target]);
        tables[source.index()].count_rows(-(pick.count() as isize));
        let target = &mut tables[target.index()];

        if pick.count() == self.arena[pick.chunk()].len() {
            let (chunk, pool) = self.arena.with_pool(pick.chunk());
            // SAFETY: the chunk is of the source table, and `added` has a value for each row.
            unsafe { hand_over(chunk, transition, added, pool, &mut self.detached_pages, now) };
            return target.append_chunk(&mut self.arena, pick.chunk());
        }

        let mut done = 0;
        while done < pick.count() {
            let id = target.open_chunk(&mut self.arena, pick.count() - done);
            let (from, into) = (&self.arena[pick.chunk()], &self.arena[id]);
            let start = into.len();
            let count = (pick.count() - done).min(into.capacity() - start);
            self.moves.plan_gather(pick.mask(), done, count, start);
            // SAFETY: the chunks are of the transition's two tables, the target has room for the
            // rows, and the ids are copied before they count.
            unsafe {
                self.moves.apply(&from.pages()[0], &into.pages()[0]);
                for (page, &to) in from.pages()[1..].iter().zip(transition.destinations()) {
                    if to != 0 && !page.kind().is_tag() {
                        self.moves.apply(page, &into.pages()[to as usize]);
                    }
                }
                copy_added(transition, added, done..done + count, into, now);
                self.arena[id].set_len(start + count, now);
            }
            self.book.insert_run(&self.arena[id].entities()[start..], id, start);
            target.count_rows(count as isize);
            done += count;
        }
        // SAFETY: the pick is of rows in use.
        unsafe { self.compact(pick, now) };
    }

    /// Removes the picked rows and their addresses. Call [`finish`](Self::finish) after the last.
    ///
    /// # Safety
    /// The pick is of rows in use, in one of the catalog's tables.
    pub unsafe fn remove_pick(&mut self, pick: &Pick, now: Tick) {
        let chunk = &mut self.arena[pick.chunk()];
        self.tables_to_merge.push(chunk.table());
        self.catalog[chunk.table()].count_rows(-(pick.count() as isize));
        if pick.count() == chunk.len() {
            self.book.remove_many(chunk.entities());
            // SAFETY: the length only falls.
            unsafe { chunk.set_len(0, now) };
        } else {
            pick.mask().iter().for_each(|row| self.book.remove(chunk.entities()[row]));
            // SAFETY: the pick is of rows in use.
            unsafe { self.compact(pick, now) };
        }
    }

    /// Ends a series of picks: drops the chunks that they emptied, and merges neighbours that fit in one.
    ///
    /// # Safety
    /// Every row in use is written.
    pub unsafe fn finish(&mut self, now: Tick) {
        self.tables_to_merge.sort_unstable();
        self.tables_to_merge.dedup();
        for table in self.tables_to_merge.drain(..) {
            let on_move = |moved: &[Entity], chunk, row| self.book.insert_run(moved, chunk, row);
            // SAFETY: the arena is the catalog's own, and the caller vouches for the rows.
            unsafe { self.catalog[table].merge_thin_chunks(&mut self.arena, now, on_move) };
        }
    }

    /// Gives each of `entities` a row at the end of the edge's target table.
    ///
    /// `added` is as for [`move_pick`](Self::move_pick), with a value for each entity.
    ///
    /// # Safety
    /// The edge starts at the root table. There are at most 4,096 entities, whose slots are
    /// distinct and have no rows. `added` is as `move_pick` requires.
    pub unsafe fn append(
        &mut self,
        entities: &[Entity],
        edge: EdgeId,
        added: &mut [Option<Page>],
        now: Tick,
    ) {
        let (transition, tables) = self.catalog.transition_and_tables(edge);
        let table = &mut tables[transition.target().index()];
        debug_assert!(entities.len() <= CHUNK_ROWS);

        if entities.len() >= MIN_ROWS_FOR_OWN_CHUNK && table.room_in_last(&self.arena) == 0 {
            // The new pages replace a spare chunk, whose pages then serve the next batch.
            table.release_spare(&mut self.arena);
            let id = self.arena.allocate();
            let (chunk, pool) = self.arena.with_pool(id);
            chunk.resize(shoal_colstore::capacity_for(entities.len()), pool);
            // SAFETY: the ids fit and are written before they count. The chunk then has the root
            // table's pages, and `added` has a value for each row.
            unsafe {
                chunk.entities_ptr().copy_from_nonoverlapping(entities.as_ptr(), entities.len());
                chunk.set_len(entities.len(), now);
                hand_over(chunk, transition, added, pool, &mut self.detached_pages, now);
            }
            table.append_chunk(&mut self.arena, id);
            return self.book.insert_run(entities, id, 0);
        }

        let mut done = 0;
        while done < entities.len() {
            let id = table.open_chunk(&mut self.arena, entities.len() - done);
            let chunk = &mut self.arena[id];
            let start = chunk.len();
            let run = &entities[done..entities.len().min(done + chunk.capacity() - start)];
            // SAFETY: the chunk is the target's and has room, and the ids are written first.
            unsafe {
                chunk.entities_ptr().add(start).copy_from_nonoverlapping(run.as_ptr(), run.len());
                copy_added(transition, added, done..done + run.len(), chunk, now);
                chunk.set_len(start + run.len(), now);
            }
            self.book.insert_run(run, id, start);
            table.count_rows(run.len() as isize);
            done += run.len();
        }
    }

    /// Closes the holes that the picked rows leave.
    ///
    /// # Safety
    /// The pick is of rows in use.
    unsafe fn compact(&mut self, pick: &Pick, now: Tick) {
        let chunk = &mut self.arena[pick.chunk()];
        self.moves.plan_compaction(pick.mask(), chunk.len());
        // SAFETY: rows move from beyond the new end into holes before it, so no row is both.
        unsafe {
            for page in chunk.pages().iter().filter(|page| !page.kind().is_tag()) {
                self.moves.apply(page, page);
            }
            chunk.set_len(chunk.len() - pick.count(), now);
        }
        let entities = chunk.entities();
        for (_, row) in self.moves.iter() {
            self.book.relocate(entities[row], Location::new(pick.chunk(), row));
        }
    }
}

/// Turns a chunk of the transition's source into one of its target, moving no value.
///
/// # Safety
/// The chunk has the source's pages. Each new column has a page in `added`, with a value per row.
pub(crate) unsafe fn hand_over(
    chunk: &mut Chunk,
    transition: &Transition,
    added: &mut [Option<Page>],
    pool: &mut PagePool,
    detached: &mut alloc::vec::Vec<Page>,
    now: Tick,
) {
    let len = chunk.len();
    let rearrange = |pages: &mut alloc::vec::Vec<Page>| {
        detached.extend(pages.drain(1..));
        let mut old = (1..).zip(detached.drain(..));
        for &origin in transition.origins() {
            match origin {
                Origin::Part(part) => {
                    pages.extend(
                        added[part as usize].take().inspect(|page| page.mark_added(0..len, now)),
                    );
                }
                Origin::Page(wanted) => {
                    for (index, page) in old.by_ref() {
                        if index == wanted {
                            pages.push(page);
                            break;
                        }
                        pool.give(page);
                    }
                }
            }
        }
        old.for_each(|(_, page)| pool.give(page));
    };
    // SAFETY: the ids page stays, every page holds the rows in use, and nothing here unwinds.
    unsafe { chunk.edit_pages(rearrange) };
}

/// Copies the new values `rows` of each new column to just after the chunk's last row.
///
/// # Safety
/// The chunk is of the transition's target and has room. Each new column has those rows in `added`.
pub(crate) unsafe fn copy_added(
    transition: &Transition,
    added: &[Option<Page>],
    rows: core::ops::Range<usize>,
    chunk: &Chunk,
    now: Tick,
) {
    for (page, &origin) in chunk.pages()[1..].iter().zip(transition.origins()) {
        if let Origin::Part(part) = origin
            && let Some(new_values) = &added[part as usize]
        {
            let bytes = rows.len() * page.kind().size();
            // SAFETY: both pages are of this component, distinct, and hold the ranges.
            unsafe {
                page.row(chunk.len()).copy_from_nonoverlapping(new_values.row(rows.start), bytes)
            };
            page.mark_added(chunk.len()..chunk.len() + rows.len(), now);
        }
    }
}
