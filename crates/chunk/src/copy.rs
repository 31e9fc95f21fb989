//! Copying values whose size is known only at run time.

use alloc::vec::Vec;
use core::mem::MaybeUninit;

use crate::{Page, PageKind, RowMask};

/// Calls `body` with `size`, which is a constant there if it is one of the commonest.
#[inline(always)]
fn with_size(size: usize, body: impl FnOnce(usize)) {
    match size {
        4 => body(4),
        8 => body(8),
        12 => body(12),
        16 => body(16),
        _ => body(size),
    }
}

/// Copies one value onto another, or onto itself. Small ones take two moves, which beat a call.
///
/// # Safety
/// As for [`core::ptr::copy`] of `size` bytes.
#[inline(always)]
pub unsafe fn copy_value(from: *const u8, to: *mut u8, size: usize) {
    macro_rules! both_ends {
        ($word:ty) => {{
            // Both loads come first, since the ranges may overlap.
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
                1 => core::ptr::copy(from, to, 1),
                0 => {}
            }
        } else if size <= 32 {
            both_ends!(u128)
        } else {
            core::ptr::copy(from, to, size);
        }
    }
}

/// Copies rows with their stamps. `moves` gives a source and a destination, each as page and row.
///
/// # Safety
/// Every page is of `kind`, and nothing else uses it. Every row is within its page's capacity, and
/// no row is both a source and a destination.
#[inline]
pub unsafe fn copy_rows<'a>(
    kind: PageKind,
    moves: impl Iterator<Item = [(&'a Page, usize); 2]> + Clone,
) {
    let values = moves.clone();
    with_size(
        kind.size(),
        #[inline(always)]
        |size| {
            for [(source, from), (target, to)] in values {
                debug_assert!(source.kind() == kind && from < source.capacity());
                debug_assert!(target.kind() == kind && to < target.capacity());
                // SAFETY: the caller vouches for both rows, and the size is the pages' own.
                unsafe {
                    copy_value(source.data().add(from * size), target.data().add(to * size), size)
                };
            }
        },
    );
    if kind.is_stamped() {
        moves.for_each(|[(source, from), (target, to)]| target.copy_stamps(to, source, from));
    }
}

/// Runs at least this long, on average, are copied whole.
const LONG_RUN: usize = 16;

/// A list of row moves, worked out once and applied to each column.
#[derive(Debug, Default)]
pub struct Moves {
    from: Vec<u16>,
    to: Vec<u16>,
    /// Start, destination and length of each run; empty where the runs are short.
    runs: Vec<(u16, u16, u16)>,
}

impl Moves {
    /// Plans to move the `picked` rows, after the first `skip` and up to `count` of them, to
    /// consecutive rows from `start` on.
    pub fn plan_gather(&mut self, picked: &RowMask, skip: usize, count: usize, start: usize) {
        picked.list(&mut self.from);
        self.from.drain(..skip);
        self.from.truncate(count);
        self.to.clear();
        self.to.extend(start as u16..(start + self.from.len()) as u16);
        self.find_runs();
    }

    /// Plans to close the `holes` among `len` rows with the last rows that stay.
    pub fn plan_compaction(&mut self, holes: &RowMask, len: usize) {
        let kept = len - holes.count();
        let mut survivors = RowMask::range(kept..len);
        survivors.difference_with(holes);
        survivors.list(&mut self.from);
        let mut to_fill = RowMask::range(0..kept);
        to_fill.intersect_with(holes);
        to_fill.list(&mut self.to);
        self.find_runs();
    }

    /// The planned moves, as source and destination rows.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.from.iter().zip(&self.to).map(|(&from, &to)| (usize::from(from), usize::from(to)))
    }

    fn find_runs(&mut self) {
        self.runs.clear();
        let breaks = |rows: &[u16]| -> u16 {
            rows.iter().zip(rows.iter().skip(1)).map(|(&a, &b)| u16::from(b != a + 1)).sum()
        };
        if usize::from(breaks(&self.from).max(breaks(&self.to)) + 1) * LONG_RUN > self.from.len() {
            return;
        }
        let mut run = (self.from[0], self.to[0], 0);
        for (&from, &to) in self.from.iter().zip(&self.to) {
            if (from, to) != (run.0 + run.2, run.1 + run.2) {
                self.runs.push(core::mem::replace(&mut run, (from, to, 0)));
            }
            run.2 += 1;
        }
        self.runs.push(run);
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
        with_size(
            source.kind().size(),
            #[inline(always)]
            |size| {
                for (row, into) in self.iter() {
                    // Scattered rows are not a stream that the processor follows by itself.
                    crate::prefetch(from.wrapping_add(row * size + 2048));
                    crate::prefetch(to.wrapping_add(into * size + 1024));
                    // SAFETY: the caller vouches for both rows, and the size is the pages' own.
                    unsafe { copy_value(from.add(row * size), to.add(into * size), size) };
                }
            },
        );
        if source.kind().is_stamped() {
            self.iter().for_each(|(from, to)| target.copy_stamps(to, source, from));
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
