//! Resources as system parameters.

use std::any::type_name;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shoal_orch::{Access, Context, Filter, Key, ParamError, Setup, State, SystemParam};

use super::access::absent;
use super::storage::{ResourceSlot, count_write};
use crate::change::{Cursor, Subject};
use crate::{Resource, World};

/// Reads a resource. If it is absent the system does not run and the caller gets an error, unless
/// the parameter is an `Option`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Resource, Clone, Default)] struct Score(u32);
/// let mut world = World::new();
/// assert!(world.run_system(|score: Res<Score>| score.0).is_err());
/// world.insert_resource(Score(3));
/// assert_eq!(world.run_system(|score: Res<Score>| score.0)?, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Res<'w, T: Resource>(&'w T);

/// Writes a resource, which counts as changed once it has been dereferenced mutably.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Resource, Clone, Default)] struct Score(u32);
/// let mut world = World::new();
/// world.insert_resource(Score(3));
/// world.run_system(|mut score: ResMut<Score>| score.0 += 1)?;
/// assert_eq!(world.resource::<Score>().0, 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ResMut<'w, T: Resource> {
    value: &'w mut T,
    slot: &'w ResourceSlot,
    counted_changes: &'w AtomicU64,
    now: shoal_ids::Tick,
}

/// Reads a resource, and knows whether it changed since this system last ran.
pub struct ResRef<'w, T: Resource> {
    value: &'w T,
    changed: bool,
}

impl<T: Resource> ResRef<'_, T> {
    /// Whether it was inserted or written since this system last ran.
    #[inline]
    pub fn is_changed(&self) -> bool {
        self.changed
    }
}

/// A run condition: the world holds a `T`.
pub fn resource_exists<T: Resource>(resource: Option<Res<T>>) -> bool {
    resource.is_some()
}

/// A run condition: the world's `T` was inserted or written since this was last asked.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Resource, Clone, Default)] struct Score(u32);
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// let celebrate = |mut commands: Commands| commands.spawn(());
/// schedule.add_systems(celebrate.run_if(resource_changed::<Score>));
/// world.insert_resource(Score(1));
/// schedule.run(&mut world)?;
/// schedule.run(&mut world)?;
/// assert_eq!(world.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn resource_changed<T: Resource>(resource: Option<ResRef<T>>) -> bool {
    resource.is_some_and(|resource| resource.changed)
}

/// Declares the access, builds the value if it asks for that, and gives its slot.
fn prepare<T: Resource>(world: &mut World, setup: &mut Setup, write: bool) -> usize {
    let declare = if write { Access::write } else { Access::read };
    setup.declare(declare(Access::new(), Key::of::<T>("resource"), &Filter::any()));
    build::<T>(world);
    let scene = setup.scope().and_then(|scope| world.scenes().with_scope(scope));
    let path = scene.map(|scene| scene.path().to_owned());
    world.resources.register_in::<T>(path.as_deref())
}

fn build<T: Resource>(world: &mut World) {
    let id = world.id();
    if !world.has_resource::<T>()
        && let Some(value) = T::on_first_use(world)
    {
        world.insert_resource(value);
    }
    assert!(world.id() == id, "building `{}` swapped the world for another", type_name::<T>());
}

/// After a restore or load: builds the value again if the world is back before its first use.
fn rebuild<T: Resource>(world: &mut World) {
    let root = world.resources.register::<T>();
    if *world.resources.slots[root].changed.get_mut() == 0 {
        build::<T>(world);
    }
}

#[inline]
fn slot(context: Context<'_, World>, slot: usize) -> &ResourceSlot {
    // SAFETY: only parameters call this, each for a type to which it has declared access.
    unsafe { context.state().resources.nearest(slot) }
}

/// # Safety
/// The slot is `T`'s, and no other system is writing it.
#[inline]
unsafe fn require<T: Resource>(slot: &ResourceSlot) -> Result<(), ParamError> {
    // SAFETY: passed on from the caller.
    match unsafe { slot.get::<T>() } {
        Some(_) => Ok(()),
        None => Err(ParamError::new(absent(type_name::<T>(), T::IF_ABSENT))),
    }
}

// SAFETY: the parameter declares the read, and touches only `T`'s slot.
unsafe impl<T: Resource> SystemParam<World> for Option<Res<'_, T>> {
    #[doc(hidden)]
    type Cache = usize;
    type Item<'w> = Option<Res<'w, T>>;

    fn init(world: &mut World, setup: &mut Setup) -> usize {
        prepare::<T>(world, setup, false)
    }

    fn refresh(_: &mut usize, world: &mut World) {
        rebuild::<T>(world);
    }

    #[inline]
    unsafe fn fetch<'w>(cache: &'w mut usize, context: Context<'w, World>) -> Self::Item<'w> {
        // SAFETY: the slot is `T`'s in this world, and the read is declared.
        unsafe { slot(context, *cache).get() }.map(Res)
    }
}

