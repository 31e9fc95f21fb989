//! The world as the state that systems run on, and the parameters that defer their work.

use std::any::Any;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, PoisonError, Weak};

use hashbrown::HashMap;
use shoal_ent::Store;
use shoal_ids::{Entity, IdPool};
use shoal_orch::{Access, Context, Filter, IntoSystem, Key, RunError, Setup, State, SystemParam};
use shoal_query::Split;

use crate::stage::Stage;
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
///
/// ```
/// # use shoal_query::Query;
/// # use shoal_reg::{ParamSet, World};
/// #[derive(shoal_macros::Component)]
/// struct Hp(u32);
///
/// fn level(mut set: ParamSet<(Query<&Hp>, Query<&mut Hp>)>) {
///     let best = set.p0().iter().map(|hp| hp.0).max();
///     set.p1().for_each(|hp| hp.0 = best.unwrap());
/// }
/// World::new().run_system(level).unwrap();
/// ```
///
/// What one member yields cannot be kept while another is lent:
///
/// ```compile_fail,E0499
/// # use shoal_query::Query;
/// # use shoal_reg::ParamSet;
/// # #[derive(shoal_macros::Component)]
/// # struct Hp(u32);
/// fn level(mut set: ParamSet<(Query<&Hp>, Query<&mut Hp>)>) {
///     let best = set.p0().iter().max_by_key(|hp| hp.0);
///     set.p1().for_each(|hp| hp.0 = best.unwrap().0);
/// }
/// ```
pub type ParamSet<'w, P> = shoal_orch::ParamSet<'w, P, World>;

/// For each schedule name: how many numbers were given out, and those that are held or can come
/// back.
pub(crate) type Enrolments = HashMap<String, (u32, Vec<Lease>)>;

/// A schedule's hold on its number.
pub(crate) struct Lease {
    number: u32,
    holder: Weak<()>,
    /// Whether the number passes to another schedule once the holder is dropped.
    named: bool,
}

impl State for World {
    #[inline]
    fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    fn epoch(&self) -> u64 {
        self.store.epoch()
    }

    fn enrol(&mut self, name: &str, alive: &Arc<()>, named: bool) -> u32 {
        let (count, leases) = self.schedules.entry_ref(name).or_default();
        let holder = Arc::downgrade(alive);
        if let Some(own) = leases.iter().find(|lease| lease.holder.ptr_eq(&holder)) {
            return own.number;
        }
        let ended = |lease: &Lease| lease.holder.strong_count() == 0;
        leases.retain(|lease| lease.named || !ended(lease));
        if leases.len() < *count as usize {
            let is_held = |n| leases.binary_search_by_key(&n, |lease| lease.number).is_ok();
            self.cursors.forget_schedules(name, |number| number < *count && !is_held(number));
        }
        if let Some(free) = leases.iter_mut().find(|lease| named && ended(lease)) {
            free.holder = holder;
            return free.number;
        }
        leases.push(Lease { number: *count, holder, named });
        std::mem::replace(count, *count + 1)
    }

    fn begin_run(&mut self) {
        // An edit that panicked part of the way through has yet to report what it did.
        self.edited(());
        self.queues.begin_run(&self.cursors);
        self.apply_remote();
    }

    fn scoped(&mut self, scope: u64, work: &mut dyn FnMut(&mut Self)) {
        self.in_scope(scope, work);
    }
}

impl World {
    /// Runs one system now, applies its commands, and returns what it returned.
    ///
    /// It keeps nothing between calls: it sees everything as changed, and every buffered event.
    ///
    /// Nothing borrowed from the world can leave it:
    ///
    /// ```compile_fail
    /// # use shoal_reg::World;
    /// let mut world = World::new();
    /// let escaped: &World = world.run_system(|world: &World| world).unwrap();
    /// ```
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
        shoal_orch::run_system(self, argument, system)
    }
}

// SAFETY: it declares that it reads everything, and `&World` writes nothing that is not atomic or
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
pub struct Spawner<'w> {
    store: &'w Store,
    stage: &'w Stage,
    scope: Option<u64>,
}

impl Spawner<'_> {
    /// A handle that commands can use now. Its entity is alive from the next sync point.
    #[inline]
    pub fn reserve(&mut self) -> Entity {
        // SAFETY: the write to the id pool is declared, and this is the only spawner in use.
        let entity = unsafe { self.store.reserve_entity_shared() };
        if let Some(scope) = self.scope.filter(|_| self.stage.used) {
            let mut reserved = self.stage.reserved.lock().unwrap_or_else(PoisonError::into_inner);
            reserved.push((entity, scope));
        }
        entity
    }
}

// SAFETY: it declares the write to the id pool, which is all that it touches.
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
        Spawner { store: &context.state().store, stage: &context.state().stage, scope: *scope }
    }

    fn apply(_: &mut Option<u64>, world: &mut World) {
        world.spawn_reserved();
    }
}
