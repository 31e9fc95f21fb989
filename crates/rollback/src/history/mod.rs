//! The last steps of an app, each with its inputs and the state that it left.

mod inspect;
mod record;

use std::any::Any;
use std::collections::VecDeque;
use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;
use shoal_app::{App, Time};
use shoal_reg::Snapshot;

use crate::edit::Edit;
use crate::recording::Recorder;
use crate::trace::{Trace, Tracer};
use crate::{Inputs, RollbackError, Writer};

/// The last steps of one app, to go back to and to play again. `T` is one player's input.
///
/// Step `n` is the one after which `Time::steps` is `n`, so a new app is at step 0. While a history
/// is in use, every step of the app must be taken through it. Each costs a snapshot, which copies the
/// pages that the step wrote. Going back leaves the frame clock alone.
///
/// To step in real time, call it from a [`Hook`](shoal_app::Hook).
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_reg::*, shoal_rollback::*};
/// # #[derive(Resource, Clone)] struct Score(u32);
/// let mut app = App::new();
/// app.insert_resource(Score(0));
/// app.add_systems(FixedUpdate, |taps: Res<Inputs<u32>>, mut score: ResMut<Score>| score.0 += taps[0]);
///
/// let mut history = History::<u32>::new(&mut app, 2)?;
/// for taps in [1, 10, 100] {
///     history.advance(&mut app, [taps])?;
/// }
/// assert_eq!(history.steps(), 1..=3);
/// history.rewind(&mut app, 2)?;
/// assert_eq!(app.world().resource::<Score>().0, 11);
/// # Ok::<(), RollbackError>(())
/// ```
pub struct History<T = ()> {
    /// Never empty. The first is of step `oldest`.
    moments: VecDeque<Moment<T>>,
    oldest: u64,
    present: u64,
    confirmed: u64,
    capacity: usize,
    recorder: Option<Recorder<T>>,
    /// Present while each step's changes are recorded.
    tracer: Option<Tracer>,
}

/// One step, and the edits that followed it.
struct Moment<T> {
    inputs: Inputs<T>,
    /// The state as the step began, which shows what was written between steps. Sessions skip it.
    start: Option<Snapshot>,
    end: Snapshot,
    /// Kept until it is in the recording.
    trace: Option<Trace>,
    edits: Vec<MadeEdit>,
}

struct MadeEdit {
    edit: Edit,
    /// Kept so that what other code wrote just before the edit is not put down to it.
    before: Snapshot,
    after: Snapshot,
}

impl<T> Moment<T> {
    fn after_edits(&self) -> &Snapshot {
        self.edits.last().map_or(&self.end, |made| &made.after)
    }
}

