//! Queues in snapshots and forks, and confirming their entries.

use std::sync::Arc;

use shoal_ent::{SnapshotError, Store};
use shoal_ids::ComponentId;

use super::queue::{AnyQueue, Replacement};
use super::retention::Clock;
use super::storage::{QueueSlot, Queues};
use crate::change::Subject;
use crate::history::TimeTravel;
#[cfg(feature = "persist")]
use crate::history::{Loaded, Source, StateView};

/// The queues in a snapshot.
pub(crate) struct QueueCopies {
    /// By slot. The copy of a transient queue is empty.
    slots: Vec<QueueSlot>,
    clock: Clock,
    _counted: Arc<()>,
}

/// The queues that a restore or load is about to put in place. Others that rewind are emptied.
pub(crate) struct IncomingQueues {
    pub(super) queues: Vec<(usize, Box<dyn AnyQueue>)>,
    /// Removal logs, which may have no slot yet.
    pub(super) logs: Vec<(ComponentId, Box<dyn AnyQueue>)>,
    pub(super) clock: Clock,
    pub(super) is_restore: bool,
}

impl QueueSlot {
    fn branch(&self, now: Clock) -> Result<Box<dyn AnyQueue>, SnapshotError> {
        if self.transient {
            return Ok(self.any_queue().emptied());
        }
        let branch = self.any_queue().branch(&self.descriptor, now);
        branch.ok_or_else(|| SnapshotError::not_clone(self.descriptor.type_name()))
    }
}

/// Transient queues stay as they are.
impl TimeTravel for Queues {
    type Captured = QueueCopies;
    type Incoming = IncomingQueues;

    fn capture(&self) -> Result<QueueCopies, SnapshotError> {
        let clock = self.clocks[0];
        let slots = self.slots.iter().map(|slot| Ok(slot.twin_with(slot.branch(clock)?)));
        let slots = slots.collect::<Result<_, SnapshotError>>()?;
        Ok(QueueCopies { slots, clock, _counted: self.snapshots.clone() })
    }

    fn prepare_restore(&self, copies: &QueueCopies) -> Result<IncomingQueues, SnapshotError> {
        let rewinding = copies.slots.iter().enumerate().filter(|(_, slot)| !slot.transient);
        let queues = rewinding.map(|(index, slot)| Ok((index, slot.branch(copies.clock)?)));
        let queues = queues.collect::<Result<_, SnapshotError>>()?;
        Ok(IncomingQueues { queues, logs: Vec::new(), clock: copies.clock, is_restore: true })
    }

    fn prepare_foreign(
        &mut self,
        copies: &QueueCopies,
        store: &Store,
    ) -> Result<IncomingQueues, SnapshotError> {
        let (mut queues, mut logs) = (Vec::new(), Vec::new());
        for copy in copies.slots.iter().filter(|slot| !slot.transient) {
            let type_id = shoal_comp::Descriptor::type_id(&copy.descriptor)
                .expect("a queue is of a Rust type");
            if let Subject::Removals(_) = copy.subject {
                let component = store.registry().id_of_type(type_id);
                logs.push((
                    component.expect("the snapshot's components are registered"),
                    copy.branch(copies.clock)?,
                ));
                continue;
            }
            let slot = self.of_events.get(&type_id).copied();
            let slot = slot.unwrap_or_else(|| self.add(copy.twin_with(copy.any_queue().emptied())));
            self.of_events.insert(type_id, slot);
            queues.push((slot, copy.branch(copies.clock)?));
        }
        Ok(IncomingQueues { queues, logs, clock: copies.clock, is_restore: false })
    }

    fn commit(&mut self, incoming: &mut IncomingQueues, store: &mut Store) {
        let IncomingQueues { queues, logs, clock, is_restore } = incoming;
        queues.extend(
            logs.drain(..).map(|(component, log)| (self.removal_slot(store, component), log)),
        );
        self.activate_all();
        let mut listed = vec![false; self.slots.len()];
        queues.iter().for_each(|(index, _)| listed[*index] = true);
        let unlisted = self
            .slots
            .iter()
            .enumerate()
            .filter(|(index, slot)| !slot.transient && !listed[*index]);
        queues.extend(unlisted.map(|(index, slot)| (index, slot.any_queue().emptied())));

        let from = std::mem::replace(&mut self.clocks[0], *clock);
        let how =
            if *is_restore { Replacement::Restore { from, to: *clock } } else { Replacement::Load };
        for (index, queue) in queues {
            self.slots[*index].queue.get_mut().replace_log(&mut **queue, how);
        }
        if let Some([began, _]) = &mut self.tick_began {
            *began = clock.runs.min(*began);
        }
        if *is_restore {
            self.slots.iter_mut().for_each(|slot| slot.queue.get_mut().await_audiences());
            for &(component, entity) in store.removed_by_restore() {
                if let Some(slot) =
                    self.of_removals.get(component.index()).and_then(|logs| logs.presented)
                {
                    self.push(slot, entity);
                }
            }
        }
    }

    fn fork(&self, store: &mut Store) -> Result<Self, SnapshotError> {
        let (of_events, of_removals) = (self.of_events.clone(), self.of_removals.clone());
        let mut fork = Self {
            slots: self.capture()?.slots,
            of_events,
            of_removals,
            clocks: self.clocks,
            ..Self::default()
        };
        for (_, component) in
            self.of_removals.iter().zip(0..).filter(|(logs, _)| logs.simulated.is_some())
        {
            fork.removal_slot(store, ComponentId::new(component));
        }
        fork.activate_all();
        Ok(fork)
    }

    #[cfg(feature = "persist")]
    fn save<'a>(source: Source<'a, Self>, view: &mut StateView<'a>) {
        view.queues = match source {
            Source::Live(live) => super::QueuesView::new(&live.slots, live.clocks[0].steps),
            Source::Captured(copies) => super::QueuesView::new(&copies.slots, copies.clock.steps),
        };
    }

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, loaded: &mut Loaded) -> IncomingQueues {
        std::mem::take(&mut loaded.queues).into_incoming()
    }
}

#[cfg(feature = "persist")]
impl QueueCopies {
    /// Each saved type of event by name, with the events that are still held of those that were sent
    /// since `earlier`, a copy of the same queues.
    pub(crate) fn sent_since(
        &self,
        earlier: &Self,
    ) -> Vec<(&shoal_comp::Descriptor, Vec<&dyn std::any::Any>)> {
        let mut sent = Vec::new();
        for (index, slot) in self.slots.iter().enumerate() {
            if matches!(slot.subject, Subject::Events(_)) && slot.descriptor.save_name().is_some() {
                let log = slot.any_queue().saved();
                let known =
                    earlier.slots.get(index).map_or(0, |slot| slot.any_queue().saved().bounds().1);
                let (windows, end) = log.bounds();
                let first = known.max(windows.steps.min(windows.frames)).min(end);
                sent.push((&*slot.descriptor, log.contents_from(first, 0).0));
            }
        }
        sent.sort_by_key(|(descriptor, _)| descriptor.name());
        sent
    }
}

impl Queues {
    /// Confirms the entries that a snapshot of this world holds, or with `None` all, for good.
    pub(crate) fn confirm(&mut self, past: Option<&QueueCopies>) {
        self.awaits_confirmation = past.is_some();
        for (index, slot) in self.slots.iter_mut().enumerate().filter(|(_, slot)| !slot.transient) {
            match past {
                Some(past) => {
                    slot.queue.get_mut().confirm(past.slots.get(index).map(QueueSlot::any_queue))
                }
                None => slot.queue.get_mut().confirm_all(),
            }
        }
    }
}
