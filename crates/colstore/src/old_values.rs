//! Values that have left their tables, and wait to be dropped or reported.

use alloc::vec::Vec;

use shoal_chunk::Blob;
use shoal_comp::__private::DropFn;

use crate::Column;

/// Owns type-erased values until `drop_all` or its own drop. If a destructor panics, the rest leak.
#[derive(Debug, Default)]
pub struct OldValues {
    blob: Blob,
    runs: Vec<Run>,
}

#[derive(Clone, Copy, Debug)]
struct Run {
    offset: usize,
    count: usize,
    drop: Option<DropFn>,
}

impl OldValues {
    /// Moves in the values at `sources` as one run, and gives the run's number.
    ///
    /// # Safety
    /// `sources` yields exactly `count` pointers without unwinding. Each points to a value of the
    /// column's component, which the caller gives up.
    #[inline(always)]
    pub unsafe fn take(
        &mut self,
        column: &Column,
        count: usize,
        sources: impl Iterator<Item = *const u8>,
    ) -> usize {
        let size = column.kind().size();
        let offset = self.blob.allocate(column.kind().array(count));
        for (index, source) in sources.enumerate() {
            debug_assert!(index < count);
            // SAFETY: the blob has room for `count` values, and the source is outside that room.
            unsafe { shoal_chunk::copy_value(source, self.blob.at(offset + index * size), size) };
        }
        self.runs.push(Run { offset, count, drop: column.drop_fn() });
        self.runs.len() - 1
    }

    /// Where a run starts, counted from [`base`](Self::base).
    #[inline]
    pub fn offset(&self, run: usize) -> usize {
        self.runs[run].offset
    }

    /// The address that offsets count from, until more values come.
    #[inline]
    pub fn base(&self) -> *mut u8 {
        self.blob.at(0)
    }

    /// Gives up a run without dropping it, as when its values were moved out.
    #[inline]
    pub fn forget(&mut self, run: usize) {
        self.runs[run].drop = None;
    }

    /// Gives up every run without dropping it.
    #[inline]
    pub fn forget_all(&mut self) {
        self.runs.clear();
        self.blob.clear();
    }

    /// Drops every value, and keeps the memory.
    #[inline]
    pub fn drop_all(&mut self) {
        if !self.runs.is_empty() {
            self.drop_runs();
        }
    }

    fn drop_runs(&mut self) {
        // Clearing leaves the bytes, and the drain forgets the rest if a destructor panics.
        self.blob.clear();
        for run in self.runs.drain(..) {
            if let Some(drop) = run.drop {
                // SAFETY: `take` moved these values in, and their run is gone from the list.
                unsafe { drop(self.blob.at(run.offset), run.count) };
            }
        }
    }
}

impl Drop for OldValues {
    fn drop(&mut self) {
        self.drop_all();
    }
}