impl<T: Clone + Send + Sync + 'static> History<T> {
    /// Starts at the app's present step, after building and starting the app if that is still to
    /// come. It can go back by `capacity` steps; an older one is confirmed and dropped.
    ///
    /// From now on, readers of `Confirmed` events wait for [`confirm`](Self::confirm).
    ///
    /// # Errors
    /// If the app does not start, or a stored type is neither `Clone` nor transient.
    pub fn new(app: &mut App, capacity: usize) -> Result<Self, RollbackError> {
        app.world_mut().init_resource::<Inputs<T>>();
        let end = app.snapshot()?;
        app.world_mut().confirm(&end)?;
        let first =
            Moment { inputs: Inputs::default(), start: None, end, trace: None, edits: Vec::new() };
        let (moments, step) = (VecDeque::from([first]), steps_of(app));
        let (oldest, present, confirmed) = (step, step, step);
        Ok(Self { moments, oldest, present, confirmed, capacity, recorder: None, tracer: None })
    }

    /// The step that the app is at.
    pub fn present(&self) -> u64 {
        self.present
    }

    /// The steps that it can [`rewind`](Self::rewind) to.
    pub fn steps(&self) -> RangeInclusive<u64> {
        self.oldest..=self.oldest + (self.moments.len() as u64 - 1)
    }

    /// The last step that is confirmed.
    pub fn confirmed(&self) -> u64 {
        self.confirmed
    }

    /// Takes one step with these inputs. After a rewind, that first drops the later steps.
    ///
    /// # Errors
    /// If a system fails, the step still counts and is held.
    pub fn advance(
        &mut self,
        app: &mut App,
        inputs: impl Into<Inputs<T>>,
    ) -> Result<(), RollbackError> {
        self.advance_with(app, inputs, &mut ())
    }

    /// As [`advance`](Self::advance), with an argument for `Arg` and `ArgMut` parameters. The
    /// argument is not kept, so replays run without it.
    pub fn advance_with(
        &mut self,
        app: &mut App,
        inputs: impl Into<Inputs<T>>,
        argument: &mut dyn Any,
    ) -> Result<(), RollbackError> {
        let start = app.snapshot()?;
        self.play(app, inputs.into(), Some(start), argument)
    }

    /// Puts the app in its state after `step` and the edits that followed it.
    ///
    /// The later steps stay until the next [`advance`](Self::advance) or [`edit`](Self::edit), so
    /// this also goes forward again. It costs what differs between the two states.
    ///
    /// # Errors
    /// If the step is not [held](Self::steps).
    pub fn rewind(&mut self, app: &mut App, step: u64) -> Result<(), RollbackError> {
        app.restore(self.moment(step)?.after_edits())?;
        self.present = step;
        self.tracer.as_ref().map_or(Ok(()), |tracer| tracer.restart(app.world()))
    }

    /// Plays step `from` and all later ones again, with their edits. `correct` gets the number and
    /// the inputs of each, to change. The [crate's page](crate) has an example.
    ///
    /// # Errors
    /// If the step before `from` is not held, or `from` is already in a recording. If a system or an edit
    /// fails, the replay goes on to its end, and then gives the first error.
    pub fn replay(
        &mut self,
        app: &mut App,
        from: u64,
        mut correct: impl FnMut(u64, &mut Inputs<T>),
    ) -> Result<(), RollbackError> {
        let base = self.step_before(from)?;
        self.check_changeable(from)?;
        self.rewind(app, base)?;
        let mut outcome = Ok(());
        for (mut moment, step) in self.moments.split_off(self.index(from)).into_iter().zip(from..) {
            correct(step, &mut moment.inputs);
            outcome = outcome.and(self.play(app, moment.inputs, None, &mut ()));
            for MadeEdit { edit, .. } in moment.edits {
                outcome = outcome.and(self.apply(app, edit));
            }
        }
        outcome
    }

    /// Makes an edit that [`define_edit`](crate::define_edit) has named, and keeps it for replays and
    /// recordings. After a rewind, that drops the later steps.
    ///
    /// # Errors
    /// If no edit has that name, or it refuses `data`. The history is then as it was.
    pub fn edit(
        &mut self,
        app: &mut App,
        name: &str,
        data: &impl Serialize,
    ) -> Result<(), RollbackError> {
        self.apply(app, Edit::new(name, data)?)
    }

    /// Says that the inputs up to `step` are final. Those steps go into the recording, and their
    /// events reach `Confirmed` readers. A step past the present counts as the present.
    ///
    /// ```
    /// # use {shoal_app::*, shoal_rollback::*};
    /// let mut app = App::new();
    /// let mut history = History::new(&mut app, 8)?;
    /// (0..5).try_for_each(|_| history.advance(&mut app, [true]))?;
    /// history.confirm(&mut app, 3)?;
    /// assert_eq!((history.confirmed(), history.present()), (3, 5));
    /// # Ok::<(), RollbackError>(())
    /// ```
    ///
    /// # Errors
    /// If the recording cannot be written. It then stops, and the steps are confirmed all the same.
    pub fn confirm(&mut self, app: &mut App, step: u64) -> Result<(), RollbackError> {
        let step = step.min(self.present);
        if step <= self.confirmed {
            return Ok(());
        }
        app.world_mut().confirm(&self.moment(step)?.end)?;
        let newly = self.confirmed + 1..=step;
        self.confirmed = step;
        self.write_steps(newly)
    }

    /// Changes how far back it can go, and confirms and drops the steps that are then too old.
    ///
    /// # Errors
    /// As for [`confirm`](Self::confirm).
    pub fn set_capacity(&mut self, app: &mut App, capacity: usize) -> Result<(), RollbackError> {
        self.capacity = capacity;
        let oldest = self.steps().end().saturating_sub(capacity as u64).min(self.present);
        let outcome = self.confirm(app, oldest);
        while self.oldest < oldest {
            self.moments.pop_front();
            self.oldest += 1;
        }
        outcome
    }

    /// Ends the history and its recording. The app goes on alone, with every event confirmed at once.
    ///
    /// # Errors
    /// If the end of the recording cannot be written.
    pub fn close(mut self, app: &mut App) -> Result<(), RollbackError> {
        app.world_mut().confirm_all();
        self.stop_recording()
    }

    pub(crate) fn play(
        &mut self,
        app: &mut App,
        inputs: Inputs<T>,
        start: Option<Snapshot>,
        argument: &mut dyn Any,
    ) -> Result<(), RollbackError> {
        check_at(app, self.present)?;
        self.check_changeable(self.present + 1)?;
        app.insert_resource(inputs.clone());
        self.tracer.iter().for_each(|tracer| tracer.begin_step(app.world()));
        let outcome = app.step_with(argument).map_err(RollbackError::from);
        let trace = self.tracer.as_ref().map(|tracer| tracer.take(app.world())).transpose();
        if let Err(error) = check_at(app, self.present + 1) {
            return outcome.and(Err(error));
        }
        let (end, trace) = (app.snapshot()?, trace?);
        self.drop_later_steps();
        self.moments.push_back(Moment { inputs, start, end, trace, edits: Vec::new() });
        self.present += 1;
        outcome.and(self.set_capacity(app, self.capacity))
    }

    fn apply(&mut self, app: &mut App, edit: Edit) -> Result<(), RollbackError> {
        check_at(app, self.present)?;
        self.check_changeable(self.present + 1)?;
        self.tracer.iter().for_each(|tracer| tracer.mark(app.world(), Writer::Outside));
        let before = app.snapshot()?;
        edit.apply(app)?;
        self.tracer
            .iter()
            .for_each(|tracer| tracer.mark(app.world(), Writer::Edit(edit.name.clone())));
        let made = MadeEdit { edit, before, after: app.snapshot()? };
        self.drop_later_steps();
        self.moments.back_mut().expect("one is always held").edits.push(made);
        Ok(())
    }

    fn drop_later_steps(&mut self) {
        self.moments.truncate(self.index(self.present) + 1);
        self.confirmed = self.confirmed.min(self.present);
    }

    fn check_changeable(&self, step: u64) -> Result<(), RollbackError> {
        let is_recorded = self.recorder.is_some() && step <= self.confirmed;
        if is_recorded { Err(RollbackError::AlreadyRecorded { step }) } else { Ok(()) }
    }

    /// The step from which `step` was played, if both are held.
    fn step_before(&self, step: u64) -> Result<u64, RollbackError> {
        self.moment(step)?;
        let held = self.oldest + 1..=*self.steps().end();
        if step > self.oldest { Ok(step - 1) } else { Err(RollbackError::NotHeld { step, held }) }
    }

    fn moment(&self, step: u64) -> Result<&Moment<T>, RollbackError> {
        match self.steps() {
            held if held.contains(&step) => Ok(&self.moments[self.index(step)]),
            held => Err(RollbackError::NotHeld { step, held }),
        }
    }

    fn index(&self, step: u64) -> usize {
        (step - self.oldest) as usize
    }
}

impl<T> fmt::Debug for History<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { oldest, present, confirmed, .. } = self;
        let mut history = f.debug_struct("History");
        history.field("oldest", oldest).field("confirmed", confirmed).field("present", present);
        history.finish_non_exhaustive()
    }
}

pub(crate) fn steps_of(app: &App) -> u64 {
    app.world().get_resource::<Time>().map_or(0, Time::steps)
}

pub(crate) fn check_at(app: &App, expected: u64) -> Result<(), RollbackError> {
    let found = steps_of(app);
    if found == expected { Ok(()) } else { Err(RollbackError::OutOfStep { expected, found }) }
}
