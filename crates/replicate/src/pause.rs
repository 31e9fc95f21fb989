//! Keeping a connection's pace while its app takes no steps.

use std::time::Duration;

use shoal_app::{App, Time};

/// The time of a paused app's ticks that no exchange of packets has covered yet.
#[derive(Default)]
pub(crate) struct PausedTime(Duration);

impl PausedTime {
    /// Whether this tick is to exchange packets in place of a step. Were each one to, a high frame
    /// rate would flood the peer, and use up the timeout.
    pub(crate) fn is_exchange_due(&mut self, app: &App) -> bool {
        let time = app.world().resource::<Time>();
        self.0 =
            if time.is_paused() { self.0.saturating_add(app.tick_delta()) } else { Duration::ZERO };
        let left = self.0.checked_sub(time.step());
        left.map(|left| self.0 = left.min(time.step())).is_some()
    }
}
