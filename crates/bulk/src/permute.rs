//! Reordering the rows of one table.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use shoal_chunk::{Page, copy_value};
use shoal_colstore::Arena;
use shoal_ids::{Location, Tick};

use crate::Rows;

impl Rows {
    /// Moves rows, with their stamps, from the first location of each pair to the second.
    ///
    /// Only the chunks that are named count as written.
    ///
    /// # Safety
    /// All locations are rows in use of one table. The first locations are distinct, and the second
    /// are the same ones in another order.
    #[doc(hidden)]
    pub unsafe fn permute(&mut self, moves: &[(Location, Location)], now: Tick) {
        let Some((first, _)) = moves.first() else { return };
        let mut spare = Vec::new();
        for (index, page) in self.arena[first.chunk()].pages().iter().enumerate() {
            let column = TableColumn { arena: &self.arena, index };
            // SAFETY: the caller vouches for the rows, and a table's chunks have the same pages.
            unsafe { column.move_values(moves, page.kind().size(), &mut spare) };
            if page.kind().is_stamped() {
                column.move_stamps(moves);
            }
        }
        for run in moves.chunk_by(|a, b| a.1.chunk() == b.1.chunk()) {
            let chunk = &mut self.arena[run[0].1.chunk()];
            run.iter().for_each(|&(_, to)| self.book.relocate(chunk.entities()[to.row()], to));
            // SAFETY: the length stays, and every row has an id.
            unsafe { chunk.set_len(chunk.len(), now) };
        }
    }
}

/// One page of each of a table's chunks.
#[derive(Clone, Copy)]
struct TableColumn<'a> {
    arena: &'a Arena,
    index: usize,
}

impl<'a> TableColumn<'a> {
    #[inline(always)]
    fn page(self, at: Location) -> &'a Page {
        &self.arena[at.chunk()].pages()[self.index]
    }

    /// # Safety
    /// As for [`Rows::permute`]. Each value has `size` bytes, and nothing else uses the pages.
    unsafe fn move_values(
        self,
        moves: &[(Location, Location)],
        size: usize,
        spare: &mut Vec<MaybeUninit<u8>>,
    ) {
        if size == 0 {
            return;
        }
        spare.resize(moves.len() * size, MaybeUninit::uninit());
        for (held, &(from, _)) in spare.chunks_exact_mut(size).zip(moves) {
            // SAFETY: the row is within its page, and `held` has `size` bytes.
            unsafe { copy_value(self.page(from).row(from.row()), held.as_mut_ptr().cast(), size) };
        }
        for (held, &(_, to)) in spare.chunks_exact(size).zip(moves) {
            // SAFETY: as above. The row's former value is held too, so none is lost or doubled.
            unsafe { copy_value(held.as_ptr().cast(), self.page(to).row(to.row()), size) };
        }
    }

    fn move_stamps(self, moves: &[(Location, Location)]) {
        let stamps_at = |at: Location| {
            let stamps = self.page(at).stamps()?;
            Some((stamps.added(at.row()), stamps.changed(at.row())))
        };
        let held: Vec<_> = moves.iter().filter_map(|&(from, _)| stamps_at(from)).collect();
        for (&(_, to), (added, changed)) in moves.iter().zip(held) {
            self.page(to).set_stamps(to.row(), added, changed);
        }
    }
}
