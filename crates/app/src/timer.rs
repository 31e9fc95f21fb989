//! Timers and stopwatches: plain values, which components and resources hold.

use std::time::Duration;

/// How far short of `length` a sum of steps may fall, and still count as reaching it.
///
/// A sixtieth of a second is rounded down to nanoseconds, and `0.1_f32` is a little over a tenth.
/// Either would otherwise cost a whole step. A millionth covers both.
pub(crate) fn rounding_of(length: Duration, step: Duration) -> Duration {
    (length / 1_000_000).min(step / 2)
}

/// Whether a [`Timer`] starts again when it finishes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum TimerMode {
    /// It stays finished until it is reset.
    #[default]
    Once,
    /// It starts again, and keeps the time that was left over.
    Repeating,
}

/// Counts up to a duration, as it is [ticked](Self::tick). Keep it in a component or a resource, and
/// it rewinds and is saved with that.
///
/// It is exact in fixed steps: at 60 steps a second, a timer of one second finishes on every 60th
/// step, however long it runs, although a step is not a whole number of nanoseconds.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
/// let (mut reload, step) = (Timer::from_seconds(0.1, TimerMode::Repeating), Time::default().step());
/// let shots: Vec<_> = (1..=20).filter(|_| reload.tick(step).just_finished()).collect();
/// assert_eq!(shots, [6, 12, 18]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "persist", serde(default))]
pub struct Timer {
    duration: Duration,
    mode: TimerMode,
    elapsed: Duration,
    paused: bool,
    finished: bool,
    /// How many times the last tick finished it.
    finishes: u32,
}

impl Timer {
    /// A timer at zero.
    pub fn new(duration: Duration, mode: TimerMode) -> Self {
        Self { duration, mode, ..Self::default() }
    }

    /// As [`new`](Self::new), in seconds.
    ///
    /// # Panics
    /// If `seconds` is negative or not finite.
    #[track_caller]
    pub fn from_seconds(seconds: f32, mode: TimerMode) -> Self {
        Self::new(Duration::from_secs_f32(seconds), mode)
    }

    /// Lets `delta` pass, which as a rule is `Time::delta`.
    pub fn tick(&mut self, delta: Duration) -> &Self {
        self.finishes = 0;
        self.finished &= self.mode == TimerMode::Once;
        if self.finished || self.is_paused() {
            return self;
        }
        let rounding = rounding_of(self.duration, delta);
        self.elapsed = self.elapsed.saturating_add(delta);
        let reached = self.elapsed.saturating_add(rounding);
        self.finished = reached >= self.duration;
        if self.finished && (self.mode == TimerMode::Once || self.duration.is_zero()) {
            (self.finishes, self.elapsed) = (1, self.duration);
        } else if self.finished {
            let (reached, duration) = (reached.as_nanos(), self.duration.as_nanos());
            self.finishes = u32::try_from(reached / duration).unwrap_or(u32::MAX);
            let left = Duration::from_nanos_u128(reached % duration).saturating_sub(rounding);
            // What is left within the rounding is dropped, so that it cannot add up to a step.
            self.elapsed = if left > rounding { left } else { Duration::ZERO };
        }
        self
    }

    /// Whether it has finished. For a repeating timer, that is on the last tick alone.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether the last tick finished it.
    pub fn just_finished(&self) -> bool {
        self.finishes > 0
    }

    /// How many times the last tick finished it. A short repeating timer can do so several times.
    pub fn times_finished_this_tick(&self) -> u32 {
        self.finishes
    }

    /// The time since it started, or last repeated.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// The time until it finishes.
    pub fn remaining(&self) -> Duration {
        self.duration.saturating_sub(self.elapsed())
    }

    /// How far it has come, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        // With no duration this is NaN, which `min` passes over.
        self.elapsed().div_duration_f32(self.duration).min(1.0)
    }

    /// The time that it counts up to.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// Changes the time that it counts up to. It keeps the time that has passed.
    pub fn set_duration(&mut self, duration: Duration) {
        self.duration = duration;
    }

    /// Starts again from zero.
    pub fn reset(&mut self) {
        self.elapsed = Duration::ZERO;
        (self.finished, self.finishes) = (false, 0);
    }

    /// Finishes it now, as for a cooldown that starts out ready.
    pub fn finish(&mut self) {
        self.elapsed = if self.mode == TimerMode::Once { self.duration } else { Duration::ZERO };
        (self.finished, self.finishes) = (true, 1);
    }

    /// Whether ticks are ignored.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Makes it ignore ticks, or heed them again.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }
}

/// Adds up the time that it is [ticked](Self::tick) by. It rewinds and is saved as a [`Timer`] is.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
/// let mut lap = Stopwatch::new();
/// lap.tick(Duration::from_secs(2));
/// lap.set_paused(true);
/// assert_eq!(lap.tick(Duration::from_secs(5)).elapsed(), Duration::from_secs(2));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "persist", serde(default))]
pub struct Stopwatch {
    elapsed: Duration,
    paused: bool,
}

impl Stopwatch {
    /// A running stopwatch at zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `delta` pass, which as a rule is `Time::delta`.
    pub fn tick(&mut self, delta: Duration) -> &Self {
        if !self.paused {
            self.elapsed = self.elapsed.saturating_add(delta);
        }
        self
    }

    /// The time that has passed.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// Goes back to zero.
    pub fn reset(&mut self) {
        self.elapsed = Duration::ZERO;
    }

    /// Whether ticks are ignored.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Makes it ignore ticks, or heed them again.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }
}
