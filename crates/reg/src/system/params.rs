//! The parameters that read the whole world, record commands and reserve handles.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use shoal_ent::Store;
use shoal_ids::{Entity, IdPool};
use shoal_orch::{Access, Context, Filter, Key, Setup, SystemParam};
use shoal_query::Split;

use crate::scene::Membership;
use crate::{CommandBuffer, World};

// SAFETY: the parameter declares that it reads everything, and `&World` writes nothing that is not atomic or
// behind a lock.
unsafe impl SystemParam<World> for &World {
    #[doc(hidden)]
    type Cache = ();
    type Item<'w> = &'w World;

    fn init(_: &mut World, setup: &mut Setup) {
        setup.declare(Access::new().read_all());
    }

    #[inline]
    unsafe fn fetch<'w>(_: &'w mut (), context: Context<'w, World>) -> &'w World {
        context.state()
    }
}

/// A system's own [`CommandBuffer`], which is applied at the next sync point.
///
/// [`World::take_command_report`] tells what was skipped.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// let mut world = World::new();
/// world.run_system(|mut commands: Commands| commands.spawn(Hp(10)))?;
/// assert_eq!(world.query::<&Hp>().single()?, &Hp(10));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Commands<'w>(&'w mut CommandBuffer);

impl Deref for Commands<'_> {
    type Target = CommandBuffer;

    #[inline]
    fn deref(&self) -> &CommandBuffer {
        self.0
    }
}

impl DerefMut for Commands<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut CommandBuffer {
        self.0
    }
}

impl Split for Commands<'_> {
    type Part = CommandBuffer;

    fn split(&mut self, count: usize) -> &mut [CommandBuffer] {
        self.0.split(count)
    }
}

// SAFETY: the parameter touches nothing but its cache.
unsafe impl SystemParam<World> for Commands<'_> {
    /// The buffer, and the system's name for reports.
    #[doc(hidden)]
    type Cache = (CommandBuffer, Arc<str>);
    type Item<'w> = Commands<'w>;

    fn init(_: &mut World, setup: &mut Setup) -> Self::Cache {
        setup.defer();
        (CommandBuffer::new(), setup.system_name().into())
    }

    #[inline]
    unsafe fn fetch<'w>(cache: &'w mut Self::Cache, _: Context<'w, World>) -> Commands<'w> {
        Commands(&mut cache.0)
    }

    #[inline]
    fn apply((buffer, system): &mut Self::Cache, world: &mut World) {
        if !buffer.is_empty() && !world.hold_commands(system, buffer) {
            world.apply_for(Some(system), buffer);
        }
    }

    fn discard(cache: &mut Self::Cache) {
        cache.0.clear();
    }
}

/// Gives out entity handles at once. Systems that have one run in turn, so the ids are repeatable.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// fn launch(mut spawner: Spawner, mut commands: Commands) -> Entity {
///     let rocket = spawner.reserve();
///     commands.insert(rocket, Hp(1));
///     rocket
/// }
///
/// let mut world = World::new();
/// let rocket = world.run_system(launch)?;
/// assert!(world.has::<Hp>(rocket));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Spawner<'w> {
    store: &'w Store,
    membership: &'w Membership,
    scope: Option<u64>,
}

impl Spawner<'_> {
    /// A handle that commands can use now. Its entity is alive from the next sync point.
    #[inline]
    pub fn reserve(&mut self) -> Entity {
        // SAFETY: the write to the id pool is declared, and this is the only spawner in use.
        let entity = unsafe { self.store.reserve_entity_shared() };
        if let Some(scope) = self.scope {
            self.membership.note_reserved(entity, scope);
        }
        entity
    }
}

// SAFETY: the parameter declares the write to the id pool, which is all that it touches.
unsafe impl SystemParam<World> for Spawner<'_> {
    #[doc(hidden)]
    type Cache = Option<u64>;
    type Item<'w> = Spawner<'w>;

    fn init(_: &mut World, setup: &mut Setup) -> Option<u64> {
        setup.defer();
        setup.declare(Access::new().write(Key::of::<IdPool>("pool"), &Filter::any()));
        setup.scope()
    }

    #[inline]
    unsafe fn fetch<'w>(scope: &'w mut Option<u64>, context: Context<'w, World>) -> Spawner<'w> {
        Spawner {
            store: &context.state().store,
            membership: &context.state().membership,
            // An observer has no scene of its own, and spawns where its commands do.
            scope: scope.or_else(|| context.state().current_scope()),
        }
    }

    fn apply(_: &mut Option<u64>, world: &mut World) {
        world.spawn_reserved();
    }
}
