//! Queues in snapshots and forks.

use shoal_ent::{SnapshotError, Store};
use shoal_ids::ComponentId;

use super::queue::{Ages, AnyQueue};
use super::storage::{QueueSlot, Queues};
use crate::history::TimeTravel;
#[cfg(feature = "persist")]
use crate::history::{Loaded, Source, StateView};

/// The queues in a snapshot.
pub(crate) struct QueueCopies {
    /// By slot. The copy of a transient queue is empty.
    pub(super) slots: Vec<QueueSlot>,
    pub(super) runs: u64,
}

/// The queues that a restore or load is about to put in place. Others that rewind are emptied.
pub(crate) struct IncomingQueues {
    pub(super) queues: Vec<(usize, Box<dyn AnyQueue>)>,
    /// Removal logs, which may have no slot yet.
    pub(super) logs: Vec<(ComponentId, Box<dyn AnyQueue>)>,
    pub(super) runs: u64,
}

impl QueueSlot {
    pub(super) fn queue(&self) -> &dyn AnyQueue {
        // SAFETY: only `TimeTravel` calls this, on a snapshot, which is never written, or through
        // `&World`, beside which no writer runs.
        unsafe { &**self.queue.get() }
    }

    fn copy_queue(&self) -> Result<Box<dyn AnyQueue>, SnapshotError> {
        if self.transient {
            return Ok(self.queue().with(Vec::new(), Ages::default()));
        }
        let copy = self.queue().copy(&self.descriptor);
        copy.ok_or_else(|| SnapshotError::not_clone(self.descriptor.type_name()))
    }
}

/// Transient queues stay as they are.
impl TimeTravel for Queues {
    type Captured = QueueCopies;
    type Incoming = IncomingQueues;

    fn capture(&self) -> Result<QueueCopies, SnapshotError> {
        let slots = self.slots.iter().map(|slot| Ok(slot.twin_with(slot.copy_queue()?)));
        Ok(QueueCopies { slots: slots.collect::<Result<_, SnapshotError>>()?, runs: self.runs })
    }

    fn prepare_restore(&self, copies: &QueueCopies) -> Result<IncomingQueues, SnapshotError> {
        let rewinding = copies.slots.iter().enumerate().filter(|(_, slot)| !slot.transient);
        let queues = rewinding.map(|(index, slot)| Ok((index, slot.copy_queue()?)));
        let queues = queues.collect::<Result<_, SnapshotError>>()?;
        Ok(IncomingQueues { queues, logs: Vec::new(), runs: copies.runs })
    }

    fn commit(
        &mut self,
        IncomingQueues { queues, logs, runs }: &mut IncomingQueues,
        store: &mut Store,
    ) {
        queues.extend(
            logs.drain(..).map(|(component, log)| (self.removal_slot(store, component), log)),
        );
        let mut listed = vec![false; self.slots.len()];
        queues.iter().for_each(|(index, _)| listed[*index] = true);
        for (index, slot) in self.slots.iter_mut().enumerate() {
            let queue = slot.queue.get_mut();
            if slot.transient {
                for (run, _) in &mut queue.ages_mut().marks {
                    *run = runs.saturating_sub(self.runs.saturating_sub(*run));
                }
            } else if !listed[index] {
                queues.push((index, queue.with(Vec::new(), Ages::default())));
            }
        }
        for (index, queue) in queues {
            std::mem::swap(self.slots[*index].queue.get_mut(), queue);
        }
        self.runs = *runs;
    }

    fn fork(&self, store: &mut Store) -> Result<Self, SnapshotError> {
        let QueueCopies { slots, runs } = self.capture()?;
        let (of_events, of_removals) = (self.of_events.clone(), self.of_removals.clone());
        let mut fork = Self { slots, of_events, of_removals, runs };
        for (_, component) in self.of_removals.iter().zip(0..).filter(|(log, _)| log.is_some()) {
            fork.removal_slot(store, ComponentId::new(component));
        }
        Ok(fork)
    }

    #[cfg(feature = "persist")]
    fn save<'a>(source: Source<'a, Self>, view: &mut StateView<'a>) {
        view.queues = match source {
            Source::Live(live) => super::QueuesView::new(&live.slots, live.runs),
            Source::Captured(copies) => super::QueuesView::new(&copies.slots, copies.runs),
        };
    }

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, loaded: &mut Loaded) -> IncomingQueues {
        std::mem::take(&mut loaded.queues).into_incoming(self)
    }
}
