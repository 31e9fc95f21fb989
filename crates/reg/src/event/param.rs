//! The parameters that send and read events, and that read removals.

use std::fmt;
use std::marker::PhantomData;

use shoal_comp::Component;
use shoal_comp::tracking::IsTracked;
use shoal_ids::Entity;
use shoal_orch::{Access, Context, Filter, Key, Role, Setup, SystemParam};

use super::log::Log;
use super::reader::{Place, Reader, Wanted, reader};
use super::storage::Activity;
use crate::{Event, World};

/// Sends events, which later systems of the same run already see.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Event, Clone)] struct Hit(u32);
/// fn strike(mut hits: EventWriter<Hit>) {
///     hits.send_batch([Hit(2), Hit(3)]);
/// }
///
/// let mut world = World::new();
/// world.run_system(strike)?;
/// assert_eq!(world.run_system(|hits: EventReader<Hit>| hits.len())?, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct EventWriter<'w, E: Event> {
    log: &'w mut Log<E>,
    /// The lists that a parallel loop is filling, one for each chunk.
    parts: Vec<Vec<E>>,
}

impl<E: Event> EventWriter<'_, E> {
    /// Queues one event.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.log.push(event);
    }

    /// Queues each event in turn.
    pub fn send_batch(&mut self, events: impl IntoIterator<Item = E>) {
        events.into_iter().for_each(|event| self.send(event));
    }
}

/// A parallel loop pushes events to a list for each chunk, and they are sent in the chunks' order.
impl<E: Event> shoal_query::Split for EventWriter<'_, E> {
    type Part = Vec<E>;

    fn split(&mut self, count: usize) -> &mut [Vec<E>] {
        self.parts.clear();
        self.parts.resize_with(count, Vec::new);
        &mut self.parts
    }

    fn join(&mut self) {
        self.parts.drain(..).flatten().for_each(|event| self.log.push(event));
    }
}

// SAFETY: the parameter declares the write, and touches only `E`'s queue.
unsafe impl<E: Event> SystemParam<World> for EventWriter<'_, E> {
    #[doc(hidden)]
    type Cache = usize;
    type Item<'w> = EventWriter<'w, E>;

    fn init(world: &mut World, setup: &mut Setup) -> usize {
        setup.declare(Access::new().write(Key::of::<E>("event"), &Filter::any()));
        let slot = world.queues.event_slot::<E>();
        world.queues.activate(slot, Activity::Always);
        slot
    }

    #[inline]
    unsafe fn fetch<'w>(slot: &'w mut usize, context: Context<'w, World>) -> Self::Item<'w> {
        // SAFETY: the write is declared.
        let queue = unsafe { context.state().queues.slots[*slot].get_unchecked_mut() };
        EventWriter { log: &mut queue.log, parts: Vec::new() }
    }
}

/// Reads each event once, in the order sent.
///
/// An event is kept for 8 steps, and for up to 1,024 while a simulation reader has yet to read it
/// and fewer than 2²⁰ have followed it. In a presentation schedule, an event that a replay sends
/// again is withheld if this reader was given an equal one for that step.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Resource, Clone, Default)] struct Score(u32);
/// # #[derive(Event, Clone)] struct Hit(u32);
/// fn tally(mut hits: EventReader<Hit>, mut score: ResMut<Score>) {
///     score.0 += hits.read().map(|hit| hit.0).sum::<u32>();
/// }
///
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// world.insert_resource(Score(0));
/// world.send(Hit(5));
/// schedule.add_systems(tally).run(&mut world)?;
/// schedule.run(&mut world)?;
/// assert_eq!(world.resource::<Score>().0, 5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct EventReader<'w, E: Event>(Reader<'w, E>, PhantomData<E>);

impl<'w, E: Event> EventReader<'w, E> {
    /// The unread events. Those that the iterator does not reach stay unread.
    ///
    /// `read().count()` counts them and marks them read, and [`len`](Self::len) only counts. The
    /// iterator has no `len`, which would look like the first and do the second:
    ///
    /// ```compile_fail,E0599
    /// # use shoal_reg::EventReader;
    /// # #[derive(shoal_macros::Event)]
    /// # struct Hit;
    /// fn tally(mut hits: EventReader<Hit>) -> usize {
    ///     hits.read().len()
    /// }
    /// ```
    #[inline]
    pub fn read(&mut self) -> impl Iterator<Item = &'w E> {
        self.0.read()
    }
}

impl<E: Event> EventReader<'_, E> {
    fn place(world: &mut World, setup: &mut Setup) -> Place<E> {
        setup.declare(Access::new().read(Key::of::<E>("event"), &Filter::any()));
        let slot = world.queues.event_slot::<E>();
        Place::new(world, setup, slot, Wanted::Buffered)
    }
}

