//! Copying values whose size is known only at run time.

use alloc::vec::Vec;
use core::mem::MaybeUninit;
use core::ptr::copy_nonoverlapping;

use crate::{Page, RowMask};

/// Copies one value. Small ones take two overlapping moves, which beat a call to `memcpy`.
///
/// # Safety
/// As for [`copy_nonoverlapping`] of `size` bytes.
#[inline(always)]
pub unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    macro_rules! both_ends {
        ($word:ty) => {{
            // Both loads come first, so that neither waits for a store.
            let last = size - size_of::<$word>();
            let head = from.cast::<MaybeUninit<$word>>().read_unaligned();
            let tail = from.add(last).cast::<MaybeUninit<$word>>().read_unaligned();
            to.cast::<MaybeUninit<$word>>().write_unaligned(head);
            to.add(last).cast::<MaybeUninit<$word>>().write_unaligned(tail);
        }};
    }
    // SAFETY: each arm's width is at most `size`, so it stays within the caller's ranges.
    unsafe {
        if size.wrapping_sub(8) <= 8 {
            both_ends!(u64)
        } else if size < 8 {
            match size {
                4.. => both_ends!(u32),
                2.. => both_ends!(u16),
                1 => copy_nonoverlapping(from, to, 1),
                0 => {}
            }
        } else if size <= 32 {
            both_ends!(u128)
        } else {
            copy_nonoverlapping(from, to, size);
        }
    }
}

/// Runs at least this long, on average, are copied whole.
const LONG_RUN: usize = 16;

/// A list of row moves, worked out once and applied to each column.
#[derive(Debug, Default)]
pub struct Moves {
    pairs: Vec<(u16, u16)>,
    /// Start, destination and length of each run; empty where the runs are short.
    runs: Vec<(u16, u16, u16)>,
}

impl Moves {
    /// Plans to move each row to the place that it is paired with.
    pub fn plan(&mut self, pairs: impl Iterator<Item = (usize, usize)>) {
        self.pairs.clear();
        pairs.for_each(|(from, to)| self.pairs.push((from as u16, to as u16)));
        let follows = |a: &(u16, u16), b: &(u16, u16)| (b.0 == a.0 + 1) & (b.1 == a.1 + 1);
        let breaks = self.pairs.windows(2).filter(|pair| !follows(&pair[0], &pair[1])).count();
        self.runs.clear();
        if (breaks + 1) * LONG_RUN <= self.pairs.len() {
            let runs = self.pairs.chunk_by(follows);
            self.runs.extend(runs.map(|run| (run[0].0, run[0].1, run.len() as u16)));
        }
    }

    /// Plans to close the `holes` among `len` rows with the last rows that stay.
    pub fn plan_compaction(&mut self, holes: &RowMask, len: usize) {
        let kept = len - holes.count();
        let mut fillers = RowMask::range(kept..len);
        fillers.subtract(holes);
        self.plan(fillers.iter().zip(holes.iter()));
    }

    /// The planned moves, as source and destination rows.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.pairs.iter().map(|&(from, to)| (usize::from(from), usize::from(to)))
    }

    /// Copies the planned rows, with their stamps, from `source` to `target`.
    ///
    /// # Safety
    /// The pages are of one kind, and nothing else uses them. Every row is within its page's
    /// capacity, and no row is both a source and a destination.
    pub unsafe fn apply(&self, source: &Page, target: &Page) {
        debug_assert!(source.kind() == target.kind());
        debug_assert!(
            self.iter().all(|(from, to)| from < source.capacity() && to < target.capacity())
        );
        if !self.runs.is_empty() {
            for &(from, to, len) in &self.runs {
                // SAFETY: a run consists of planned moves, for which the caller vouches.
                unsafe { target.copy_run(to.into(), source, from.into()..usize::from(from + len)) };
            }
            return;
        }
        let (from, to) = (source.data(), target.data());
        // SAFETY: the caller vouches for the rows; the size passed is the pages' own.
        unsafe {
            match source.kind().size() {
                0 => {}
                4 => self.copy_each(from, to, 4),
                8 => self.copy_each(from, to, 8),
                12 => self.copy_each(from, to, 12),
                16 => self.copy_each(from, to, 16),
                size => self.copy_each(from, to, size),
            }
        }
        if source.kind().is_stamped() {
            self.iter().for_each(|(from, to)| target.copy_stamps(to, source, from));
        }
    }

    /// # Safety
    /// As for [`Self::apply`], with values of `size` bytes.
    #[inline(always)]
    unsafe fn copy_each(&self, source: *const u8, target: *mut u8, size: usize) {
        for (from, to) in self.iter() {
            // SAFETY: both rows are within their pages, and distinct.
            unsafe { copy_value(source.add(from * size), target.add(to * size), size) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_size_copies_exactly_its_bytes() {
        let source: [u8; 80] = core::array::from_fn(|at| at as u8 + 1);
        for size in 0..70 {
            let mut target = [0u8; 80];
            // SAFETY: both arrays are longer than `size`.
            unsafe { copy_value(source.as_ptr(), target.as_mut_ptr(), size) };
            assert_eq!(target[..size], source[..size]);
            assert!(target[size..].iter().all(|&byte| byte == 0));
        }
    }

    #[test]
    fn compaction_moves_only_rows_beyond_the_new_end() {
        let mut moves = Moves::default();
        moves.plan_compaction(&[1, 3, 8].into_iter().collect(), 10);
        assert!(moves.iter().eq([(7, 1), (9, 3)]));
    }
}
