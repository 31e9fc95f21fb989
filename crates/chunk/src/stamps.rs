//! When each row of a tracked page was added and last written.

use alloc::boxed::Box;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shoal_ids::Tick;

/// Two ticks per row, and a summary per 64 rows by which a search skips the clean ones.
///
/// They are atomic because systems that write different rows share a summary. The scheduler orders
/// readers after writers, so relaxed access is enough.
#[derive(Debug)]
pub struct Stamps {
    /// No earlier than any `changed` of the group.
    summaries: Box<[AtomicU64]>,
    changed: Box<[AtomicU64]>,
    /// No later than the row's `changed`.
    added: Box<[AtomicU64]>,
}

/// Moves a tick forward, never back.
#[inline(always)]
pub(crate) fn raise(cell: &AtomicU64, tick: Tick) {
    if cell.load(Relaxed) < tick.get() {
        cell.fetch_max(tick.get(), Relaxed);
    }
}

impl Stamps {
    pub(crate) fn new(rows: usize) -> Self {
        let zeros = |count| (0..count).map(|_| AtomicU64::new(0)).collect();
        Self { summaries: zeros(rows.div_ceil(64)), changed: zeros(rows), added: zeros(rows) }
    }

    pub(crate) fn bytes(&self) -> usize {
        (self.summaries.len() + 2 * self.changed.len()) * size_of::<u64>()
    }

    pub(crate) fn reset(&mut self) {
        self.summaries.iter_mut().for_each(|summary| *summary.get_mut() = 0);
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

    /// A bit for each row of the 64-row `group` that was written after `since`.
    ///
    /// Bits for rows that are not in use mean nothing.
    #[inline]
    pub fn changed_since(&self, group: usize, since: Tick) -> u64 {
        if self.summaries[group].load(Relaxed) <= since.get() {
            return 0;
        }
        let rows = self.changed[group * 64..].iter().take(64).rev();
        rows.fold(0, |bits, tick| bits << 1 | u64::from(tick.load(Relaxed) > since.get()))
    }

    #[inline]
    pub(crate) fn set_changed(&self, row: usize, tick: Tick) {
        self.changed[row].store(tick.get(), Relaxed);
        raise(&self.summaries[row / 64], tick);
    }

    #[inline]
    pub(crate) fn set_added(&self, row: usize, tick: Tick) {
        self.added[row].store(tick.get(), Relaxed);
    }
}
