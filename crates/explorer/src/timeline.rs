//! The recent steps, within a cap on their number and their memory.

use std::any::Any;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

use shoal_app::App;
use shoal_ids::Entity;
use shoal_reg::Snapshot;
use shoal_rollback::{RollbackError, StepChanges};

use crate::edit::EDIT_NAME;
use crate::refusal::{Code, Refusal};
use crate::steps::{NewHistory, Recording, Steps};

pub(crate) struct Settings {
    pub(crate) max_steps: usize,
    pub(crate) max_bytes: usize,
    pub(crate) new_history: NewHistory,
    /// The first timeline takes it.
    pub(crate) recording: Option<Recording>,
}

pub(crate) struct Timeline {
    steps: Box<dyn Steps>,
    /// For each held step, oldest first, the bytes that it does not share with the step before.
    /// `History::bytes` would look at every page of every step, each time.
    growth: VecDeque<usize>,
    max_steps: usize,
    max_bytes: usize,
    is_recording: bool,
}

impl Timeline {
    pub(crate) fn start(app: &mut App, settings: &mut Settings) -> Result<Self, RollbackError> {
        let is_recording = settings.recording.is_some();
        let steps = (settings.new_history)(app, settings.recording.take())?;
        let Settings { max_steps, max_bytes, .. } = *settings;
        Ok(Self { steps, growth: VecDeque::from([0]), max_steps, max_bytes, is_recording })
    }

    pub(crate) fn close(self, app: &mut App) -> Result<(), RollbackError> {
        self.steps.close(app)
    }

    pub(crate) fn present(&self) -> u64 {
        self.steps.present()
    }

    pub(crate) fn held(&self) -> RangeInclusive<u64> {
        self.steps.held()
    }

    /// At least the bytes of the pages that are held.
    pub(crate) fn bytes(&self) -> usize {
        let oldest = self.held_snapshot(*self.held().start());
        oldest.bytes_apart_from(None) + self.growth.iter().sum::<usize>()
    }

    pub(crate) fn max_bytes(&self) -> usize {
        self.max_bytes
    }

    pub(crate) fn is_recording(&self) -> bool {
        self.is_recording
    }

    /// Whether the game is at a step from which the recording has already gone on.
    pub(crate) fn is_within_recording(&self) -> bool {
        self.is_recording && self.present() < *self.held().end()
    }

    pub(crate) fn snapshot(&self, step: u64) -> Result<&Snapshot, Refusal> {
        self.steps.snapshot(step).ok_or_else(|| {
            let (first, last) = self.held().into_inner();
            let message =
                format!("the timeline holds steps {first} to {last}, and not step {step}");
            Refusal::new(Code::NotHeld, message)
        })
    }

    pub(crate) fn advance(
        &mut self,
        app: &mut App,
        argument: &mut dyn Any,
    ) -> Result<(), RollbackError> {
        // The history also keeps the state as the step begins, with what was written since the last.
        let (before, start) = (self.present(), app.snapshot()?);
        let written_between = start.bytes_apart_from(Some(self.held_snapshot(before)));
        let outcome = self.steps.advance(app, argument);
        if self.present() == before {
            return outcome;
        }
        let written = self.held_snapshot(self.present()).bytes_apart_from(Some(&start));
        self.growth.truncate(self.growth_index());
        self.growth.push_back(written_between + written);
        outcome.and(self.trim(app))
    }

    pub(crate) fn edit(
        &mut self,
        app: &mut App,
        edit: &serde_json::Value,
    ) -> Result<(), RollbackError> {
        let before = app.snapshot()?;
        let written_between = before.bytes_apart_from(Some(self.held_snapshot(self.present())));
        self.steps.edit(app, EDIT_NAME, edit)?;
        let (index, after) = (self.growth_index(), self.held_snapshot(self.present()));
        self.growth[index] += written_between + after.bytes_apart_from(Some(&before));
        self.growth.truncate(index + 1);
        self.trim(app)
    }

    pub(crate) fn seek(&mut self, app: &mut App, step: u64) -> Result<(), Refusal> {
        self.snapshot(step)?;
        Ok(self.steps.rewind(app, step)?)
    }

    pub(crate) fn changes_to(
        &mut self,
        app: &mut App,
        step: u64,
        entity: Option<Entity>,
        name: &str,
    ) -> Result<StepChanges, Refusal> {
        Ok(self.steps.changes_to(app, step, entity, name)?)
    }

    /// Drops the oldest steps until both caps are met.
    fn trim(&mut self, app: &mut App) -> Result<(), RollbackError> {
        while self.growth.len() > 1
            && (self.growth.len() - 1 > self.max_steps || self.bytes() > self.max_bytes)
        {
            self.growth.pop_front();
            self.steps.keep(app, self.growth.len() - 1)?;
        }
        Ok(())
    }

    fn growth_index(&self) -> usize {
        (self.present() - self.held().start()) as usize
    }

    fn held_snapshot(&self, step: u64) -> &Snapshot {
        self.steps.snapshot(step).expect("the step is held")
    }
}
