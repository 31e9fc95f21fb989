//! Run conditions on time. They keep no state of their own, so they rewind with the clock.

use std::time::Duration;

use shoal_reg::Res;

use crate::Time;
use crate::timer::rounding_of;

/// A run condition: the app's clock has passed a multiple of `period` in this step or tick.
///
/// It follows the clock, so it keeps its rhythm while other conditions are false. To count from
/// some event, tick a [`Timer`](crate::Timer).
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
/// let mut app = App::new();
/// let spawn = |mut commands: Commands| commands.spawn(());
/// app.add_systems(FixedUpdate, spawn.run_if(on_timer(Duration::from_secs(1))));
/// (0..120).try_for_each(|_| app.step())?;
/// assert_eq!(app.world().len(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn on_timer(period: Duration) -> impl Fn(Res<Time>) -> bool + Clone {
    move |time| {
        // A period that is a whole number of steps but for rounding is taken as just that.
        let (step, rounding) = (time.step().as_nanos(), rounding_of(period, time.step()));
        let whole = (period.as_nanos() + step / 2) / step * step;
        let is_whole = whole.abs_diff(period.as_nanos()) <= rounding.as_nanos();
        let period = if is_whole { whole } else { period.as_nanos() }.max(1);
        let [before, now] = span(&time);
        before.as_nanos() / period != now.as_nanos() / period
    }
}

/// A run condition: the app's clock has reached `moment` in this step or tick.
///
/// If it is not asked just then, the moment is missed. To count from an event, tick a `Timer`.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
/// let mut app = App::new();
/// let check = |time: Res<Time>| assert_eq!(time.steps(), 30);
/// app.add_systems(FixedUpdate, check.run_if(at_time(Duration::from_millis(500))));
/// (0..60).try_for_each(|_| app.step())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn at_time(moment: Duration) -> impl Fn(Res<Time>) -> bool + Clone {
    move |time| {
        let due = (moment - rounding_of(moment, time.step())).max(Duration::from_nanos(1));
        let [before, now] = span(&time);
        before < due && due <= now
    }
}

/// The clock at the start and the end of this step or tick.
fn span(time: &Time) -> [Duration; 2] {
    [time.elapsed().saturating_sub(time.delta()), time.elapsed()]
}
