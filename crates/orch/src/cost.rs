//! Sampled running times. They choose threads, and never a result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// Reading the clock traps on plain wasm.
const HAS_CLOCK: bool = !cfg!(target_family = "wasm");
/// One run in this many is timed once the times have settled.
const SAMPLE_PERIOD: u32 = 32;
/// A change of fewer nanoseconds than this cannot alter a decision.
const NOISE: u64 = 10_000;

/// How long a node takes, in nanoseconds. Only the thread that ran the node writes to it.
#[derive(Default)]
pub(crate) struct Cost {
    /// The last two samples, or zero where there is none.
    latest: [AtomicU64; 2],
    samples: AtomicU64,
    total: AtomicU64,
}

impl Cost {
    /// Takes in a sample, and says whether it differs enough from the last to call for another soon.
    pub(crate) fn record(&self, sample: u64) -> bool {
        let previous = self.latest[0].load(Relaxed);
        self.latest[0].store(sample.max(1), Relaxed);
        self.latest[1].store(previous, Relaxed);
        self.samples.store(self.samples.load(Relaxed) + 1, Relaxed);
        self.total.store(self.total.load(Relaxed).saturating_add(sample), Relaxed);
        previous == 0 || sample.abs_diff(previous) > sample.min(previous) + NOISE
    }

    /// How many samples there have been, and their sum.
    pub(crate) fn tally(&self) -> (u64, u64) {
        (self.samples.load(Relaxed), self.total.load(Relaxed))
    }

    /// The lesser sample, which ignores a single interruption.
    pub(crate) fn estimate(&self) -> Option<u64> {
        self.latest.iter().map(|sample| sample.load(Relaxed)).filter(|&sample| sample > 0).min()
    }
}

/// Decides which runs are timed.
#[derive(Default)]
pub(crate) struct Sampler {
    wait: u32,
    /// How many more runs are timed one after the other.
    streak: u32,
}

impl Sampler {
    #[inline]
    pub(crate) fn due(&mut self) -> bool {
        if self.wait > 0 {
            self.wait -= 1;
            return false;
        }
        self.streak = self.streak.saturating_sub(1);
        self.wait = if self.streak == 0 { SAMPLE_PERIOD - 1 } else { 0 };
        HAS_CLOCK
    }

    pub(crate) fn sample_next_runs(&mut self, runs: u32) {
        (self.wait, self.streak) = (0, runs);
    }

    pub(crate) fn sample_next_run(&mut self) {
        self.wait = 0;
    }
}

/// Times consecutive pieces of work with one reading of the clock each.
pub(crate) struct LapTimer(Instant);

impl LapTimer {
    pub(crate) fn start() -> Self {
        Self(Instant::now())
    }

    pub(crate) fn lap(&mut self) -> u64 {
        let start = std::mem::replace(&mut self.0, Instant::now());
        (self.0 - start).as_nanos() as u64
    }
}
