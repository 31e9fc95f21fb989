//! Telling other code what happened: queues of events and removals, observers, and pools.

mod history;
mod observer;
mod param;
mod queue;
mod reader;
mod recycle;
#[cfg(feature = "persist")]
mod save;
mod storage;

pub(crate) use observer::Observers;
pub use param::{EventReader, EventWriter, Removed};
pub use recycle::Pool;
#[cfg(feature = "persist")]
pub(crate) use save::{LoadedQueues, QueuesView, SavedQueue};
use shoal_comp::Describe;
pub(crate) use storage::Queues;

use crate::World;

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
        let slot = self.queues.event_slot::<E>();
        self.queues.slots[slot].get_mut().push(event);
    }
}
