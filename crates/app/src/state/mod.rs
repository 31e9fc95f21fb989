//! States: the modes that a game is in, such as a menu, play and pause.
//!
//! A state's value is a resource, so it rewinds with the world. The app keeps only code: the rule by
//! which each state changes, and the systems that run when it does.

mod machine;
mod setup;

use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::Deref;

use shoal_comp::{Component, Describe, Descriptor, storage, tracking};
use shoal_reg::{Res, ResRef, Resource, World};

pub(crate) use self::machine::Machines;
use crate::saving::{Saveable, saveable, serde_as};

/// A type whose values are the modes of a game. Derive it, and add it with
/// [`init_state`](crate::App::init_state).
///
/// A state changes at the start of a fixed step, so the frame rate has no say. It always rewinds.
/// With `#[states(save)]` and serde's derives it is saved too, and counts in checksums.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*, std::time::Duration};
/// #[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq)]
/// enum Mode {
///     #[default]
///     Menu,
///     Playing,
/// }
///
/// let mut app = App::new();
/// app.init_state::<Mode>();
/// app.on_enter(Mode::Menu, |mut commands: Commands| commands.spawn(DespawnOnExit(Mode::Menu)));
/// let start = |mut next: ResMut<NextState<Mode>>| next.set(Mode::Playing);
/// app.add_systems(FixedUpdate, start.run_if(in_state(Mode::Menu)));
///
/// app.step()?;
/// assert_eq!(app.world().len(), 1);
/// app.step()?;
/// assert_eq!(*app.world().resource::<State<Mode>>().get(), Mode::Playing);
/// assert_eq!(app.world().len(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state",
    note = "add `#[derive(States, Clone, Debug, PartialEq)]` to `{Self}`"
)]
pub trait States: Clone + Debug + PartialEq + Send + Sync + 'static {
    #[doc(hidden)]
    const SAVED: Option<SavedState<Self>> = None;
}

/// How the three types that hold an `S` are saved.
#[derive(Debug)]
pub struct SavedState<S> {
    name: &'static str,
    version: u32,
    current: Saving<State<S>>,
    next: Saving<NextState<S>>,
    despawn: Saving<DespawnOnExit<S>>,
}

type FormerNames = &'static [&'static str];

/// The function that makes a `T` saved, and the save names that it has had.
type Saving<T> = (fn(Describe<T>, u32, FormerNames) -> Describe<T>, FormerNames);

impl<S: States + Saveable> SavedState<S> {
    /// Saves the state under `name`. The former names are those of each of the three types.
    pub const fn new(name: &'static str, version: u32, former: [FormerNames; 3]) -> Self {
        let [current, next, despawn] = former;
        Self {
            name,
            version,
            current: (saveable, current),
            next: (saveable, next),
            despawn: (saveable, despawn),
        }
    }
}

fn describe<S: States, T: Clone + Debug + Send + Sync + 'static>(
    describe: Describe<T>,
    role: &str,
    saving: fn(&SavedState<S>) -> Saving<T>,
) -> Describe<T> {
    let describe = describe.cloneable().debuggable();
    let Some(saved) = &S::SAVED else { return describe };
    let (saveable, former) = saving(saved);
    saveable(describe, saved.version, former).saved_as(format!("shoal:{role}/{}", saved.name))
}

/// The resource that holds a state's present value. A sub-state or computed state that does not
/// exist at present has none.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "persist", derive(serde::Serialize, serde::Deserialize))]
pub struct State<S> {
    value: S,
    /// Whether the systems for entering the value have run. A first value waits for the app to start.
    entered: bool,
}

impl<S> State<S> {
    /// The value.
    pub fn get(&self) -> &S {
        &self.value
    }
}

impl<S> Deref for State<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.value
    }
}

impl<S: States> Resource for State<S> {
    const IF_ABSENT: &str = "add the state with `init_state`; a sub-state or computed state may not exist, so take that as an `Option`";
    const COUNTED: bool = true;

