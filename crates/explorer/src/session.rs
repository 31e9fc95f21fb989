//! What the explorer keeps on the game's thread: whether it holds the game still, and the timeline.

use std::any::Any;
use std::fmt::Display;
use std::mem;

use shoal_app::{App, AppError, Time};
use shoal_reflect::Types;
use shoal_rollback::RollbackError;

use crate::refusal::{Code, Refusal};
use crate::timeline::{Settings, Timeline};

pub(crate) struct Session {
    pub(crate) types: Types,
    pub(crate) timeline: Option<Timeline>,
    /// Why the timeline last stopped or started over by itself.
    pub(crate) notice: Option<String>,
    /// How many steps are still to be taken before the game pauses again.
    pub(crate) steps_left: u64,
    /// Whether the explorer paused the game. `App::step` ignores a pause, so its steps are then skipped.
    is_holding: bool,
    settings: Settings,
    starts_timeline: bool,
}

pub(crate) fn clock(app: &App) -> Time {
    app.world().get_resource().copied().unwrap_or_default()
}

impl Session {
    pub(crate) fn new(app: &App, settings: Settings, starts_timeline: bool) -> Self {
        Self {
            types: Types::of(app.world()),
            timeline: None,
            notice: None,
            steps_left: 0,
            is_holding: false,
            settings,
            starts_timeline,
        }
    }

    /// Starts the timeline that was asked for. That waits for the first turn, since it starts the app.
    #[inline]
    pub(crate) fn start(&mut self, app: &mut App) -> Result<(), RollbackError> {
        if mem::take(&mut self.starts_timeline) { self.start_timeline(app) } else { Ok(()) }
    }

    pub(crate) fn start_timeline(&mut self, app: &mut App) -> Result<(), RollbackError> {
        if self.timeline.is_none() {
            self.timeline = Some(Timeline::start(app, &mut self.settings)?);
            self.notice = None;
        }
        Ok(())
    }

    pub(crate) fn stop_timeline(&mut self, app: &mut App) -> Result<(), RollbackError> {
        self.notice = None;
        self.timeline.take().map_or(Ok(()), |timeline| timeline.close(app))
    }

    pub(crate) fn timeline(&self) -> Result<&Timeline, Refusal> {
        self.timeline.as_ref().ok_or_else(no_timeline)
    }

    pub(crate) fn timeline_mut(&mut self, app: &mut App) -> Result<&mut Timeline, Refusal> {
        self.follow(app);
        self.timeline.as_mut().ok_or_else(no_timeline)
    }

    pub(crate) fn pause(&mut self, app: &mut App) {
        app.pause();
        (self.is_holding, self.steps_left) = (true, 0);
    }

    /// Lets the game take `steps` steps, or with 0 go on. The game takes them itself, with its own argument.
    pub(crate) fn resume(&mut self, app: &mut App, steps: u64) -> Result<(), Refusal> {
        if self.timeline.as_ref().is_some_and(Timeline::is_within_recording) {
            let message = "the later steps are already in the recording; go to the latest step, or stop the timeline";
            return Err(Refusal::new(Code::Refused, message));
        }
        app.resume();
        (self.is_holding, self.steps_left) = (false, steps);
        Ok(())
    }

    pub(crate) fn step(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        // The game may have resumed by itself.
        self.is_holding = self.is_holding && clock(app).is_paused();
        if self.is_holding {
            return Ok(());
        }
        let outcome = match self.timeline {
            Some(_) => self.step_in_timeline(app, argument),
            None => app.step_with(argument),
        };
        match self.steps_left {
            0 => {}
            1 => self.pause(app),
            _ => self.steps_left -= 1,
        }
        outcome
    }

    /// A timeline that cannot go on is given up, so that the game is never the worse for having one.
    fn step_in_timeline(&mut self, app: &mut App, argument: &mut dyn Any) -> Result<(), AppError> {
        self.follow(app);
        if self.timeline.as_ref().is_some_and(Timeline::is_within_recording) {
            self.start_over(app, "the game went on from a step that was already recorded");
        }
        let Some(timeline) = &mut self.timeline else { return app.step_with(argument) };
        let before = clock(app).steps();
        match timeline.advance(app, argument) {
            // An inner hook skipped the step, or took several. `follow` deals with that next time.
            Ok(()) | Err(RollbackError::OutOfStep { .. }) => Ok(()),
            Err(
                error @ (RollbackError::Snapshot(_)
                | RollbackError::App(AppError::Snapshot(_))
                | RollbackError::Save(_)
                | RollbackError::Io(_)),
            ) => {
                self.give_up(app, error);
                if clock(app).steps() == before { app.step_with(argument) } else { Ok(()) }
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Starts the timeline over if the game has reset itself, loaded a save or stepped past the hook.
    pub(crate) fn follow(&mut self, app: &mut App) {
        let step = clock(app).steps();
        if self.timeline.as_ref().is_some_and(|timeline| timeline.present() != step) {
            self.start_over(app, &format!("the game went to step {step} by itself"));
        }
    }

    fn start_over(&mut self, app: &mut App, reason: &str) {
        let was_recording = self.timeline.as_ref().is_some_and(Timeline::is_recording);
        let outcome = if was_recording { " and the recording ended" } else { "" };
        match self.stop_timeline(app).and_then(|()| self.start_timeline(app)) {
            Ok(()) => {
                self.notice = Some(format!("the timeline started over{outcome}, since {reason}"))
            }
            Err(error) => self.give_up(app, error),
        }
    }

    fn give_up(&mut self, app: &mut App, reason: impl Display) {
        // The first failure is the one to report.
        _ = self.stop_timeline(app);
        let notice = format!("the timeline stopped: {reason}");
        // A recording may have ended with it, and no page need be open.
        eprintln!("Shoal explorer: {notice}");
        self.notice = Some(notice);
    }
}

fn no_timeline() -> Refusal {
    Refusal::new(Code::NoTimeline, "the timeline is off; start it first")
}
