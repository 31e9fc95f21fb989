//! Playing a recording in an app, and seeking within it.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use shoal_app::{App, AppError, Hook, Time};
use shoal_reg::Snapshot;

use super::format::{Step, damaged};
use crate::changes::same_events;
use crate::desync::{Cause, Runs};
use crate::explain::explain;
use crate::history::{check_at, steps_of};
use crate::trace::Tracer;
use crate::{Desync, Inputs, Recording, RollbackError, StepChanges, Writer};

/// A playback keeps about this many snapshots, spread evenly, and no closer than the least spacing.
const KEYFRAMES: u64 = 32;
const LEAST_SPACING: u64 = 16;

/// A place in a [`Recording`] that an app is playing. As a hook, it plays in real time and stands
/// still at the end.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_reg::*, shoal_rollback::*};
/// # #[derive(Resource, Clone, serde::Serialize, serde::Deserialize)] #[resource(save)] struct Score(u32);
/// # let game = || {
/// #     let mut app = App::new();
/// #     app.insert_resource(Score(0));
/// #     app.add_systems(FixedUpdate, |taps: Res<Inputs<u32>>, mut score: ResMut<Score>| score.0 += taps[0]);
/// #     app
/// # };
/// # let (mut app, file) = (game(), tempfile::NamedTempFile::new()?);
/// # let mut history = History::new(&mut app, 0)?;
/// # history.record(&mut app, file.reopen()?, Detail::Fingerprints)?;
/// # (0..100).try_for_each(|_| history.advance(&mut app, [1u32]))?;
/// # let recording = Recording::read(file)?;
/// let mut app = game(); // it scores once in each of the 100 recorded steps
/// let mut playback = recording.play::<u32>(&mut app)?;
/// playback.seek(&mut app, 90)?;
/// playback.seek(&mut app, 40)?;
/// app.add_hook(playback).tick(std::time::Duration::from_millis(40))?;
/// assert_eq!(app.world().resource::<Score>().0, 42);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Playback<T> {
    recording: Recording,
    present: u64,
    /// States that were passed, by step, for seeking back. The start is always one.
    keyframes: BTreeMap<u64, Snapshot>,
    input: PhantomData<fn() -> T>,
}

