//! The clock that an app keeps in its world.

use std::time::Duration;

use shoal_comp::Describe;
use shoal_reg::Resource;

/// The app's clock. It is a resource, so it rolls back and is saved with the world.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
/// use std::time::Duration;
///
/// let mut app = App::new();
/// app.set_step(Duration::from_millis(100)).tick(Duration::from_millis(250))?;
/// let time = app.world().resource::<Time>();
/// assert_eq!((time.steps(), time.fraction()), (2, 0.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time {
    /// Never zero.
    pub(crate) step: Duration,
    pub(crate) delta: Duration,
    /// The time that fixed steps have covered, and what is left over.
    stepped: Duration,
    unspent: Duration,
    steps: u64,
    pub(crate) in_step: bool,
    paused: bool,
    pub(crate) started: bool,
}

impl Time {
    /// The step within a fixed step; else the time given to this tick, or zero while paused.
    pub fn delta(&self) -> Duration {
        if self.in_step { self.step } else { self.delta }
    }

    /// [`delta`](Self::delta), in seconds.
    pub fn delta_secs(&self) -> f32 {
        self.delta().as_secs_f32()
    }

    /// The time simulated: up to the end of this fixed step, or else of this tick.
    pub fn elapsed(&self) -> Duration {
        if self.in_step { self.stepped } else { self.stepped.saturating_add(self.unspent) }
    }

    /// The length of a fixed step.
    pub fn step(&self) -> Duration {
        self.step
    }

    /// How many fixed steps have begun.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How far this tick is between the last fixed step and the next, from 0 to 1.
    pub fn fraction(&self) -> f32 {
        self.unspent.div_duration_f32(self.step).min(1.0)
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Stops or resumes time. Ticks then run no fixed steps, but still run the other phases.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    pub(crate) fn with_step(step: Duration) -> Self {
        let zero = Duration::ZERO;
        Self {
            step,
            delta: zero,
            stepped: zero,
            unspent: zero,
            steps: 0,
            in_step: false,
            paused: false,
            started: false,
        }
    }

    /// The time that frames have brought: this tick's, and what no step has covered yet.
    pub(crate) fn frame_time(&self) -> [Duration; 2] {
        [self.delta, self.unspent]
    }

    pub(crate) fn set_frame_time(&mut self, time: [Duration; 2]) {
        [self.delta, self.unspent] = time;
    }

    pub(crate) fn take_frame_time(&mut self) -> [Duration; 2] {
        [&mut self.delta, &mut self.unspent].map(std::mem::take)
    }

    pub(crate) fn begin_tick(&mut self, delta: Duration) {
        self.delta = if self.paused { Duration::ZERO } else { delta };
        self.unspent = self.unspent.saturating_add(self.delta);
    }

    /// Takes a step's worth out of the unspent time, if there is that much.
    pub(crate) fn spend_step(&mut self) -> bool {
        let left = self.unspent.checked_sub(self.step).filter(|_| !self.paused);
        left.map(|left| self.unspent = left).is_some()
    }

    /// Gives up the whole steps that a tick did not get to.
    pub(crate) fn drop_backlog(&mut self) {
        self.unspent = Duration::from_nanos_u128(self.unspent.as_nanos() % self.step.as_nanos());
    }

    pub(crate) fn begin_step(&mut self) {
        self.steps = self.steps.saturating_add(1);
        self.stepped = self.stepped.saturating_add(self.step);
        self.in_step = true;
    }

    pub(crate) fn end_step(&mut self) {
        self.in_step = false;
    }
}

/// Sixty steps a second.
impl Default for Time {
    fn default() -> Self {
        Self::with_step(Duration::from_secs(1) / 60)
    }
}

impl Resource for Time {
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        #[cfg(feature = "persist")]
        let describe = shoal_persist::saveable(describe, 1, &[]).saved_as("shoal:time");
        // What is left out follows the frames, in which peers differ.
        #[cfg(feature = "persist")]
        let describe = shoal_persist::__private::fingerprint_only(describe, |time| Self {
            delta: Duration::ZERO,
            unspent: Duration::ZERO,
            paused: false,
            ..*time
        });
        describe.cloneable().debuggable()
    }
}

#[cfg(feature = "persist")]
mod saved {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::{Duration, Time};

    impl Serialize for Time {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Self { step, delta, stepped, unspent, steps, paused, started, .. } = *self;
            ([step, delta, stepped, unspent], steps, paused, started).serialize(serializer)
        }
    }

    impl<'de> Deserialize<'de> for Time {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let ([step, delta, stepped, unspent], steps, paused, started) =
                <([Duration; 4], u64, bool, bool)>::deserialize(deserializer)?;
            if step.is_zero() {
                return Err(D::Error::custom("the fixed step is zero"));
            }
            Ok(Self { step, delta, stepped, unspent, steps, in_step: false, paused, started })
        }
    }
}
