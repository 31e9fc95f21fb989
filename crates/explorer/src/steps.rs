//! A `History` with its type of input erased.

use std::any::Any;
use std::io::Write;
use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shoal_app::App;
use shoal_ids::Entity;
use shoal_reg::Snapshot;
use shoal_rollback::{Detail, History, Inputs, RollbackError, StepChanges};

type Outcome<T = ()> = Result<T, RollbackError>;

pub(crate) type Recording = (Box<dyn Write + Send>, Detail);
pub(crate) type NewHistory = fn(&mut App, Option<Recording>) -> Outcome<Box<dyn Steps>>;

pub(crate) trait Steps: Send {
    fn present(&self) -> u64;
    fn held(&self) -> RangeInclusive<u64>;
    fn snapshot(&self, step: u64) -> Option<&Snapshot>;
    /// Takes a step with the inputs that the game has set, and confirms it.
    fn advance(&mut self, app: &mut App, argument: &mut dyn Any) -> Outcome;
    fn rewind(&mut self, app: &mut App, step: u64) -> Outcome;
    fn edit(&mut self, app: &mut App, name: &str, data: &serde_json::Value) -> Outcome;
    /// Drops the steps that are more than `steps` before the latest.
    fn keep(&mut self, app: &mut App, steps: usize) -> Outcome;
    fn changes_to(
        &mut self,
        app: &mut App,
        step: u64,
        entity: Option<Entity>,
        name: &str,
    ) -> Outcome<StepChanges>;
    fn close(self: Box<Self>, app: &mut App) -> Outcome;
}

pub(crate) fn new_history<T>(app: &mut App, recording: Option<Recording>) -> Outcome<Box<dyn Steps>>
where
    T: Clone + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let mut history = History::<T>::new(app, usize::MAX)?;
    match recording.map_or(Ok(()), |(output, detail)| history.record(app, output, detail)) {
        Ok(()) => Ok(Box::new(history)),
        Err(error) => history.close(app).and(Err(error)),
    }
}

impl<T: Clone + Send + Sync + 'static> Steps for History<T> {
    fn present(&self) -> u64 {
        self.present()
    }

    fn held(&self) -> RangeInclusive<u64> {
        self.steps()
    }

    fn snapshot(&self, step: u64) -> Option<&Snapshot> {
        self.snapshot(step)
    }

    fn advance(&mut self, app: &mut App, argument: &mut dyn Any) -> Outcome {
        let inputs = app.world().get_resource::<Inputs<T>>().cloned().unwrap_or_default();
        let outcome = self.advance_with(app, inputs, argument);
        outcome.and(self.confirm(app, self.present()))
    }

    fn rewind(&mut self, app: &mut App, step: u64) -> Outcome {
        self.rewind(app, step)
    }

    fn edit(&mut self, app: &mut App, name: &str, data: &serde_json::Value) -> Outcome {
        self.edit(app, name, data)
    }

    fn keep(&mut self, app: &mut App, steps: usize) -> Outcome {
        self.set_capacity(app, steps).and(self.set_capacity(app, usize::MAX))
    }

    fn changes_to(
        &mut self,
        app: &mut App,
        step: u64,
        entity: Option<Entity>,
        name: &str,
    ) -> Outcome<StepChanges> {
        self.changes_to(app, step, entity, name)
    }

    fn close(self: Box<Self>, app: &mut App) -> Outcome {
        History::close(*self, app)
    }
}