impl<T: DeserializeOwned + Send + Sync + 'static> Playback<T> {
    pub(super) fn start(recording: Recording, app: &mut App) -> Result<Self, RollbackError> {
        // Plugins and startup register types, define edits and add what is transient.
        app.snapshot()?;
        for number in recording.steps().skip(1) {
            let step = recording.step(number).expect("the step is recorded");
            step.edits.iter().try_for_each(|edit| edit.check_defined(app.world()))?;
            decode_inputs::<T>(number, &step)?;
        }
        let was_paused = app.world().resource::<Time>().is_paused();
        app.world_mut().load(recording.starting_save())?;
        app.world_mut().init_resource::<Inputs<T>>();
        if was_paused {
            app.pause()
        } else {
            app.resume()
        }

        let present = *recording.steps().start();
        check_at(app, present).map_err(|_| damaged("its save is of another step than it says"))?;
        let keyframes = BTreeMap::from([(present, app.snapshot()?)]);
        Ok(Self { recording, present, keyframes, input: PhantomData })
    }

    /// The step that the app is at.
    pub fn present(&self) -> u64 {
        self.present
    }

    /// Plays the next step, or gives `false` at the end. It does not compare fingerprints.
    ///
    /// # Errors
    /// If a system or an edit fails. The step has then been played all the same.
    pub fn advance(&mut self, app: &mut App) -> Result<bool, RollbackError> {
        self.advance_with(app, &mut ())
    }

    /// Goes to the state after `step`, by playing on from the nearest state that it has kept. It keeps
    /// one in every 32nd of the recording, as far as it has played.
    ///
    /// # Errors
    /// If the step is not recorded, or a system or an edit fails.
    pub fn seek(&mut self, app: &mut App, step: u64) -> Result<(), RollbackError> {
        let held = self.recording.steps();
        let nearest = self.keyframes.range(..=step).next_back().filter(|_| held.contains(&step));
        let (&kept, snapshot) = nearest.ok_or(RollbackError::NotHeld { step, held })?;
        if !(kept..=step).contains(&self.present) {
            app.restore(snapshot)?;
            self.present = kept;
        }
        (self.present..step).try_for_each(|_| self.advance(app).map(drop))
    }

    pub(super) fn verify(mut self, app: &mut App) -> Result<Option<Desync>, RollbackError> {
        let report = |step, cause| Ok(Some(Desync::at(step, Runs::RecordingAndProgram, cause)));
        if Some(app.world().fingerprint()?) != self.recording.fingerprint(self.present) {
            return report(self.present, Cause::Start);
        }
        // Fingerprints do not cover events, so other events can show only in a later step.
        let mut other_events = None;
        while let Some(mut step) = self.next_step() {
            // A `Local` would not repeat itself, so the trace is taken before it is known to be needed.
            let recorded = step.changes.take().map(StepChanges);
            let tracer = recorded.is_some().then(|| Tracer::new(app.world_mut())).transpose()?;
            self.play(app, &step, tracer.as_ref(), &mut ())?;
            let runs = recorded.zip(tracer.map(|tracer| tracer.take(app.world())).transpose()?);

            let has_parted = app.world().fingerprint()? != step.fingerprint;
            if !has_parted && runs.as_ref().is_none_or(|(a, b)| same_events(a.events(), b.events()))
            {
                other_events = None;
                continue;
            }
            let (number, cause) = match (other_events, runs) {
                (Some(earlier), _) => earlier,
                (None, Some((recorded, trace))) => {
                    (self.present, explain(&recorded, &trace.changes()?))
                }
                (None, None) => (self.present, Cause::Unknown),
            };
            if has_parted {
                return report(number, cause);
            }
            other_events = Some((number, cause));
        }
        Ok(None)
    }

    fn advance_with(
        &mut self,
        app: &mut App,
        argument: &mut dyn Any,
    ) -> Result<bool, RollbackError> {
        let Some(step) = self.next_step() else { return Ok(false) };
        self.play(app, &step, None, argument)?;
        let (first, last) = self.recording.steps().into_inner();
        let spacing = ((last - first) / KEYFRAMES).max(LEAST_SPACING);
        if (self.present - first).is_multiple_of(spacing) {
            self.keyframes.insert(self.present, app.snapshot()?);
        }
        Ok(true)
    }

    fn next_step(&self) -> Option<Step> {
        self.recording.step(self.present.checked_add(1)?)
    }

    fn play(
        &mut self,
        app: &mut App,
        step: &Step,
        tracer: Option<&Tracer>,
        argument: &mut dyn Any,
    ) -> Result<(), RollbackError> {
        check_at(app, self.present)?;
        let mut outcome = Ok(());
        for edit in &step.edits {
            outcome = outcome.and(edit.apply(app));
            tracer.inspect(|tracer| tracer.mark(app.world(), Writer::Edit(edit.name.clone())));
        }
        app.insert_resource(decode_inputs::<T>(self.present + 1, step)?);
        tracer.inspect(|tracer| tracer.begin_step(app.world()));
        let stepped = app.step_with(argument).map_err(RollbackError::from);
        let counted = check_at(app, self.present + 1);
        self.present = steps_of(app);
        outcome.and(stepped).and(counted)
    }
}

fn decode_inputs<T: DeserializeOwned>(
    number: u64,
    step: &Step,
) -> Result<Inputs<T>, RollbackError> {
    let values = step.inputs.iter().map(|(json, _)| serde_json::from_str(json));
    let mut inputs = Inputs::from(values.collect::<Result<Vec<T>, _>>().map_err(|error| {
        RollbackError::OtherInputs {
            step: number,
            expected: type_name::<T>(),
            reason: error.to_string(),
        }
    })?);
    let gone = step.inputs.iter().enumerate().filter(|(_, (_, is_connected))| !is_connected);
    gone.for_each(|(player, _)| inputs.disconnect(player));
    Ok(inputs)
}

impl<T: DeserializeOwned + Send + Sync + 'static> Hook for Playback<T> {
    fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        Ok(self.advance_with(app, argument).map(drop)?)
    }
}

impl<T> fmt::Debug for Playback<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Playback").field("present", &self.present).finish_non_exhaustive()
    }
}
