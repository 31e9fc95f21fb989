//! The app: putting one together, and driving it.

use std::any::Any;
use std::time::{Duration, Instant};
use std::{fmt, mem};

use shoal_orch::IntoSystems;
use shoal_reg::{Resource, Schedule, World};

use crate::phase::Phases;
use crate::scene::SceneSystems;
use crate::{AppError, Phase, PluginId, Plugins, SceneBuilder, Time};

/// A world, its schedules and its clock.
///
/// All of its state is in the world, so a snapshot or save of [that](Self::world) is one of the app.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// let mut app = App::new();
/// app.add_systems(Startup, |mut commands: Commands| commands.spawn(Hp(10)));
/// app.step()?;
/// assert_eq!(app.world().query::<&Hp>().single()?, &Hp(10));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct App {
    world: World,
    phases: Phases,
    scenes: SceneSystems,
    pending: Plugins,
    built: Vec<PluginId>,
    /// Whether a plugin is building.
    building: bool,
    max_steps: u32,
}

impl App {
    /// An app with no systems, which takes 60 fixed steps a second and at most 8 in a tick.
    pub fn new() -> Self {
        let mut world = World::new();
        world.init_resource::<Time>();
        Self {
            world,
            phases: Phases::default(),
            scenes: SceneSystems::default(),
            pending: Plugins::new(),
            built: Vec::new(),
            building: false,
            max_steps: 8,
        }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, to write.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Adds a plugin, a group or a tuple. They build at [`build`](Self::build), or before any run.
    pub fn add_plugins(&mut self, plugins: impl Into<Plugins>) -> &mut Self {
        self.pending = mem::take(&mut self.pending).with(plugins);
        self
    }

    /// Adds a system, or a tuple of them, to a phase. Those added to `Startup` after it has run
    /// wait for a [`reset`](Self::reset).
    pub fn add_systems<M>(
        &mut self,
        phase: Phase,
        systems: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.phases.get(phase).add_systems(systems);
        self
    }

    /// Adds constraints and conditions to sets of a phase, as in `(Input, Physics).chain()`.
    pub fn configure_sets<M>(
        &mut self,
        phase: Phase,
        sets: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.add_systems(phase, sets)
    }

    /// A phase's schedule, to inspect it.
    pub fn schedule_mut(&mut self, phase: Phase) -> &mut Schedule {
        self.phases.get(phase)
    }

    /// Builds the app, and draws a phase's schedule as `Schedule::to_dot` does.
    pub fn to_dot(&mut self, phase: Phase) -> Result<String, AppError> {
        self.build()?;
        Ok(self.phases.get(phase).to_dot(&mut self.world)?)
    }

    /// Stores a resource, dropping any that it replaces.
    pub fn insert_resource<T: Resource>(&mut self, value: T) -> &mut Self {
        self.world.insert_resource(value);
        self
    }

    /// Names a kind of scene. `define` is called for each instance, to make its systems.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut app = App::new();
    /// app.define_scene("room", |scene| {
    ///     scene.add_systems(Startup, |mut commands: Commands| commands.spawn(Hp(1)));
    /// });
    /// app.load_scene("cellar", "room")?;
    /// assert_eq!(app.world().scene_query::<&Hp>("cellar")?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define_scene(
        &mut self,
        name: impl Into<String>,
        define: impl Fn(&mut SceneBuilder) + Send + 'static,
    ) -> &mut Self {
        self.scenes.definitions.insert(name.into(), Box::new(define));
        self
    }

    /// Sets the length of a fixed step.
    ///
    /// # Panics
    /// If it is zero.
    #[track_caller]
    pub fn set_step(&mut self, step: Duration) -> &mut Self {
        assert!(!step.is_zero(), "a fixed step cannot be zero; to stop time, use `pause`");
        self.time().step = step;
        self
    }

    /// Caps the fixed steps of one tick. Time beyond that is dropped, so the game slows down.
    pub fn set_max_steps(&mut self, steps: u32) -> &mut Self {
        self.max_steps = steps;
        self
    }