reader!(EventReader<E: Event> of E);

/// Reads each event once, in order, but only when its step is [confirmed](World::confirm). It suits
/// sounds and scores, which a rollback cannot take back.
///
/// Where nothing confirms steps, as in a local game, it reads what an [`EventReader`] does. An event
/// waits for up to 1,024 steps.
///
/// ```
/// # use {shoal_macros::*, shoal_orch::ArgMut, shoal_reg::*};
/// #[derive(Event, Clone)]
/// struct Goal;
///
/// fn cheer(mut goals: Confirmed<Goal>, mut cheers: ArgMut<usize>) {
///     *cheers += goals.read().count();
/// }
///
/// let (mut world, mut render, mut cheers) = (World::new(), Schedule::presentation(), 0_usize);
/// world.confirm(&world.snapshot()?)?;
/// world.send(Goal);
/// render.add_systems(cheer).run_with(&mut world, &mut cheers)?;
/// assert_eq!(cheers, 0);
///
/// world.confirm(&world.snapshot()?)?;
/// render.run_with(&mut world, &mut cheers)?;
/// assert_eq!(cheers, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// In a simulation system, since peers confirm a step at different times.
pub struct Confirmed<'w, E: Event>(Reader<'w, E>, PhantomData<E>);

impl<'w, E: Event> Confirmed<'w, E> {
    /// The unread events of confirmed steps. Those that the iterator does not reach stay unread.
    #[inline]
    pub fn read(&mut self) -> impl Iterator<Item = &'w E> {
        self.0.read()
    }

    fn place(world: &mut World, setup: &mut Setup) -> Place<E> {
        assert!(
            !matches!(setup.role(), Role::Step | Role::Startup),
            "simulation system `{}` asks for confirmed events, which would desync peers; use an \
             `EventReader`, or move the system to `Render`",
            setup.system_name()
        );
        setup.declare(Access::new().read(Key::of::<E>("event"), &Filter::any()));
        let slot = world.queues.event_slot::<E>();
        Place::new(world, setup, slot, Wanted::Confirmed)
    }
}

reader!(Confirmed<E: Event> of E);

/// Reads which entities lost their tracked `T`, by a removal or a despawn, each once and in order.
///
/// Removals are recorded from the reader's first run on, and are kept as [events](EventReader) are.
/// In a presentation schedule it also reads the entities whose `T` a restore took away.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Resource, Clone, Default)] struct Score(u32);
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Shield;
///
/// fn count(mut broken: Removed<Shield>, mut score: ResMut<Score>) {
///     score.0 += broken.read().count() as u32;
/// }
///
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// world.insert_resource(Score(0));
/// schedule.add_systems(count).run(&mut world)?;
/// let knight = world.spawn(Shield);
/// world.remove::<Shield>(knight)?;
/// schedule.run(&mut world)?;
/// assert_eq!(world.resource::<Score>().0, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Removed<'w, T: Component<Tracking: IsTracked>>(Reader<'w, Entity>, PhantomData<T>);

impl<T: Component<Tracking: IsTracked>> Removed<'_, T> {
    /// The unread removals. Those that the iterator does not reach stay unread.
    #[inline]
    pub fn read(&mut self) -> impl Iterator<Item = Entity> {
        self.0.read().copied()
    }

    fn place(world: &mut World, setup: &mut Setup) -> Place<Entity> {
        // The log is written only while the world is borrowed exclusively, so nothing is declared.
        let component = world.store.register::<T>();
        let (queues, store) = (&mut world.queues, &mut world.store);
        let (slot, wanted) = match setup.role() {
            Role::Presentation => {
                (queues.presented_removal_slot(store, component), Wanted::Buffered)
            }
            Role::Once => (queues.removal_slot(store, component), Wanted::Buffered),
            // Another reader may have opened the log earlier, which must not show.
            _ => (queues.removal_slot(store, component), Wanted::Later),
        };
        Place::new(world, setup, slot, wanted)
    }
}

reader!(Removed<T: Component<Tracking: IsTracked>> of Entity);

impl<E: Event> fmt::Debug for EventWriter<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventWriter").finish_non_exhaustive()
    }
}

impl<E: Event> fmt::Debug for EventReader<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EventReader").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<T: Component<Tracking: IsTracked>> fmt::Debug for Removed<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Removed").field("len", &self.len()).finish_non_exhaustive()
    }
}

impl<E: Event> fmt::Debug for Confirmed<'_, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Confirmed").field("len", &self.len()).finish_non_exhaustive()
    }
}
