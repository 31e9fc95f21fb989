//! The world as the state that systems run on, and the parameters that defer their work.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use shoal_ent::Store;
use shoal_ids::{Entity, IdPool};
use shoal_orch::{Access, Context, Filter, IntoSystem, Key, RunError, Setup, State, SystemParam};
use shoal_query::Split;

use crate::{CommandBuffer, World};

/// Systems ordered by constraints. See [`shoal_orch::Schedule`] for its methods.
pub type Schedule = shoal_orch::Schedule<World>;
/// Systems ordered by your own function. See [`shoal_orch::Plan`] for its methods.
pub type Plan = shoal_orch::Plan<World>;
/// What a [`Plan`]'s function runs its systems with.
pub type Runner<'a> = shoal_orch::Runner<'a, World>;
/// Systems or sets with their constraints, ready for a [`Schedule`].
pub type Systems = shoal_orch::Systems<World>;
/// A tuple of up to eight parameters that may conflict, lent one at a time by `p0`, `p1` and so on.
pub type ParamSet<'w, P> = shoal_orch::ParamSet<'w, P, World>;

impl State for World {
    #[inline]
    fn id(&self) -> u64 {
        self.store.id()
    }

    #[inline]
    fn epoch(&self) -> u64 {
        self.store.epoch()
    }

    fn enrol(&mut self, name: &str) -> u32 {
        let count = self.schedules.entry_ref(name).or_default();
        std::mem::replace(count, *count + 1)
    }

    fn begin_run(&mut self) {
        // An edit that panicked part of the way through has yet to report what it did.
        self.edited(());
        self.queues.begin_run(&self.cursors);
        self.apply_remote();
    }
}

impl World {
    /// Runs one system now, applies its commands, and returns what it returned.
    ///
    /// It keeps nothing between calls: it sees everything as changed, and every buffered event.
    ///
    /// # Errors
    /// If a parameter, such as a resource, is not available.
    ///
    /// # Panics
    /// If two of its parameters conflict.
    pub fn run_system<M, F: IntoSystem<World, M, Output: 'static>>(
        &mut self,
        system: F,
    ) -> Result<F::Output, RunError> {
        self.run_system_with(&mut (), system)
    }

    /// As [`run_system`](Self::run_system), with an argument for `Arg` and `ArgMut` parameters.
    pub fn run_system_with<M, F: IntoSystem<World, M, Output: 'static>>(
        &mut self,
        argument: &mut dyn Any,
        system: F,
    ) -> Result<F::Output, RunError> {
        shoal_orch::run_once(self, argument, system)
    }
}

// SAFETY: it declares that it reads everything, and `&World` writes nothing that is not atomic or
// behind a lock.
unsafe impl SystemParam<World> for &World {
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

// SAFETY: it touches nothing but its cache.
unsafe impl SystemParam<World> for Commands<'_> {
    /// With the system's name.
    type Cache = (CommandBuffer, Arc<str>);
    type Item<'w> = Commands<'w>;

    fn init(_: &mut World, setup: &mut Setup) -> Self::Cache {
        setup.defer();
        (CommandBuffer::new(), setup.system().into())
    }

    #[inline]
    unsafe fn fetch<'w>(cache: &'w mut Self::Cache, _: Context<'w, World>) -> Commands<'w> {
        Commands(&mut cache.0)
    }

    #[inline]
    fn apply((buffer, system): &mut Self::Cache, world: &mut World) {
        if !buffer.is_empty() {
            world.apply_for(Some(system), buffer);
        }
    }

    fn discard(cache: &mut Self::Cache) {
        cache.0.clear();
    }
}

/// Gives out entity handles at once. Systems that have one run in turn, so the ids are repeatable.
#[derive(Debug)]
pub struct Spawner<'w>(&'w Store);

impl Spawner<'_> {
    /// A handle that commands can use now. Its entity is alive from the next sync point.
    #[inline]
    pub fn reserve(&mut self) -> Entity {
        // SAFETY: the write to the id pool is declared, and this is the only spawner in use.
        unsafe { self.0.reserve_entity_shared() }
    }
}

// SAFETY: it declares the write to the id pool, which is all that it touches.
unsafe impl SystemParam<World> for Spawner<'_> {
    type Cache = ();
    type Item<'w> = Spawner<'w>;

    fn init(_: &mut World, setup: &mut Setup) {
        setup.defer();
        setup.declare(Access::new().write(Key::of::<IdPool>("pool"), &Filter::any()));
    }

    #[inline]
    unsafe fn fetch<'w>(_: &'w mut (), context: Context<'w, World>) -> Spawner<'w> {
        Spawner(&context.state().store)
    }

    fn apply(_: &mut (), world: &mut World) {
        world.store.spawn_reserved();
    }
}