    /// Builds the plugins that were added, each after those that it needs, and otherwise by name.
    /// Call it before a load, since plugins register the types.
    ///
    /// # Errors
    /// If one is added twice or is missing, or they form a cycle. None of them has then built.
    pub fn build(&mut self) -> Result<(), AppError> {
        // Those that a plugin adds build after its own round.
        if self.building || self.pending.0.is_empty() {
            return Ok(());
        }
        self.building = true;
        let Finally(app, _) = &mut Finally(self, |app| app.building = false);
        while !app.pending.0.is_empty() {
            let ordered = app.pending.ordered(&app.built)?;
            app.pending.0.clear();
            app.built.extend(ordered.0.iter().map(|(id, _)| *id));
            ordered.0.iter().for_each(|(_, plugin)| plugin.build(app));
        }
        Ok(())
    }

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
        self.time().begin_tick(delta);
        for _ in 0..self.max_steps {
            if !self.time().spend_step() {
                break;
            }
            self.run_phase_with(Phase::FixedUpdate, argument)?;
        }
        self.time().drop_backlog();
        self.run_phase_with(Phase::Update, argument)?;
        self.run_phase_with(Phase::Render, argument)
    }

    /// Takes one fixed step, even while paused, and runs no other phase.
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
        self.run_phase(Phase::FixedUpdate)
    }

    /// Runs one phase alone, after startup if that is still to come. Startup never runs again.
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
        self.prepare(argument)?;
        match phase {
            Phase::Startup => Ok(()),
            Phase::FixedUpdate => {
                self.time().begin_step();
                let Finally(app, _) = &mut Finally(self, |app| app.time().end_step());
                Ok(app.phases.get(phase).run_with(&mut app.world, argument)?)
            }
            _ => Ok(self.phases.get(phase).run_with(&mut self.world, argument)?),
        }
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

    /// Stops time. Ticks then run no fixed steps, but still run `Update` and `Render`.
    pub fn pause(&mut self) {
        self.time().set_paused(true);
    }

    /// Lets time go on.
    pub fn resume(&mut self) {
        self.time().set_paused(false);
    }

    /// Starts over: unloads every scene, despawns every entity and zeroes the clock, so that
    /// startup runs again. The root's resources stay, for startup to replace.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut app = App::new();
    /// app.add_systems(Startup, |mut commands: Commands| commands.spawn(Hp(10)));
    /// app.step()?;
    /// app.reset();
    /// assert!(app.world().is_empty());
    /// app.step()?;
    /// assert_eq!((app.world().len(), app.world().resource::<Time>().steps()), (1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reset(&mut self) {
        while let Some(path) = self.first_scene() {
            self.world.unload_scene(&path).expect("the scene is listed");
        }
        self.world.clear();
        *self.time() = Time::with_step(self.time().step);
    }

    /// Does what must come before any phase.
    fn prepare(&mut self, argument: &mut dyn Any) -> Result<(), AppError> {
        assert!(!self.building, "a plugin cannot run the app that it is building; add a system");
        self.build()?;
        // Only read, since a write would show in the state even if just `Render` runs.
        let time = *self.world.init_resource::<Time>();
        // The world may have been restored to a snapshot that a step's system took.
        if time.in_step {
            self.time().end_step();
        }
        if !time.started {
            self.time().started = true;
            self.phases.get(Phase::Startup).run_with(&mut self.world, argument)?;
        }
        self.scenes.follow(&mut self.world, &mut self.phases, argument)
    }

    fn first_scene(&self) -> Option<String> {
        self.world.scenes().iter().next().map(|scene| scene.path().to_owned())
    }

    fn time(&mut self) -> &mut Time {
        self.world.init_resource::<Time>();
        self.world.resource_mut()
    }
}

/// Calls its function when it is dropped, so also if a plugin or system panics.
struct Finally<'a>(&'a mut App, fn(&mut App));

impl Drop for Finally<'_> {
    fn drop(&mut self) {
        (self.1)(self.0);
    }
}

impl Default for App {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut app = f.debug_struct("App");
        app.field("world", &self.world).field("phases", &self.phases).finish_non_exhaustive()
    }
}
