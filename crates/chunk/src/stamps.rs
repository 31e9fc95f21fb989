//! When each row of a tracked page was added and last written.

use alloc::boxed::Box;
use core::ops::Range;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shoal_ids::Tick;

/// Two ticks per row, and summaries per 64 and per 8 rows by which a search skips unwritten rows.
///
/// The ticks are atomic because systems that write different rows share a summary. The scheduler orders
/// readers after writers, so relaxed access is enough.
#[derive(Debug)]
pub struct Stamps {
    /// For each 64 rows, a tick no earlier than any of their `changed`.
    latest_per_64: Box<[AtomicU64]>,
    /// The same for each 8 rows, whose stamps fill one cache line.
    latest_per_8: Box<[AtomicU64]>,
    changed: Box<[AtomicU64]>,
    /// No later than the row's `changed`.
    added: Box<[AtomicU64]>,
}

/// Moves a tick forward, with a plain store, since a locked instruction would stall every write.
///
/// Of two writers that race, either tick will do. Readers of a type are ordered with all of its
/// writers, so no reader's cursor lies between the two.
#[inline(always)]
pub(crate) fn raise(cell: &AtomicU64, tick: Tick) {
    if cell.load(Relaxed) < tick.get() {
        cell.store(tick.get(), Relaxed);
    }
}

/// A bit for each of up to 64 `ticks` that is after `since`, found with no branch.
#[inline(always)]
fn later(ticks: &[AtomicU64], since: Tick) -> u64 {
    let is_later = |tick: &AtomicU64| u64::from(tick.load(Relaxed) > since.get());
    ticks.iter().rev().fold(0, |bits, tick| bits * 2 + is_later(tick))
}

impl Stamps {
    pub(crate) fn new(rows: usize) -> Self {
        let zeros = |count| (0..count).map(|_| AtomicU64::new(0)).collect();
        Self {
            latest_per_64: zeros(rows.div_ceil(64)),
            latest_per_8: zeros(rows.div_ceil(8)),
            changed: zeros(rows),
            added: zeros(rows),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.latest_per_64.len() + self.latest_per_8.len() + 2 * self.changed.len())
            * size_of::<u64>()
    }

    pub(crate) fn reset(&mut self) {
        self.latest_per_64
            .iter_mut()
            .chain(&mut self.latest_per_8)
            .for_each(|summary| *summary.get_mut() = 0);
    }

    /// When the row's value was added.
    #[inline]
    pub fn added(&self, row: usize) -> Tick {
        Tick::new(self.added[row].load(Relaxed))
    }

    /// When the row's value was last written.
    #[inline]
    pub fn changed(&self, row: usize) -> Tick {
        Tick::new(self.changed[row].load(Relaxed))
    }

    /// A bit for each 64-row group that may have been written after `since`.
    #[doc(hidden)]
    #[inline]
    pub fn groups_changed_since(&self, since: Tick) -> u64 {
        later(&self.latest_per_64, since)
    }

    /// A bit for each row of the 64-row `group` that was written after `since`.
    ///
    /// Bits for rows that are not in use mean nothing.
    #[doc(hidden)]
    #[inline]
    pub fn changed_since(&self, group: usize, since: Tick) -> u64 {
        let later = |ticks: &[AtomicU64]| match ticks.first_chunk::<8>() {
            Some(eight) => later(eight, since),
            None => later(ticks, since),
        };
        let (mut latest_per_8, mut rows) = (later(&self.latest_per_8[group * 8..]), 0);
        while latest_per_8 != 0 {
            let first = latest_per_8.trailing_zeros() as usize * 8;
            rows |= later(&self.changed[group * 64 + first..]) << first;
            latest_per_8 &= latest_per_8 - 1;
        }
        rows
    }

    /// Stamps a write, and tells whether it may be the page's latest write.
    #[inline(always)]
    pub(crate) fn set_changed(&self, row: usize, tick: Tick) -> bool {
        self.changed[row].store(tick.get(), Relaxed);
        let is_later = self.latest_per_8[row / 8].load(Relaxed) < tick.get();
        if is_later {
            // Plain stores are enough, as in `raise`.
            self.latest_per_8[row / 8].store(tick.get(), Relaxed);
            let group = &self.latest_per_64[row / 64];
            group.store(group.load(Relaxed).max(tick.get()), Relaxed);
        }
        is_later
    }

    /// Stamps a write on each of `rows`, and an addition too if `added`.
    pub(crate) fn set_run(&self, rows: Range<usize>, added: bool, tick: Tick) {
        if rows.is_empty() {
            return;
        }
        let set = |cell: &AtomicU64| cell.store(tick.get(), Relaxed);
        self.changed[rows.clone()].iter().for_each(set);
        if added {
            self.added[rows.clone()].iter().for_each(set);
        }
        for (summaries, size) in [(&self.latest_per_8, 8), (&self.latest_per_64, 64)] {
            let covering = &summaries[rows.start / size..rows.end.div_ceil(size)];
            covering.iter().for_each(|summary| raise(summary, tick));
        }
    }

    #[inline]
    pub(crate) fn set_added(&self, row: usize, tick: Tick) {
        self.added[row].store(tick.get(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_found_through_both_summaries() {
        let stamps = Stamps::new(256);
        stamps.set_run(0..256, true, Tick::new(1));
        stamps.set_run(63..129, false, Tick::new(2));
        stamps.set_run(200..200, false, Tick::new(2));
        assert_eq!(stamps.groups_changed_since(Tick::new(1)), 0b0111);
        let rows = [0, 1, 2].map(|group| stamps.changed_since(group, Tick::new(1)));
        assert_eq!(rows, [1 << 63, u64::MAX, 1]);
        assert_eq!(stamps.added(64), Tick::new(1));
    }
}
