//! Looking into the steps that a history holds.

use shoal_app::App;
use shoal_ids::Entity;
use shoal_reg::Snapshot;

use super::{History, MadeEdit, Moment};
use crate::desync::{Cause, Runs};
use crate::explain::explain;
use crate::trace::{Trace, Tracer};
use crate::{Desync, Inputs, RollbackError, StepChanges, Writer};

impl<T: Clone + Send + Sync + 'static> History<T> {
    /// The state after `step` and the edits that followed it, if the step is held.
    pub fn snapshot(&self, step: u64) -> Option<&Snapshot> {
        self.moment(step).ok().map(Moment::after_edits)
    }

    /// The inputs that `step` was last played with, if it is held. The first step of all has none.
    pub fn inputs(&self, step: u64) -> Option<&Inputs<T>> {
        self.moment(step).ok().map(|moment| &moment.inputs)
    }

    /// The bytes of the component pages that it holds, counting a page that steps share once.
    pub fn bytes(&self) -> usize {
        let snapshots = self.moments.iter().flat_map(|moment| {
            let edited = moment.edits.iter().flat_map(|made| [&made.before, &made.after]);
            moment.start.iter().chain([&moment.end]).chain(edited)
        });
        let mut previous = None;
        snapshots.map(|snapshot| snapshot.bytes_apart_from(previous.replace(snapshot))).sum()
    }

    /// What `step` changed and who wrote each value, with the edits and other writes since the step
    /// before. It plays the step again, one system at a time, and then puts the app back as it was.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::*, shoal_query::*, shoal_reg::*, shoal_rollback::*};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] #[component(save)] struct Hp(i32);
    /// let burn = |mut all: Query<&mut Hp>| all.for_each(|hp| hp.0 -= 3);
    /// let cap = |mut all: Query<&mut Hp>| all.for_each(|hp| hp.0 = hp.0.min(100));
    ///
    /// let mut app = App::new();
    /// let knight = app.world_mut().spawn(Hp(10));
    /// app.add_systems(FixedUpdate, (burn.named("burn"), cap.named("cap")).chain());
    /// let mut history = History::<()>::new(&mut app, 8)?;
    /// history.advance(&mut app, [])?;
    ///
    /// let changes = history.changes(&mut app, 1)?;
    /// assert_eq!(changes.writer_of(Some(knight), "hp").unwrap().system(), Some("burn"));
    /// # Ok::<(), RollbackError>(())
    /// ```
    ///
    /// # Errors
    /// If `step` or the one before is not held; or with a [`Desync`], if the step now ends in another state.
    pub fn changes(&mut self, app: &mut App, step: u64) -> Result<StepChanges, RollbackError> {
        let (before, moment) = (self.moment(self.step_before(step)?)?, self.moment(step)?);
        self.then_go_back(app, |app| {
            trace_step(app, step, (&before.end, &before.edits), moment)?.changes()
        })
    }

    /// Who changed one saved value from [`snapshot(step - 1)`](Self::snapshot) to `snapshot(step)`: a
    /// component or kind of link of `entity`, or with `None` a resource of the root, by its save name.
    ///
    /// It plays the step again as [`changes`](Self::changes) does, but compares nothing else, and so
    /// suits a large world. The edits that it covers are those that followed the step.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::*, shoal_query::*, shoal_reg::*, shoal_rollback::*};
    /// # #[derive(Component, Clone, serde::Serialize, serde::Deserialize)] #[component(save)] struct Hp(i32);
    /// let mut app = App::new();
    /// let [knight, _squire] = [10, 5].map(|hp| app.world_mut().spawn(Hp(hp)));
    /// app.add_systems(FixedUpdate, (|mut all: Query<&mut Hp>| all.for_each(|hp| hp.0 -= 3)).named("burn"));
    /// let mut history = History::<()>::new(&mut app, 8)?;
    /// history.advance(&mut app, [])?;
    ///
    /// let changes = history.changes_to(&mut app, 1, Some(knight), "hp")?;
    /// assert!(changes.iter().map(|(by, change)| (by.system(), change.after())).eq([(Some("burn"), Some("7"))]));
    /// # Ok::<(), RollbackError>(())
    /// ```
    ///
    /// # Errors
    /// As for [`changes`](Self::changes).
    pub fn changes_to(
        &mut self,
        app: &mut App,
        step: u64,
        entity: Option<Entity>,
        name: &str,
    ) -> Result<StepChanges, RollbackError> {
        let (before, moment) = (self.moment(self.step_before(step)?)?, self.moment(step)?);
        self.then_go_back(app, |app| {
            let stepped = trace_step(app, step, (before.after_edits(), &[]), moment)?;
            let edited = trace_edits(app, (&moment.end, &moment.edits))?.take(app.world())?;
            let mut changes = stepped.changes_to(entity, name)?;
            changes.0.extend(edited.changes_to(entity, name)?.0);
            Ok(changes)
        })
    }

    /// Puts the app back as it was after `work`, of which a recording hears nothing.
    fn then_go_back<R>(
        &self,
        app: &mut App,
        work: impl FnOnce(&mut App) -> Result<R, RollbackError>,
    ) -> Result<R, RollbackError> {
        let (present, inputs) = (app.snapshot()?, app.world_mut().remove_resource::<Inputs<T>>());
        let _suspended = self.tracer.as_ref().map(Tracer::suspend);
        let outcome = work(app);
        app.insert_resource(inputs.unwrap_or_default()).restore(&present)?;
        outcome
    }
}

/// A state, and the edits that followed it.
type Start<'a> = (&'a Snapshot, &'a [MadeEdit]);

/// The trace of a replay that ends as the step first did.
fn trace_step<T: Clone + Send + Sync + 'static>(
    app: &mut App,
    step: u64,
    start: Start<'_>,
    moment: &Moment<T>,
) -> Result<Trace, RollbackError> {
    let first = trace_again(app, start, moment)?;
    if first.fingerprint()? == moment.end.fingerprint()? {
        return Ok(first);
    }
    // The original run left no trace, but whatever made this replay differ may well do so again.
    let second = trace_again(app, start, moment)?;
    let cause = match first.fingerprint()? == second.fingerprint()? {
        true => Cause::Unknown,
        false => explain(&first.changes()?, &second.changes()?),
    };
    Err(Desync::at(step, Runs::FirstAndReplay, cause).into())
}

fn trace_again<T: Clone + Send + Sync + 'static>(
    app: &mut App,
    start: Start<'_>,
    moment: &Moment<T>,
) -> Result<Trace, RollbackError> {
    let tracer = trace_edits(app, start)?;
    moment.start.iter().try_for_each(|start| app.restore(start))?;
    tracer.begin_step(app.world());
    // A system that failed the first time fails again, and the step counted all the same.
    _ = app.insert_resource(moment.inputs.clone()).step();
    tracer.take(app.world())
}

fn trace_edits(app: &mut App, (state, edits): Start<'_>) -> Result<Tracer, RollbackError> {
    app.restore(state)?;
    let tracer = Tracer::new(app.world_mut())?;
    for MadeEdit { edit, before, after } in edits {
        app.restore(before)?;
        tracer.mark(app.world(), Writer::Outside);
        app.restore(after)?;
        tracer.mark(app.world(), Writer::Edit(edit.name.clone()));
    }
    Ok(tracer)
}
