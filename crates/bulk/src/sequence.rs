//! Moving a list of rows column by column, to exactly where single moves would put them.
//!
//! A single move appends the row to its new table, and fills its gap from the old table's last row.
//! Here the rows are first copied out, in the order of the list. The gaps are then filled all at
//! once, from a plan that [`Refill`] worked out on row numbers.

use alloc::vec::Vec;
use core::ops::Range;

use shoal_arch::{Catalog, EdgeId};
use shoal_chunk::{Page, copy_rows};
use shoal_ids::{CHUNK_ROWS, Entity, Location, TableId, Tick};

use crate::move_picks::{MIN_ROWS_FOR_OWN_CHUNK, copy_added, hand_over};
use crate::refill::Refill;
use crate::{Picks, Rows};

/// Distinct rows in the order that they are to be edited. Keep it to reuse its memory.
#[derive(Debug, Default)]
pub struct Sequence {
    rows: Vec<Location>,
    stretches: Vec<Stretch>,
    groups: Vec<usize>,
    picks: Picks,
    refill: Refill,
}

/// Consecutive rows of a [`Sequence`] that are in one table and in one group.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stretch {
    /// Their positions in the sequence.
    pub positions: Range<usize>,
    /// Their table.
    pub table: TableId,
    /// Their group, and the row there of the first one's new values.
    pub values: (usize, usize),
    /// Whether they are all the rows of one chunk, in order, and so a group by themselves.
    whole_chunk: bool,
}

impl Sequence {
    /// The address of each entity when the sequence was made.
    pub fn rows(&self) -> &[Location] {
        &self.rows
    }

    /// The rows, cut wherever the table or the group changes.
    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// The sizes of the groups that new values come in: one page a component for each.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// Counts the last `count` rows into a stretch and a group.
    #[inline(always)]
    fn extend_stretches(&mut self, table: TableId, count: usize, whole_chunk: bool) {
        let end = self.rows.len();
        let mut values = (self.groups.len(), 0);
        match self.stretches.last_mut().zip(self.groups.last_mut()) {
            Some((last, size)) if !(whole_chunk || last.whole_chunk) && *size < CHUNK_ROWS => {
                values = (last.values.0, *size);
                *size += 1;
                if last.table == table {
                    last.positions.end = end;
                    return;
                }
            }
            _ => self.groups.push(count),
        }
        self.stretches.push(Stretch { positions: end - count..end, table, values, whole_chunk });
    }
}

impl Rows {
    /// Makes `sequence` the rows of `entities`, stopping before the first that is dead or repeated.
    pub fn start_sequence(&self, entities: &[Entity], sequence: &mut Sequence) {
        sequence.rows.clear();
        sequence.stretches.clear();
        sequence.groups.clear();
        sequence.picks.clear();
        let book = self.book.view();
        while let rest @ [first, ..] = &entities[sequence.rows.len()..]
            && let Some(at) = book.get(*first)
        {
            let chunk = &self.arena[at.chunk()];
            // Handles that a query recorded follow their chunk, so most need no address.
            if at.row() == 0
                && chunk.len() >= MIN_ROWS_FOR_OWN_CHUNK
                && !sequence.picks.has_rows_of(at.chunk())
                && rest.starts_with(chunk.entities())
            {
                sequence.picks.insert_first(at.chunk(), chunk.len());
                sequence.rows.extend((0..chunk.len()).map(|row| Location::new(at.chunk(), row)));
                sequence.extend_stretches(chunk.table(), chunk.len(), true);
            } else if sequence.picks.insert(at) {
                sequence.rows.push(at);
                sequence.extend_stretches(chunk.table(), 1, false);
            } else {
                break;
            }
        }
    }