// SAFETY: the parameter declares the write, and touches only `T`'s slot.
unsafe impl<T: Resource> SystemParam<World> for Option<ResMut<'_, T>> {
    #[doc(hidden)]
    type Cache = usize;
    type Item<'w> = Option<ResMut<'w, T>>;

    fn init(world: &mut World, setup: &mut Setup) -> usize {
        prepare::<T>(world, setup, true)
    }

    fn refresh(_: &mut usize, world: &mut World) {
        rebuild::<T>(world);
    }

    #[inline]
    unsafe fn fetch<'w>(cache: &'w mut usize, context: Context<'w, World>) -> Self::Item<'w> {
        let (slot, now) = (slot(context, *cache), context.state().store.tick());
        let counted_changes = &context.state().resources.counted_changes;
        // SAFETY: the slot is `T`'s in this world, and the write is declared.
        unsafe { slot.get_mut() }.map(|value| ResMut { value, slot, counted_changes, now })
    }
}

// SAFETY: the parameter declares the read, and touches only `T`'s slot and its own cursor.
unsafe impl<T: Resource> SystemParam<World> for Option<ResRef<'_, T>> {
    #[doc(hidden)]
    type Cache = (usize, Cursor);
    type Item<'w> = Option<ResRef<'w, T>>;

    fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
        let slot = prepare::<T>(world, setup, false);
        let subject = Subject::resource(&world.resources.slots[slot].descriptor);
        (slot, Cursor::in_changes(world, setup, subject))
    }

    fn refresh(cache: &mut Self::Cache, world: &mut World) {
        rebuild::<T>(world);
        cache.1.refresh(world);
    }

    unsafe fn fetch<'w>(cache: &'w mut Self::Cache, context: Context<'w, World>) -> Self::Item<'w> {
        let slot = slot(context, cache.0);
        let restored = if cache.1.sees_restores() { slot.restored } else { 0 };
        let changed =
            slot.changed.load(Relaxed).max(restored) > cache.1.since(context.state()).get();
        // SAFETY: the slot is `T`'s in this world, and the read is declared.
        unsafe { slot.get() }.map(|value| ResRef { value, changed })
    }

    unsafe fn finish(cache: &mut Self::Cache, context: Context<'_, World>) {
        cache.1.catch_up(context.state());
    }
}

macro_rules! required {
    ($($name:ident $value:tt $(.$slot:tt)?),*) => {$(
        // SAFETY: the `Option` of this parameter declares the access, and every method here
        // touches only the slot that the `Option` does.
        unsafe impl<'a, T: Resource> SystemParam<World> for $name<'a, T> {
            #[doc(hidden)]
            type Cache = <Option<Self> as SystemParam<World>>::Cache;
            type Item<'w> = $name<'w, T>;

            fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
                Option::<Self>::init(world, setup)
            }

            fn refresh(cache: &mut Self::Cache, world: &mut World) {
                Option::<Self>::refresh(cache, world);
            }

            #[inline]
            unsafe fn check(
                cache: &mut Self::Cache,
                context: Context<'_, World>,
            ) -> Result<(), ParamError> {
                // SAFETY: the slot is `T`'s in this world, and the access is declared.
                unsafe { require::<T>(slot(context, (*cache)$(.$slot)?)) }
            }

            #[inline]
            unsafe fn fetch<'w>(
                cache: &'w mut Self::Cache,
                context: Context<'w, World>,
            ) -> $name<'w, T> {
                // SAFETY: passed on from the caller.
                unsafe { Option::<Self>::fetch(cache, context) }.expect("checked")
            }

            #[inline]
            unsafe fn finish(cache: &mut Self::Cache, context: Context<'_, World>) {
                // SAFETY: passed on from the caller.
                unsafe { Option::<Self>::finish(cache, context) }
            }
        }

        impl<T: Resource> Deref for $name<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                self.$value
            }
        }

        impl<T: Resource + std::fmt::Debug> std::fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                T::fmt(self, f)
            }
        }
    )*};
}

required!(Res 0, ResMut value, ResRef value .0);

impl<T: Resource> DerefMut for ResMut<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        self.slot.touch(self.now);
        count_write::<T>(self.counted_changes);
        self.value
    }
}
