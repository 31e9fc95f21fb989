//! Buffered events and removals: sending them, and the parameters that read them.

use std::any::TypeId;
use std::fmt;
use std::marker::PhantomData;

use shoal_comp::tracking::IsTracked;
use shoal_comp::{Component, Describe, StorageKind};
use shoal_ent::EditKind;
use shoal_ids::{ComponentId, Entity};
use shoal_orch::{Access, Context, Filter, Key, Setup, SystemParam};

use crate::World;
use crate::queue::{Queue, Subject};
use crate::reader::{Place, Reader, reader};

/// A message for [`EventReader`]s or for observers. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an event",
    note = "add `#[derive(Event)]` to `{Self}`"
)]
pub trait Event: Send + Sync + Sized + 'static {
    /// Whether snapshots and saves leave its queue alone.
    const TRANSIENT: bool = false;

    /// Adds what else the type can do, such as being cloned or saved.
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        describe
    }
}

impl World {
    /// Queues an event for every [`EventReader`] of its type.
    pub fn send<E: Event>(&mut self, event: E) {
        let slot = self.event_slot::<E>();
        self.queues.slots[slot].get_mut().push(event);
    }

    pub(crate) fn event_slot<E: Event>(&mut self) -> usize {
        let describe = || (E::describe(Describe::new()).finish(), E::TRANSIENT);
        self.queues.register::<E>(Subject::Event(TypeId::of::<E>()), describe)
    }

    /// The log of a component's removals, which is kept from now on.
    pub(crate) fn removal_slot(&mut self, component: ComponentId) -> usize {
        let descriptor = self.store.registry().descriptor(component);
        let describe = || (descriptor.clone(), descriptor.storage() == StorageKind::Transient);
        let slot = self.queues.register::<Entity>(Subject::Removed(component), describe);
        self.watch(component, EditKind::Removed).removal_log = Some(slot);
        slot
    }
}

/// Sends events, which later systems of the same run already see.
pub struct EventWriter<'w, E: Event>(&'w mut Queue<E>);

impl<E: Event> EventWriter<'_, E> {
    /// Queues one event.
    #[inline]
    pub fn send(&mut self, event: E) {
        self.0.push(event);
    }

    /// Queues each event in turn.
    pub fn send_batch(&mut self, events: impl IntoIterator<Item = E>) {
        events.into_iter().for_each(|event| self.send(event));
    }
}

// SAFETY: it declares the write, and touches only `E`'s queue.
unsafe impl<E: Event> SystemParam<World> for EventWriter<'_, E> {
    #[doc(hidden)]
    type Cache = usize;
    type Item<'w> = EventWriter<'w, E>;

    fn init(world: &mut World, setup: &mut Setup) -> usize {
        setup.declare(Access::new().write(Key::of::<E>("event"), &Filter::any()));
        world.event_slot::<E>()
    }

    #[inline]
    unsafe fn fetch<'w>(slot: &'w mut usize, context: Context<'w, World>) -> Self::Item<'w> {
        // SAFETY: the write is declared.
        EventWriter(unsafe { context.state().queues.slots[*slot].get_unchecked_mut() })
    }
}

/// Reads each event once, in the order sent.
///
/// An event is kept for 8 runs of simulation schedules, and for up to 1,024 while a simulation
/// reader has yet to read it. A queue holds at most 2²⁰ events.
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
        let slot = world.event_slot::<E>();
        Place::new(world, setup, slot, false)
    }
}

reader!(EventReader<E: Event> of E);

/// Reads which entities lost their tracked `T`, by a removal or a despawn, each once and in order.
///
/// Removals are recorded from the reader's first run on, and are kept as [events](EventReader) are.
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
        let slot = world.removal_slot(component);
        // A presentation reader may have opened the log earlier, which must not show.
        Place::new(world, setup, slot, !setup.is_presentation())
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