    /// Works out which rows will fill the gaps. `leaves` tells whether the edit takes a table's
    /// rows out of it.
    pub fn plan_refill(
        &mut self,
        sequence: &mut Sequence,
        leaves: &mut dyn FnMut(&mut Catalog, TableId) -> bool,
    ) {
        let Sequence { rows, stretches, picks, refill, .. } = sequence;
        let counts =
            picks.picks().iter().map(|pick| (self.arena[pick.chunk()].table(), pick.count()));
        refill.start(counts.filter(|&(table, _)| leaves(&mut self.catalog, table)));
        refill.find_tails(&self.catalog, &self.arena);
        for stretch in stretches {
            refill.remove(stretch.table, &rows[stretch.positions.clone()]);
        }
    }

    /// Appends a stretch's rows to the edge's target. Their old rows stay until [`Self::refill`].
    ///
    /// `added` has the pages of the stretch's group, as for [`move_pick`](Self::move_pick).
    ///
    /// # Safety
    /// The refill is planned, with this stretch's table as one that rows leave. Since then nothing
    /// has moved but the stretches before this one, each once, and into none of those tables. The
    /// edge starts at the stretch's table, and `added` is as described.
    pub unsafe fn move_stretch(
        &mut self,
        sequence: &Sequence,
        stretch: &Stretch,
        edge: EdgeId,
        added: &mut [Option<Page>],
        now: Tick,
    ) {
        let (transition, tables) = self.catalog.transition_and_tables(edge);
        debug_assert!(transition.source() == stretch.table && transition.target() != stretch.table);
        let target = &mut tables[transition.target().index()];
        let (mut rows, mut first_value) =
            (&sequence.rows[stretch.positions.clone()], stretch.values.1);

        // Single moves would start a new chunk with these rows, and leave none in the old one.
        let id = rows[0].chunk();
        if stretch.whole_chunk
            && target.room_in_last(&self.arena) == 0
            && sequence.refill.empties(id)
        {
            let (chunk, pool) = self.arena.with_pool(id);
            // SAFETY: the chunk is of the source table, `added` has a value for each of its rows,
            // and its length stays.
            unsafe {
                hand_over(chunk, transition, added, pool, &mut self.detached_pages, now);
                chunk.set_len(rows.len(), now);
            }
            return target.append_chunk(&mut self.arena, id);
        }

        while !rows.is_empty() {
            let id = target.open_chunk(&mut self.arena, rows.len());
            let (chunks, into) = (self.arena.chunks(), &self.arena[id]);
            let (start, run);
            start = into.len();
            (run, rows) = rows.split_at(rows.len().min(into.capacity() - start));
            let kept = (1..).zip(transition.destinations()).filter(|&(_, &to)| to != 0);
            // SAFETY: the rows are in use in the source table, and the transition pairs pages of
            // one kind. The target has room, and the ids are copied before they count.
            unsafe {
                for (number, &to) in core::iter::once((0, &0)).chain(kept) {
                    let page = &into.pages()[to as usize];
                    let source =
                        |at: &Location| (&chunks[at.chunk().index()].pages()[number], at.row());
                    if !page.kind().is_tag() {
                        copy_rows(
                            page.kind(),
                            run.iter().zip(start..).map(|(at, row)| [source(at), (page, row)]),
                        );
                    }
                }
                copy_added(transition, added, first_value..first_value + run.len(), into, now);
                self.arena[id].set_len(start + run.len(), now);
            }
            self.book.insert_run(&self.arena[id].entities()[start..], id, start);
            target.count_rows(run.len() as isize);
            first_value += run.len();
        }
    }

    /// Ends a sequence: fills the gaps that its rows leave, and shortens their old tables.
    ///
    /// # Safety
    /// The refill is planned, and since then nothing has moved but by [`Self::move_stretch`]. Each
    /// row that leaves has been moved so, or has had its address removed.
    pub unsafe fn refill(&mut self, sequence: &Sequence, now: Tick) {
        // SAFETY: the caller makes the same promise.
        unsafe { sequence.refill.apply(self, now) }
    }
}
