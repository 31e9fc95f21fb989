//! Finding out whether AVX-512 suits a loop over wide components.
//!
//! It can double the speed of such a loop, or cut it to a tenth where the compiler has turned to
//! gathers and scatters. So each loop's first chunks are timed both ways.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use super::SimdLevel;

/// Fewer rows than this are too quick to time, and gain little.
const MIN_ROWS: usize = 256;
/// How many chunks are timed, half at each level.
const SAMPLES: u8 = 32;
/// The levels take turns of this many chunks, since a processor is slow to wake its widest units.
const TURN: u8 = 8;

/// A [`Record`] for each loop, by a hash of its address. A loop whose place is taken keeps to AVX2.
static RECORDS: [AtomicU64; 2048] = [const { AtomicU64::new(0) }; 2048];

/// The timing of one chunk, if the loop is still undecided.
pub(super) struct Trial {
    cell: &'static AtomicU64,
    record: Record,
    rows: usize,
    start: Instant,
}

/// The level for `rows` of the loop at the address `code`, and a trial to finish after them.
#[inline]
pub(super) fn choose(code: usize, rows: usize) -> (SimdLevel, Option<Trial>) {
    if rows < MIN_ROWS {
        return (SimdLevel::Avx2, None);
    }
    let hash = (code as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let (cell, tag) = (&RECORDS[(hash >> 53) as usize], (hash >> 37) as u16);
    let mut record = Record::unpack(cell.load(Relaxed));
    if record.samples == 0 {
        record = Record { tag, samples: 0, best: [Record::SLOWEST; 2] };
    } else if record.tag != tag {
        return (SimdLevel::Avx2, None);
    }
    let undecided = record.samples < SAMPLES;
    (record.level(), undecided.then(|| Trial { cell, record, rows, start: Instant::now() }))
}

impl Trial {
    /// Threads may overwrite each other's samples, which only makes the trial last longer.
    #[cold]
    pub(super) fn finish(self) {
        let time = self.start.elapsed().as_nanos() as u64 * 64 / self.rows as u64;
        self.cell.store(self.record.with_sample(time).pack(), Relaxed);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Record {
    tag: u16,
    samples: u8,
    /// The least time for a row with AVX2 and with AVX-512, in 64ths of a nanosecond.
    best: [u64; 2],
}

impl Record {
    const SLOWEST: u64 = (1 << 20) - 1;

    #[inline]
    fn level(self) -> SimdLevel {
        // It has to win clearly, since noise must not pick it.
        let wins = self.best[1] * 8 < self.best[0] * 7;
        let wide = if self.samples < SAMPLES { self.turn() == 1 } else { wins };
        if wide { SimdLevel::Avx512 } else { SimdLevel::Avx2 }
    }

    /// Which of `best` the next sample is for.
    #[inline]
    fn turn(self) -> usize {
        usize::from(self.samples / TURN % 2)
    }

    fn with_sample(mut self, time: u64) -> Self {
        let turn = self.turn();
        self.best[turn] = time.min(self.best[turn]);
        self.samples += 1;
        self
    }

    fn pack(self) -> u64 {
        u64::from(self.tag) << 48
            | u64::from(self.samples) << 40
            | self.best[1] << 20
            | self.best[0]
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        let best = [bits & Self::SLOWEST, bits >> 20 & Self::SLOWEST];
        Self { tag: (bits >> 48) as u16, samples: (bits >> 40) as u8, best }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wider_level_is_kept_only_where_it_clearly_wins() {
        use SimdLevel::{Avx2, Avx512};

        for (wide, chosen) in [(40, Avx512), (95, Avx2), (1_000, Avx2), (u64::MAX, Avx2)] {
            let mut record = Record { tag: u16::MAX, samples: 0, best: [Record::SLOWEST; 2] };
            for sample in 0..SAMPLES {
                // The first chunks of each turn find cold caches and sleeping units.
                let time = if record.level() == Avx2 { 100 } else { wide };
                record = record.with_sample(if sample % TURN < 3 { 5_000 } else { time });
                assert_eq!(Record::unpack(record.pack()), record);
            }
            assert_eq!(record.level(), chosen);
        }
    }
}
