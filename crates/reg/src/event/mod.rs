//! Telling other code what happened: queues of events and removals, observers, and pools.

mod audience;
mod batches;
mod delayed;
mod history;
mod log;
mod observer;
mod param;
mod queue;
mod reader;
mod recycle;
mod retention;
#[cfg(feature = "persist")]
mod save;
mod storage;

use std::any::Any;

pub use delayed::{Delayed, Dispatch};
pub(crate) use observer::Observers;
pub use param::{Confirmed, EventReader, EventWriter, Removed};
pub use recycle::Pool;
#[cfg(feature = "persist")]
pub(crate) use save::{LoadedQueues, QueuesView, SavedQueue};
use shoal_comp::{Describe, Descriptor};
use shoal_ids::Entity;
pub(crate) use storage::Queues;

use crate::World;
use crate::change::Subject;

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

    /// As [`describe`](Self::describe), for the component that holds a delayed event.
    #[doc(hidden)]
    fn describe_delayed(describe: Describe<Delayed<Self>>) -> Describe<Delayed<Self>> {
        describe
    }

    /// The entity that a triggered event goes on to, after `entity`.
    #[doc(hidden)]
    fn next_target(_world: &World, _entity: Entity) -> Option<Entity> {
        None
    }
}

impl World {
    /// Queues an event for every [`EventReader`] of its type.
    pub fn send<E: Event>(&mut self, event: E) {
        let slot = self.queues.event_slot::<E>();
        self.queues.push(slot, event);
    }

    /// Every type of event that the world has met, in that order.
    pub fn event_types(&self) -> impl Iterator<Item = &Descriptor> {
        let of_events =
            self.queues.slots.iter().filter(|slot| matches!(slot.subject, Subject::Events(_)));
        of_events.map(|slot| &*slot.descriptor)
    }

    /// As [`send`](Self::send), for an event whose type is known only at run time. It gives the
    /// event back unless that type is among the [`event_types`](Self::event_types).
    #[doc(hidden)]
    pub fn send_any(
        &mut self,
        event: Box<dyn Any + Send + Sync>,
    ) -> Result<(), Box<dyn Any + Send + Sync>> {
        let Some(&slot) = self.queues.of_events.get(&(*event).type_id()) else { return Err(event) };
        self.queues.activate(slot, storage::Activity::UntilEmpty);
        self.queues.slots[slot].queue.get_mut().push_any(event);
        Ok(())
    }

    /// Drops every pending event, with no reader told that it missed any. Removals stay.
    #[doc(hidden)]
    pub fn discard_events(&mut self) {
        self.queues.discard_events(&mut self.cursors);
    }

    /// Says that an app's tick has begun, or has ended. The events of a tick stay for its `Update`
    /// and `Render`, however many steps come first.
    #[doc(hidden)]
    pub fn set_in_tick(&mut self, in_tick: bool) {
        self.queues.tick_began = in_tick.then(|| self.queues.clocks.map(|clock| clock.runs));
    }
}
