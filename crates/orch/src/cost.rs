//! Sampled running times. They choose threads, and never a result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

/// Reading the clock traps on plain wasm.
const HAS_CLOCK: bool = !cfg!(target_family = "wasm");
/// One run in this many is timed once the times have settled.
const SAMPLE_PERIOD: u32 = 32;
/// A change of fewer nanoseconds than this cannot alter a decision.
const NOISE: u64 = 10_000;

/// How long a node takes: its last two samples in nanoseconds, or zero where there is none.
#[derive(Default)]
pub(crate) struct Cost([AtomicU64; 2]);

impl Cost {
    /// Takes in a sample, and says whether it differs enough from the last to call for another soon.
    pub(crate) fn record(&self, sample: u64) -> bool {
        let previous = self.0[0].load(Relaxed);
        self.0[0].store(sample.max(1), Relaxed);
        self.0[1].store(previous, Relaxed);
        previous == 0 || sample.abs_diff(previous) > sample.min(previous) + NOISE
    }

    /// The lesser sample, which ignores a single interruption.
    pub(crate) fn estimate(&self) -> Option<u64> {
        self.0.iter().map(|sample| sample.load(Relaxed)).filter(|&sample| sample > 0).min()
    }
}

/// Decides which runs are timed.
#[derive(Default)]
pub(crate) struct Sampler {
    wait: u32,
}

impl Sampler {
    #[inline]
    pub(crate) fn due(&mut self) -> bool {
        let due = self.wait == 0;
        self.wait = if due { SAMPLE_PERIOD } else { self.wait } - 1;
        due && HAS_CLOCK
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
