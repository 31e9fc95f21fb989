//! Playing every step twice, to catch what a rollback or another peer would play differently.

use std::any::Any;
use std::fmt;

use shoal_app::{App, AppError, Hook};
use shoal_persist::SaveOptions;

use crate::changes::same_events;
use crate::desync::{Cause, Runs};
use crate::explain::explain;
use crate::history::steps_of;
use crate::trace::{Trace, Tracer};
use crate::{Desync, RollbackError};

/// A hook for development that plays each step twice, and fails with a [`Desync`] if the two differ.
///
/// So it names a system that keeps state in a `Local`, or leans on the order of a hash map. It also
/// names an `Update` or `Render` system that writes to the simulation, and a type that is neither saved nor
/// transient, which it could not compare. It needs no network and no history; with a session, add it after.
///
/// Systems run one at a time, with a fingerprint and a snapshot after each.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::*, shoal_reg::*, shoal_rollback::*};
/// # #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)] #[resource(save)] struct Wave(u32);
/// fn count_waves(mut so_far: Local<u32>, mut wave: ResMut<Wave>) {
///     *so_far += 1; // a rollback does not take this back
///     wave.0 = *so_far;
/// }
///
/// let mut app = App::new();
/// app.insert_resource(Wave(0)).add_systems(FixedUpdate, count_waves).add_hook(SelfCheck::new());
/// let RollbackError::Desync(desync) = app.step().unwrap_err().into() else { panic!() };
/// assert!(desync.writer().unwrap().system().unwrap().ends_with("count_waves"));
/// assert_eq!((desync.name(), desync.values()), (Some("wave"), Some([Some("1"), Some("2")])));
/// ```
#[derive(Default)]
pub struct SelfCheck {
    through_saves: bool,
    tracer: Option<Tracer>,
}

impl SelfCheck {
    /// Replays each step from a snapshot. The game and its presentation go on as usual.
    pub fn new() -> Self {
        Self::default()
    }

    /// Replays each step from a save, as another machine would see it.
    ///
    /// A hash map in a component or resource keeps its order in a snapshot, so only this finds a system
    /// that leans on that order, or on a field that serde skips. Each load drops the transient
    /// components, so use it in tests that draw nothing.
    pub fn through_saves() -> Self {
        Self { through_saves: true, tracer: None }
    }

    /// Fails if a system has changed the state since the last step or tick.
    fn check_between_steps(&mut self, app: &mut App) -> Result<&Tracer, RollbackError> {
        let tracer = match self.tracer.take() {
            Some(tracer) => self.tracer.insert(tracer),
            None => self.tracer.insert(Tracer::new(app.world_mut())?),
        };
        let (trace, step) = (tracer.take(app.world())?, steps_of(app));
        // At step 0 it is `Startup` that has run, after a reset.
        if step == 0 || trace.writers().all(|writer| writer.system().is_none()) {
            return Ok(tracer);
        }
        let mut writes = trace.changes()?.0.into_iter();
        let writes = writes.find(|writes| writes.writer.system().is_some()).expect("one was seen");
        let (writer, change) = (writes.writer, writes.changes.into_iter().next());
        Err(Desync::at(step, Runs::FirstAndReplay, Cause::BetweenSteps { writer, change }).into())
    }

    fn step_twice(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), RollbackError> {
        let through_saves = self.through_saves;
        // These are inputs, which only the first run would get.
        app.world_mut().apply_remote();
        let tracer = self.check_between_steps(app)?;
        let (start, mut save) = (app.snapshot()?, Vec::new());
        if through_saves {
            app.world().save_with(&mut save, &SaveOptions::new().uncompressed())?;
        }

        let first = traced_step(app, tracer, argument)?;
        app.world().strict_fingerprint()?;
        app.restore(&start)?;
        if through_saves {
            app.world_mut().load(&save[..])?;
        }
        let replay = traced_step(app, tracer, argument)?;

        if first.fingerprint()? == replay.fingerprint()?
            && same_events(first.events(), replay.events())
        {
            return Ok(());
        }
        let cause = explain(&first.changes()?, &replay.changes()?);
        Err(Desync::at(steps_of(app), Runs::FirstAndReplay, cause).into())
    }
}

fn traced_step(
    app: &mut App,
    tracer: &Tracer,
    argument: &mut dyn Any,
) -> Result<Trace, RollbackError> {
    tracer.restart(app.world())?;
    tracer.begin_step(app.world());
    let outcome = app.step_with(argument);
    let trace = tracer.take(app.world());
    outcome?;
    trace
}

impl Hook for SelfCheck {
    fn tick(&mut self, app: &mut App) -> Result<(), AppError> {
        Ok(self.check_between_steps(app).map(drop)?)
    }

    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        Ok(self.step_twice(app, argument)?)
    }
}

impl fmt::Debug for SelfCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SelfCheck")
            .field("through_saves", &self.through_saves)
            .finish_non_exhaustive()
    }
}
