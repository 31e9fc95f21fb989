//! Looking into the steps that a history holds.

use shoal_app::App;
use shoal_reg::Snapshot;

use super::{History, Moment};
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
            let edited = moment.edits.iter().map(|(_, snapshot)| snapshot);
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
        let (present, inputs) = (app.snapshot()?, app.world_mut().remove_resource::<Inputs<T>>());
        let resume = self.tracer.as_ref().map(Tracer::suspend);
        let changes = explain_step(app, step, before, moment);
        app.insert_resource(inputs.unwrap_or_default()).restore(&present)?;
        drop(resume);
        changes
    }
}

fn explain_step<T: Clone + Send + Sync + 'static>(
    app: &mut App,
    step: u64,
    before: &Moment<T>,
    moment: &Moment<T>,
) -> Result<StepChanges, RollbackError> {
    let first = trace_again(app, before, moment)?;
    if first.fingerprint()? == moment.end.fingerprint()? {
        return first.changes();
    }
    // The original run left no trace, but whatever made this replay differ may well do so again.
    let second = trace_again(app, before, moment)?;
    let cause = match first.fingerprint()? == second.fingerprint()? {
        true => Cause::Unknown,
        false => explain(&first.changes()?, &second.changes()?),
    };
    Err(Desync::at(step, Runs::FirstAndReplay, cause).into())
}

fn trace_again<T: Clone + Send + Sync + 'static>(
    app: &mut App,
    before: &Moment<T>,
    moment: &Moment<T>,
) -> Result<Trace, RollbackError> {
    app.restore(&before.end)?;
    let tracer = Tracer::new(app.world_mut())?;
    for (edit, snapshot) in &before.edits {
        app.restore(snapshot)?;
        tracer.mark(app.world(), Writer::Edit(edit.name.clone()));
    }
    moment.start.iter().try_for_each(|start| app.restore(start))?;
    tracer.begin_step(app.world());
    // A system that failed the first time fails again, and the step counted all the same.
    _ = app.insert_resource(moment.inputs.clone()).step();
    tracer.take(app.world())
}
