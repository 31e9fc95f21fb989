//! The app: its parts, and putting one together.

use std::borrow::Cow;
use std::time::Duration;
use std::{fmt, mem};

use shoal_orch::IntoSystems;
use shoal_reg::{FromWorld, Register, Resource, Schedule, World};

use crate::build::BuiltPlugin;
use crate::delay::{Delay, DelayCount};
use crate::hook::Hooks;
use crate::overrides::{MaxSteps, Overrides, Step};
use crate::phase::Phases;
use crate::scene::SceneSystems;
use crate::state::Machines;
use crate::{AppError, Phase, Plugins, SceneBuilder, Time};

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
    pub(crate) world: World,
    pub(crate) phases: Phases,
    pub(crate) scenes: SceneSystems,
    pub(crate) pending: Plugins,
    pub(crate) built: Vec<BuiltPlugin>,
    /// Whether a plugin is building.
    pub(crate) building: bool,
    pub(crate) max_steps: u32,
    pub(crate) states: Machines,
    pub(crate) overrides: Overrides,
    pub(crate) hooks: Hooks,
    /// What the latest tick was given. `Time` has zero in its place while the app is paused.
    pub(crate) tick_delta: Duration,
}

impl App {
    /// An app with no systems, which takes 60 fixed steps a second and at most 8 in a tick.
    pub fn new() -> Self {
        let mut world = World::new();
        world.init_resource::<Time>();
        world.register::<(Delay, DelayCount)>();
        Self {
            world,
            phases: Phases::default(),
            scenes: SceneSystems::default(),
            pending: Plugins::new(),
            built: Vec::new(),
            building: false,
            max_steps: 8,
            states: Machines::default(),
            overrides: Overrides::default(),
            hooks: Hooks::default(),
            tick_delta: Duration::ZERO,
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
        let plugins = plugins.into();
        self.overrides.pass_on(plugins.0.iter().map(|(id, _)| *id));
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

    /// Adds an observer, as [`World::add_observer`] does.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// #[derive(Event)]
    /// struct Hatch;
    ///
    /// let mut app = App::new();
    /// app.add_observer(|_: On<Hatch>, mut commands: Commands| commands.spawn(()));
    /// app.add_systems(FixedUpdate, |mut commands: Commands| commands.broadcast(Hatch)).step()?;
    /// assert_eq!(app.world().len(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn add_observer<M>(&mut self, observer: impl IntoSystems<World, M>) -> &mut Self {
        self.world.add_observer(observer);
        self
    }

    /// Adds an observer of the entities that name it, as [`World::define_observer`] does.
    #[track_caller]
    pub fn define_observer<M>(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        observer: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.world.define_observer(name, observer);
        self
    }

    /// Adds constraints and conditions to sets of a phase, as in `(Input, Physics).chain()`.
    ///
    /// # Panics
    /// If it is given a system.
    #[track_caller]
    pub fn configure_sets<M>(
        &mut self,
        phase: Phase,
        sets: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.phases.get(phase).configure_sets(sets);
        self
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

    /// Stores a resource, dropping any that it replaces. Plugins that were added before this call
    /// build later, but do not replace it. That also holds for the step and the most steps.
    pub fn insert_resource<T: Resource>(&mut self, value: T) -> &mut Self {
        if self.may_set::<T>() || !self.world.has_resource::<T>() {
            self.world.insert_resource(value);
        }
        self
    }

    /// Builds a resource from the world or by `Default`, unless the world holds one.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// #[derive(Resource, Default)]
    /// struct Score(u32);
    ///
    /// let mut app = App::new();
    /// app.insert_resource(Score(7)).init_resource::<Score>();
    /// assert_eq!(app.world().resource::<Score>().0, 7);
    /// ```
    pub fn init_resource<T: Resource + FromWorld>(&mut self) -> &mut Self {
        self.world.init_resource::<T>();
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
        if self.may_set::<Step>() {
            self.time().step = step;
        }
        self
    }

    /// Caps the fixed steps of one tick. Time beyond that is dropped, so the game slows down.
    pub fn set_max_steps(&mut self, steps: u32) -> &mut Self {
        if self.may_set::<MaxSteps>() {
            self.max_steps = steps;
        }
        self
    }

    /// Stops time. Ticks then run no fixed steps, but still run `Update` and `Render`.
    pub fn pause(&mut self) {
        self.time().set_paused(true);
    }

    /// Lets time go on.
    pub fn resume(&mut self) {
        self.time().set_paused(false);
    }

    /// Starts over: unloads every scene, despawns every entity, drops pending events and zeroes the
    /// clock, so that startup runs again. The root's resources stay, for startup to replace.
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
        self.unload_scenes();
        self.world.clear();
        self.world.discard_events();
        self.world.remove_resource::<DelayCount>();
        self.states.reset(&mut self.world);
        *self.time() = Time::with_step(self.time().step);
    }

    pub(crate) fn unload_scenes(&mut self) {
        let first =
            |world: &World| world.scenes().iter().next().map(|scene| scene.path().to_owned());
        while let Some(path) = first(&self.world) {
            self.world.unload_scene(&path).expect("the scene is listed");
        }
    }

    pub(crate) fn time(&mut self) -> &mut Time {
        self.world.init_resource::<Time>();
        self.world.resource_mut()
    }
}

/// Calls its function when it is dropped, so also if a plugin or system panics.
pub(crate) struct Finally<'a>(pub(crate) &'a mut App, pub(crate) fn(&mut App));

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
