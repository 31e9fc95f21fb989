//! Driving an app: ticks, steps and phases.

use std::any::Any;
use std::mem;
use std::time::{Duration, Instant};

use shoal_reg::{Schedule, World};

use crate::app::Finally;
use crate::{App, AppError, Phase, Time, delay};

impl App {
    /// Loads a scene of the definition so named at `path`, and runs its startup systems, after the
    /// app's if those are still to come. A scene that a plugin loads starts when the app does.
    pub fn load_scene(&mut self, path: &str, definition: &str) -> Result<(), AppError> {
        if self.building {
            return Ok(self.world.load_scene(path, definition)?);
        }
        self.prepare(&mut ())?;
        self.scenes.definition(path, definition).map(drop)?;
        self.world.load_scene(path, definition)?;
        self.prepare(&mut ())
    }

    /// Runs one frame that took `delta`: the fixed steps that are due, `Update` and `Render`.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// # #[derive(Resource, Clone, Default)] struct Score(u32);
    /// use std::time::Duration;
    ///
    /// let mut app = App::new();
    /// app.insert_resource(Score(0));
    /// app.add_systems(FixedUpdate, |mut score: ResMut<Score>| score.0 += 1);
    /// app.set_step(Duration::from_millis(10)).tick(Duration::from_millis(35))?;
    /// assert_eq!(app.world().resource::<Score>().0, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the app cannot be built, or a phase fails. The rest of the tick does not run.
    pub fn tick(&mut self, delta: Duration) -> Result<(), AppError> {
        self.tick_with(delta, &mut ())
    }

    /// As [`tick`](Self::tick), with an argument for `Arg` and `ArgMut` parameters.
    pub fn tick_with(&mut self, delta: Duration, argument: &mut dyn Any) -> Result<(), AppError> {
        self.prepare(argument)?;
        self.tick_delta = delta;
        self.time().begin_tick(delta);
        self.world.set_in_tick(true);
        let Finally(app, _) = &mut Finally(self, |app| app.world.set_in_tick(false));
        app.run_frame(argument)
    }

    /// The time that the latest tick was given, even if the app is paused. It is for
    /// [hooks](crate::Hook) that must keep their pace through a pause.
    pub fn tick_delta(&self) -> Duration {
        self.tick_delta
    }

    fn run_frame(&mut self, argument: &mut dyn Any) -> Result<(), AppError> {
        self.tick_hooks()?;
        for _ in 0..self.max_steps {
            if !self.time().spend_step() {
                break;
            }
            self.step_with(argument)?;
        }
        self.time().drop_backlog();
        self.run_phase_with(Phase::Update, argument)?;
        self.run_phase_with(Phase::Render, argument)
    }

    /// Takes one fixed step, even while paused, and runs no other phase. It goes through the
    /// [hooks](crate::Hook), which `run_phase(FixedUpdate)` does not.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// # #[derive(Resource, Clone, Default)] struct Score(u32);
    /// let mut app = App::new();
    /// app.insert_resource(Score(0));
    /// app.add_systems(FixedUpdate, |mut score: ResMut<Score>| score.0 += 1);
    /// app.pause();
    /// app.step()?;
    /// assert_eq!(app.world().resource::<Score>().0, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn step(&mut self) -> Result<(), AppError> {
        self.step_with(&mut ())
    }

    /// Runs one phase alone, after startup if that is still to come. Startup never runs again.
    ///
    /// The scenes that a phase loads start when it ends. `Render` starts none.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// let mut app = App::new();
    /// app.add_systems(Named("join"), |mut commands: Commands| commands.spawn(()));
    /// app.step()?;
    /// app.run_phase(Named("join"))?;
    /// assert_eq!(app.world().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn run_phase(&mut self, phase: Phase) -> Result<(), AppError> {
        self.run_phase_with(phase, &mut ())
    }

    /// As [`run_phase`](Self::run_phase), with an argument for `Arg` and `ArgMut` parameters.
    pub fn run_phase_with(&mut self, phase: Phase, argument: &mut dyn Any) -> Result<(), AppError> {
        if self.phases.root_of(phase) == Phase::Render {
            self.start(argument)?;
            self.scenes.install(self.world.scenes(), &mut self.phases)?;
            return self.phases.run(phase, &mut self.world, argument);
        }
        self.prepare(argument)?;
        let ran = match phase {
            Phase::Startup => return Ok(()),
            Phase::FixedUpdate => {
                self.time().begin_step();
                let Finally(app, _) = &mut Finally(self, |app| app.time().end_step());
                app.run_step(argument)
            }
            _ => self.phases.run(phase, &mut self.world, argument),
        };
        // Also after a failure, or else the next frame would start them on one peer alone.
        let started = self.start_scenes(argument);
        ran?;
        started
    }

    /// Ticks in real time, about once a fixed step, until `done` holds. It sleeps in between, so
    /// it suits a server, and not the web.
    pub fn run_until(&mut self, mut done: impl FnMut(&World) -> bool) -> Result<(), AppError> {
        self.prepare(&mut ())?;
        let mut last = Instant::now();
        while !done(&self.world) {
            std::thread::sleep(self.time().step.saturating_sub(last.elapsed()));
            let now = Instant::now();
            self.tick(now - mem::replace(&mut last, now))?;
        }
        Ok(())
    }

    /// Builds the app, and runs startup if that is still to come.
    pub(crate) fn start(&mut self, argument: &mut dyn Any) -> Result<(), AppError> {
        assert!(!self.building, "a plugin cannot run the app that it is building; add a system");
        self.build()?;
        // Only read, since a write would show in the state even if just `Render` runs.
        let time = *self.world.init_resource::<Time>();
        // The world may have been restored to a snapshot that a step's system took.
        if time.in_step {
            self.time().end_step();
        }
        if time.started {
            return Ok(());
        }
        self.time().started = true;
        self.phases.run(Phase::Startup, &mut self.world, argument)?;
        self.start_scenes(argument)?;
        self.states.apply(&mut self.world, argument)?;
        self.start_scenes(argument)
    }

    /// The work of one fixed step: delayed commands, changes of state, and then the systems.
    fn run_step(&mut self, argument: &mut dyn Any) -> Result<(), AppError> {
        let mut edited = delay::apply_due(&mut self.world);
        edited |= self.states.apply(&mut self.world, argument)?;
        if edited {
            self.start_scenes(argument)?;
        }
        self.phases.run(Phase::FixedUpdate, &mut self.world, argument)
    }

    /// Does what must come before any phase that may change the simulation.
    pub(crate) fn prepare(&mut self, argument: &mut dyn Any) -> Result<(), AppError> {
        self.start(argument)?;
        self.start_scenes(argument)
    }

    fn start_scenes(&mut self, argument: &mut dyn Any) -> Result<(), AppError> {
        self.scenes.start_new(&mut self.world, &mut self.phases, argument)
    }
}

/// Runs the startup systems of the app or of a scene. They are simulation, so they see none of the
/// time that frames have brought.
pub(crate) fn run_startup(
    startup: &mut Schedule,
    world: &mut World,
    argument: &mut dyn Any,
) -> Result<(), AppError> {
    world.init_resource::<Time>();
    let hidden = world.resource_mut::<Time>().take_frame_time();
    let result = startup.run_with(world, argument);
    world.get_resource_mut::<Time>().into_iter().for_each(|time| time.set_frame_time(hidden));
    Ok(result?)
}
