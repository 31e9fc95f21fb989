//! The schedules of an app, by phase.

use shoal_orch::Role;
use shoal_reg::Schedule;

/// When systems run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Once, before any other phase of the app or scene. A loaded save has already started.
    Startup,
    /// Once for each fixed step that the time given to a tick covers.
    FixedUpdate,
    /// Once a tick, after the fixed steps. How often it runs changes nothing that a step reads.
    Update,
    /// Last in a tick. Its systems only present: their cursors neither rewind nor are saved.
    Render,
    /// A schedule of your own, which runs when [asked to](crate::App::run_phase).
    Named(&'static str),
}

/// A schedule for each phase that has been named so far.
#[derive(Debug, Default)]
pub(crate) struct Phases(Vec<(Phase, Schedule)>);

impl Phases {
    pub(crate) fn get(&mut self, phase: Phase) -> &mut Schedule {
        let index = self.0.iter().position(|(known, _)| *known == phase).unwrap_or_else(|| {
            let schedule = match phase {
                Phase::Startup => Schedule::new().with_role(Role::Startup),
                Phase::Render => Schedule::presentation(),
                Phase::FixedUpdate => Schedule::named("phase:fixed-update"),
                Phase::Update => Schedule::named("phase:update").with_role(Role::Frame),
                Phase::Named(name) => Schedule::named(name),
            };
            self.0.push((phase, schedule));
            self.0.len() - 1
        });
        &mut self.0[index].1
    }

    pub(crate) fn remove_scope(&mut self, scope: u64) {
        self.0.iter_mut().for_each(|(_, schedule)| schedule.remove_scope(scope));
    }
}
