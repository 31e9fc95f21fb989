//! Adding states to an app, and systems to their changes.

use shoal_orch::__private::StoredSystem;
use shoal_orch::{IntoSystem, IntoSystems};
use shoal_reg::World;

use super::machine::{Rule, When};
use super::{State, States};
use crate::App;

/// States change at the start of each fixed step, and take their first values right after `Startup`.
/// All of them get their new values first. Then come the systems for leaving, innermost state first,
/// those for transitions, and those for entering, outermost first.
impl App {
    /// Adds the state `S` with its default value, unless the app has it. See [`States`].
    pub fn init_state<S: States + Default>(&mut self) -> &mut Self {
        if self.states.has_rule::<S>() {
            return self;
        }
        self.states.add(&mut self.world, Rule::Root(S::default()));
        self
    }

    /// Adds the state `S` with this first value.
    pub fn insert_state<S: States>(&mut self, first: S) -> &mut Self {
        if self.may_set::<State<S>>() {
            self.states.add(&mut self.world, Rule::Root(first));
        }
        self
    }

    /// Adds a state that exists only while another has the value `within`. Each time that it comes
    /// to exist it starts as `first`, unless its `NextState` says otherwise.
    ///
    /// If the other is itself a sub-state or computed, add that one first.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
    /// # #[derive(States, Clone, Debug, PartialEq)] enum Mode { Menu, Playing }
    /// #[derive(States, Clone, Debug, PartialEq)]
    /// enum Play {
    ///     Running,
    ///     Paused,
    /// }
    ///
    /// let mut app = App::new();
    /// app.insert_state(Mode::Playing).add_sub_state(Mode::Playing, Play::Running).step()?;
    /// assert_eq!(*app.world().resource::<State<Play>>().get(), Play::Running);
    ///
    /// app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Menu);
    /// app.step()?;
    /// assert!(!app.world().has_resource::<State<Play>>());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_sub_state<Outer: States, S: States>(
        &mut self,
        within: Outer,
        first: S,
    ) -> &mut Self {
        // Naming the other state makes it an error never to add it.
        self.states.of::<Outer>();
        let exists = move |world: &World| {
            world.get_resource::<State<Outer>>().is_some_and(|outer| **outer == within)
        };
        self.states.add(&mut self.world, Rule::Sub(first, Box::new(exists)));
        self
    }

    /// Adds a state whose value `compute` works out at each step, as a rule from other states.
    ///
    /// The state does not exist while `compute` returns `None` or lacks a parameter. It has no
    /// `NextState`. Add it after any sub-state or computed state that it reads.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
    /// #[derive(States, Clone, Debug, PartialEq)]
    /// enum Mode {
    ///     Menu,
    ///     Level(u32),
    /// }
    /// #[derive(States, Clone, Debug, PartialEq)]
    /// struct InGame;
    ///
    /// let mut app = App::new();
    /// app.insert_state(Mode::Level(1));
    /// app.add_computed_state(|mode: Res<State<Mode>>| (**mode != Mode::Menu).then_some(InGame));
    /// app.step()?;
    /// assert!(app.world_mut().run_system(in_state(InGame))?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_computed_state<S: States, M>(
        &mut self,
        compute: impl IntoSystem<World, M, Output = Option<S>>,
    ) -> &mut Self {
        self.states.add(&mut self.world, Rule::Computed(StoredSystem::new(compute)));
        self
    }

    /// Says how the saved values of the state `S` go from version `from` to the next, as
    /// [`migrate`](shoal_reg::Register::migrate) does for other types.
    ///
    /// # Panics
    /// Unless `S` has `#[states(save)]`.
    #[cfg(feature = "persist")]
    #[track_caller]
    pub fn migrate_state<S: States, Old: shoal_persist::Readable, New: Send + Sync + 'static>(
        &mut self,
        from: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) -> &mut Self {
        use super::{DespawnOnExit, NextState};

        let Some(saved) = S::SAVED else {
            panic!("state `{}` is not saved; add `#[states(save)]`", std::any::type_name::<S>());
        };
        let (world, name) = (&mut self.world, |role| format!("shoal:{role}/{}", saved.name));
        let convert = std::sync::Arc::new(convert);
        let [current, next] = [convert.clone(), convert.clone()];
        world.migrate_named(&name("state"), from, move |old: State<Old>| State {
            value: current(old.value),
            entered: old.entered,
        });
        world.migrate_named(&name("next-state"), from, move |old: NextState<Old>| {
            NextState(old.0.map(&*next))
        });
        world.migrate_named(&name("despawn-on-exit"), from, move |old: DespawnOnExit<Old>| {
            DespawnOnExit(convert(old.0))
        });
        self
    }

    /// Adds systems that run when the state takes `value`.
    ///
    /// As in `Startup`, they keep no cursors: each run finds everything changed.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// # #[derive(States, Clone, Debug, PartialEq)] enum Mode { Menu, Playing }
    /// #[derive(Resource, Default)]
    /// struct Log(Vec<&'static str>);
    /// let log = |line| move |mut log: ResMut<Log>| log.0.push(line);
    ///
    /// let mut app = App::new();
    /// app.insert_state(Mode::Menu).init_resource::<Log>();
    /// app.on_enter(Mode::Playing, log("enter")).on_exit(Mode::Menu, log("exit"));
    /// app.on_transition(Mode::Menu, Mode::Playing, log("transition"));
    /// app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Playing);
    /// app.step()?;
    /// assert_eq!(app.world().resource::<Log>().0, ["exit", "transition", "enter"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn on_enter<S: States, M>(
        &mut self,
        value: S,
        systems: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.states.of().schedule(When::Enter(value)).add_systems(systems);
        self
    }

    /// Adds systems that run when the state leaves `value`. By then it has its new value, and a
    /// sub-state that has ended has no `State` resource.
    pub fn on_exit<S: States, M>(
        &mut self,
        value: S,
        systems: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.states.of().schedule(When::Exit(value)).add_systems(systems);
        self
    }

    /// Adds systems that run when the state goes straight from `from` to `to`.
    pub fn on_transition<S: States, M>(
        &mut self,
        from: S,
        to: S,
        systems: impl IntoSystems<World, M>,
    ) -> &mut Self {
        self.states.of().schedule(When::Transition(from, to)).add_systems(systems);
        self
    }
}
