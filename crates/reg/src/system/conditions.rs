//! Ready-made run conditions.

use shoal_comp::tracking::IsTracked;
use shoal_comp::{Component, Describe};
use shoal_orch::{Context, ParamError, Role, Setup, SystemParam};
use shoal_query::{Query, QueryFilter, Stored, With};

use crate::built_in::saved_as;
use crate::serde_as;
use crate::{Event, EventReader, Removed, Res, ResRef, Resource, World};

/// A run condition: the world's `T` equals `value`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Resource, PartialEq)]
/// struct Lives(u32);
///
/// let mut world = World::new();
/// assert!(!world.run_system(resource_equals(Lives(0)))?);
/// world.insert_resource(Lives(0));
/// assert!(world.run_system(resource_equals(Lives(0)))?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn resource_equals<T: Resource + PartialEq>(value: T) -> impl Fn(Option<Res<T>>) -> bool {
    move |resource| resource.is_some_and(|resource| *resource == value)
}

/// A run condition: an `E` has been sent since this was last asked. Other readers still get it.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Event)]
/// struct Scored;
///
/// let mut world = World::new();
/// world.send(Scored);
/// assert!(world.run_system(on_event::<Scored>)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn on_event<E: Event>(mut events: EventReader<E>) -> bool {
    events.read().count() > 0
}

/// A run condition: some entity has a `T`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Enemy;
///
/// let mut world = World::new();
/// assert!(world.run_system(shoal_orch::not(any_with_component::<Enemy>))?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn any_with_component<T: Stored>(query: Query<(), With<T>>) -> bool {
    !query.is_empty()
}

/// A run condition: some entity passes `F`, which may be a change filter.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let hurt = world.define_system("hurt", any_match_filter::<Changed<Hp>>);
/// world.spawn(Hp(3));
/// assert_eq!([world.call_system(hurt, ())?, world.call_system(hurt, ())?], [true, false]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn any_match_filter<F: QueryFilter>(query: Query<(), F>) -> bool {
    !query.is_empty()
}

/// A run condition: some entity has lost its tracked `T` since this was last asked.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let (rat, died) = (world.spawn(Hp(3)), world.define_system("died", any_component_removed::<Hp>));
/// assert!(!world.call_system(died, ())?);
/// world.despawn(rat)?;
/// assert!(world.call_system(died, ())?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn any_component_removed<T: Component<Tracking: IsTracked>>(mut removed: Removed<T>) -> bool {
    removed.read().count() > 0
}

/// A run condition: this is the first time that it is asked. In a step, that rewinds and is saved.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// schedule.add_systems((|mut commands: Commands| commands.spawn(())).run_if(run_once));
/// schedule.run(&mut world)?;
/// schedule.run(&mut world)?;
/// assert_eq!(world.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn run_once(first: FirstRun) -> bool {
    first.0
}

/// A resource that is never written, so a reader finds it changed exactly once.
#[derive(Clone, Copy, Debug)]
pub struct Once;

impl Resource for Once {
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        saved_as(describe, "shoal:once").copyable().debuggable()
    }

    fn on_first_use(_: &mut World) -> Option<Self> {
        Some(Self)
    }
}

serde_as!(unit Once);

/// Whether this is the system's first run.
#[derive(Debug)]
pub struct FirstRun(bool);

type Reader = ResRef<'static, Once>;

/// Where a [`FirstRun`] remembers.
pub enum Memory {
    /// In the world, as a reader's cursor.
    Simulation(<Reader as SystemParam<World>>::Cache),
    /// In the system, which must leave no trace in the simulation: whether it has run.
    Own(bool),
    /// Nowhere, since each run starts afresh.
    None,
}

// SAFETY: the parameter touches only its cache, and what its `ResRef` declares.
unsafe impl SystemParam<World> for FirstRun {
    #[doc(hidden)]
    type Cache = Memory;
    type Item<'w> = Self;

    fn init(world: &mut World, setup: &mut Setup) -> Memory {
        match setup.role() {
            Role::Step => Memory::Simulation(Reader::init(world, setup)),
            Role::Frame | Role::Presentation => Memory::Own(false),
            Role::Startup | Role::Once => Memory::None,
        }
    }

    fn refresh(memory: &mut Memory, world: &mut World) {
        if let Memory::Simulation(cache) = memory {
            Reader::refresh(cache, world);
        }
    }

    unsafe fn check(memory: &mut Memory, context: Context<'_, World>) -> Result<(), ParamError> {
        match memory {
            // SAFETY: passed on from the caller.
            Memory::Simulation(cache) => unsafe { Reader::check(cache, context) },
            _ => Ok(()),
        }
    }

    unsafe fn fetch<'w>(memory: &'w mut Memory, context: Context<'w, World>) -> Self {
        Self(match memory {
            // SAFETY: passed on from the caller.
            Memory::Simulation(cache) => unsafe { Reader::fetch(cache, context) }.is_changed(),
            Memory::Own(has_run) => !std::mem::replace(has_run, true),
            Memory::None => true,
        })
    }

    unsafe fn finish(memory: &mut Memory, context: Context<'_, World>) {
        if let Memory::Simulation(cache) = memory {
            // SAFETY: passed on from the caller.
            unsafe { Reader::finish(cache, context) }
        }
    }
}
