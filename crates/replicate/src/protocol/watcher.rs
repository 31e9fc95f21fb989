//! The systems that read a world's events and resources for sending, without changing its course.

use shoal_app::{App, AppError, Phase};
use shoal_reg::{Schedule, World};

use super::{Collected, EventKind, Kind, Role, Schema};
use crate::PREDICT;
use crate::state::KindId;

pub(crate) struct Watcher {
    /// For presentation, so that its readers hold no events back and are in no snapshot.
    schedule: Schedule,
    has_systems: bool,
    is_set_up: bool,
    pub(crate) found: Collected,
}

impl Watcher {
    pub(crate) fn new() -> Self {
        let (schedule, found) = (Schedule::presentation(), Collected::default());
        Self { schedule, has_systems: false, is_set_up: false, found }
    }

    /// Prepares the app and starts to watch `events`, and tells whether this is the first call.
    pub(crate) fn set_up(&mut self, app: &mut App, schema: &Schema, events: &[EventKind]) -> bool {
        if std::mem::replace(&mut self.is_set_up, true) {
            return false;
        }
        if schema.input.is_some() {
            app.add_phase_before(PREDICT, Phase::FixedUpdate);
        }
        events.iter().enumerate().for_each(|(kind, event)| (event.watch)(kind, &mut self.schedule));
        self.has_systems = !events.is_empty();
        true
    }

    pub(crate) fn watch_resource(&mut self, id: KindId, kind: &Kind) {
        kind.access.watch(id, &mut self.schedule);
        self.has_systems |= kind.role == Role::Resource;
    }

    /// Adds to what was found. Each tick calls it too, since events age by frames.
    pub(crate) fn run(&mut self, world: &mut World) -> Result<(), AppError> {
        if self.has_systems {
            self.schedule.run_with(world, &mut self.found)?;
        }
        Ok(())
    }
}