    fn describe(it: Describe<Self>) -> Describe<Self> {
        describe::<S, _>(it, "state", |saved| saved.current)
    }
}

/// The resource through which systems ask for a state to change.
#[derive(Clone, Debug)]
pub struct NextState<S>(Option<S>);

impl<S> NextState<S> {
    /// Changes the state at the start of the next fixed step. The last call before then wins. If
    /// the state has that value already, nothing happens.
    pub fn set(&mut self, value: S) {
        self.0 = Some(value);
    }

    /// The value that has been asked for, if any.
    pub fn pending(&self) -> Option<&S> {
        self.0.as_ref()
    }
}

impl<S: States> Resource for NextState<S> {
    const IF_ABSENT: &str = "add the state with `init_state`; a computed state cannot be set";
    const COUNTED: bool = true;

    fn describe(it: Describe<Self>) -> Describe<Self> {
        describe::<S, _>(it, "next-state", |saved| saved.next)
    }
}

/// Despawns its entity, disabled or not, when the state leaves this value. That is after the
/// [`on_exit`](crate::App::on_exit) systems, and before any [`on_enter`](crate::App::on_enter).
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
/// # #[derive(States, Clone, Debug, PartialEq)] enum Mode { Menu, Playing }
/// let mut app = App::new();
/// let button = app.insert_state(Mode::Menu).world_mut().spawn(DespawnOnExit(Mode::Menu));
/// app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Playing);
/// app.step()?;
/// assert!(!app.world().contains(button));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DespawnOnExit<S>(pub S);

impl<S: States> Component for DespawnOnExit<S> {
    type Storage = storage::Table;
    type Tracking = tracking::Untracked;

    fn describe(it: Describe<Self>) -> Describe<Self> {
        describe::<S, _>(it, "despawn-on-exit", |saved| saved.despawn)
    }
}

serde_as!(NextState<S>);
serde_as!(DespawnOnExit<S>);

/// Shows that an app has added the state, so that a condition on one that it lacks is an error.
#[derive(Debug)]
pub struct AddedState<S>(PhantomData<S>);

impl<S: States> Resource for AddedState<S> {
    const TRANSIENT: bool = true;
    const IF_ABSENT: &str = "add the state with `init_state`";

    /// A fork has no transient resources, but it knows the types that adding the state registered.
    fn on_first_use(world: &mut World) -> Option<Self> {
        let tie = Descriptor::of::<DespawnOnExit<S>>();
        world.component_named(tie.name()).map(|_| Self(PhantomData))
    }
}

/// A run condition: the state exists, and has this value.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
/// # #[derive(States, Clone, Debug, PartialEq)] enum Mode { Menu, Playing }
/// let mut app = App::new();
/// let spawn = |mut commands: Commands| commands.spawn(());
/// app.insert_state(Mode::Menu).add_systems(FixedUpdate, spawn.run_if(in_state(Mode::Playing)));
/// app.step()?;
/// assert!(app.world().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn in_state<S: States>(
    value: S,
) -> impl Fn(Option<Res<State<S>>>, Res<AddedState<S>>) -> bool + Clone {
    move |state, _| state.is_some_and(|state| state.value == value)
}

/// A run condition: the state has taken a value since this was last asked.
///
/// ```
/// # use {shoal_app::{*, Phase::*}, shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
/// # #[derive(States, Clone, Debug, PartialEq)] enum Mode { Menu, Playing }
/// let mut app = App::new();
/// let spawn = |mut commands: Commands| commands.spawn(());
/// app.insert_state(Mode::Menu).add_systems(FixedUpdate, spawn.run_if(state_changed::<Mode>));
/// (0..3).try_for_each(|_| app.step())?;
/// assert_eq!(app.world().len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn state_changed<S: States>(
    state: Option<ResRef<State<S>>>,
    _added: Res<AddedState<S>>,
) -> bool {
    state.is_some_and(|state| state.is_changed())
}
