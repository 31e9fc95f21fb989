//! Queues in snapshots and forks, and confirming their entries.

use std::sync::Arc;

use shoal_ent::{SnapshotError, Store};
use shoal_ids::ComponentId;

use super::queue::{AnyQueue, Replacement};
use super::retention::Clock;
use super::storage::{Activity, QueueSlot, Queues};
use crate::change::Subject;
use crate::history::TimeTravel;
#[cfg(feature = "persist")]
use crate::history::{Loaded, Source, StateView};

/// The queues in a snapshot.
pub(crate) struct QueueCopies {
    /// By slot. The copy of a transient queue is empty.
    slots: Vec<Arc<QueueSlot>>,
    clock: Clock,
    _counted: Arc<()>,
}

/// The queues that a restore or load is about to put in place. A load empties the others that rewind,
/// and a restore leaves them.
pub(crate) struct IncomingQueues {
    pub(super) queues: Vec<(usize, Box<dyn AnyQueue>)>,
    /// Removal logs, which may have no slot yet.
    pub(super) logs: Vec<(ComponentId, Box<dyn AnyQueue>)>,
    pub(super) clock: Clock,
    pub(super) is_restore: bool,
}

impl QueueSlot {
    fn capture(&self, now: Clock) -> Result<Arc<Self>, SnapshotError> {
        if let Some(copy) = self.quiet_copy.get().filter(|copy| self.is_quiet_as(copy)) {
            return Ok(copy.clone());
        }
        let copy = Arc::new(self.twin_with(self.branch(now)?));
        if self.any_queue().quiet_end().is_some() {
            _ = self.quiet_copy.set(copy.clone());
        }
        Ok(copy)
    }

    /// Whether the queue is quiet, and going back to `copy` would leave it as it is.
    fn is_quiet_as(&self, copy: &Arc<Self>) -> bool {
        let is_own = || self.quiet_copy.get().is_some_and(|own| Arc::ptr_eq(own, copy));
        let is_same = |end| self.transient || copy.any_queue().quiet_end() == Some(end);
        self.activity == Activity::Idle && is_own()
            || self.any_queue().quiet_end().is_some_and(is_same)
    }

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
        let slots = self.slots.iter().map(|slot| slot.capture(clock)).collect::<Result<_, _>>()?;
        Ok(QueueCopies { slots, clock, _counted: self.snapshots.clone() })
    }

    fn prepare_restore(&self, copies: &QueueCopies) -> Result<IncomingQueues, SnapshotError> {
        let mut queues = Vec::new();
        for (index, slot) in self.slots.iter().enumerate().filter(|(_, slot)| !slot.transient) {
            match copies.slots.get(index) {
                Some(copy) if slot.is_quiet_as(copy) => {}
                Some(copy) => queues.push((index, copy.branch(copies.clock)?)),
                None => queues.push((index, slot.any_queue().emptied())),
            }
        }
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
        if !*is_restore {
            let mut listed = vec![false; self.slots.len()];
            queues.iter().for_each(|(index, _)| listed[*index] = true);
            let unlisted = self
                .slots
                .iter()
                .enumerate()
                .filter(|(index, slot)| !slot.transient && !listed[*index]);
            queues.extend(unlisted.map(|(index, slot)| (index, slot.any_queue().emptied())));
        }

        let from = std::mem::replace(&mut self.clocks[0], *clock);
        let how =
            if *is_restore { Replacement::Restore { from, to: *clock } } else { Replacement::Load };
        for (index, queue) in queues {
            self.activate(*index, Activity::UntilEmpty);
            self.slots[*index].queue.get_mut().replace_log(&mut **queue, how);
        }
        if let Some([began, _]) = &mut self.tick_began {
            *began = clock.runs.min(*began);
        }
        if *is_restore {
            let may_have_audience = |slot: &&mut QueueSlot| {
                slot.activity != Activity::Idle || slot.quiet_copy.get().is_none()
            };
            self.slots
                .iter_mut()
                .filter(may_have_audience)
                .for_each(|slot| slot.queue.get_mut().await_audiences());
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
        let slots = self.slots.iter().map(|slot| Ok(slot.twin_with(slot.branch(self.clocks[0])?)));
        let mut fork = Self {
            slots: slots.collect::<Result<_, SnapshotError>>()?,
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
            Source::Live(live) => super::QueuesView::new(live.slots.iter(), live.clocks[0].steps),
            Source::Captured(copies) => {
                super::QueuesView::new(copies.slots.iter().map(|slot| &**slot), copies.clock.steps)
            }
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
                    slot.queue.get_mut().confirm(past.slots.get(index).map(|slot| slot.any_queue()))
                }
                None => slot.queue.get_mut().confirm_all(),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::Cursors;

    #[derive(Clone)]
    struct Ping;

    impl crate::Event for Ping {
        fn describe(it: shoal_comp::Describe<Self>) -> shoal_comp::Describe<Self> {
            it.cloneable()
        }
    }

    #[test]
    fn a_quiet_queue_is_neither_copied_nor_restored_until_it_is_written() {
        let age =
            |queues: &mut Queues| (0..20).for_each(|_| queues.begin_run(&Cursors::default(), true));
        let replaced = |queues: &Queues, copy: &QueueCopies| {
            queues.prepare_restore(copy).unwrap().queues.len()
        };
        for activity in [Activity::UntilEmpty, Activity::Always] {
            let mut queues = Queues::default();
            let slot = queues.event_slot::<Ping>();
            queues.activate(slot, activity);
            age(&mut queues);
            let [first, second] = [(); 2].map(|()| queues.capture().unwrap());
            assert!(Arc::ptr_eq(&first.slots[slot], &second.slots[slot]));
            assert_eq!(replaced(&queues, &first), 0);

            queues.push(slot, Ping);
            assert_eq!(replaced(&queues, &first), 1);
            age(&mut queues);
            assert_eq!(replaced(&queues, &first), 1);
            assert_eq!(queues.capture().unwrap().slots[slot].any_queue().quiet_end(), Some(1));
        }
    }
}
