//! The slots in which a world keeps its queues of events and removals.

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;
use shoal_comp::{Describe, Descriptor, StorageKind};
use shoal_ent::{EditKind, Store};
use shoal_ids::{ComponentId, Entity};

use super::queue::{Ages, AnyQueue, Queue};
use crate::Event;
use crate::change::{Cursors, Subject};

/// A slot for each queue met so far. Slots are never removed or reordered.
#[derive(Default)]
pub(crate) struct Queues {
    pub(super) slots: Vec<QueueSlot>,
    pub(super) of_events: HashMap<TypeId, usize>,
    /// By component: the slot of its removal log, if anything reads one.
    pub(super) of_removals: Vec<Option<usize>>,
    /// How many runs of simulation schedules have begun.
    pub(super) runs: u64,
}

pub(super) struct QueueSlot {
    /// Of the event, or of the component whose removals these are.
    pub(super) descriptor: Arc<Descriptor>,
    pub(super) transient: bool,
    /// The subject of its readers' cursors.
    pub(super) subject: Subject,
    pub(super) queue: UnsafeCell<Box<dyn AnyQueue>>,
}

// SAFETY: the queue is `Send + Sync`. It is written through `&self` only by a system that has
// declared the write, beside which the executor runs nothing that reads it.
unsafe impl Sync for QueueSlot {}

impl QueueSlot {
    /// A slot of the same kind that holds `queue`.
    pub(super) fn twin_with(&self, queue: Box<dyn AnyQueue>) -> Self {
        let (descriptor, subject) = (self.descriptor.clone(), self.subject.clone());
        Self { descriptor, subject, queue: UnsafeCell::new(queue), ..*self }
    }

    /// # Safety
    /// Nothing writes the queue while the result lives.
    #[inline]
    pub(super) unsafe fn get<T: 'static>(&self) -> &Queue<T> {
        // SAFETY: passed on from the caller.
        let queue: &dyn Any = unsafe { &**self.queue.get() };
        queue.downcast_ref().expect("a slot keeps its type")
    }

    /// # Safety
    /// Nothing else uses the queue while the result lives.
    #[inline]
    #[allow(clippy::mut_from_ref)]
    pub(super) unsafe fn get_unchecked_mut<T: 'static>(&self) -> &mut Queue<T> {
        // SAFETY: passed on from the caller.
        let queue: &mut dyn Any = unsafe { &mut **self.queue.get() };
        queue.downcast_mut().expect("a slot keeps its type")
    }

    #[inline]
    pub(super) fn get_mut<T: 'static>(&mut self) -> &mut Queue<T> {
        // SAFETY: the slot is borrowed exclusively.
        unsafe { self.get_unchecked_mut() }
    }
}

impl Queues {
    /// The slot of `E`'s queue, which is added if it is new.
    pub(crate) fn event_slot<E: Event>(&mut self) -> usize {
        self.of_events.get(&TypeId::of::<E>()).copied().unwrap_or_else(|| {
            let descriptor = E::describe(Describe::new()).finish();
            let slot = self.add::<E>(descriptor, E::TRANSIENT, Subject::Events);
            self.of_events.insert(TypeId::of::<E>(), slot);
            slot
        })
    }

    /// The slot of the log of a component's removals, which is kept from now on.
    pub(super) fn removal_slot(&mut self, store: &mut Store, component: ComponentId) -> usize {
        store.watch(component, EditKind::Removed);
        self.of_removals.resize(self.of_removals.len().max(component.index() + 1), None);
        self.of_removals[component.index()].unwrap_or_else(|| {
            let descriptor = store.registry().descriptor(component).clone();
            let transient = descriptor.storage() == StorageKind::Transient;
            let slot = self.add::<Entity>(descriptor, transient, Subject::Removals);
            *self.of_removals[component.index()].insert(slot)
        })
    }

    fn add<T: Send + Sync + 'static>(
        &mut self,
        descriptor: Descriptor,
        transient: bool,
        subject: fn(String) -> Subject,
    ) -> usize {
        let ages = Ages { first: 0, marks: VecDeque::with_capacity(16) };
        let queue = UnsafeCell::new(Box::new(Queue::<T> { items: VecDeque::new(), ages }) as _);
        let (subject, descriptor) = (subject(descriptor.name().to_owned()), Arc::new(descriptor));
        self.slots.push(QueueSlot { descriptor, transient, subject, queue });
        self.slots.len() - 1
    }

    /// Notes that `entity` lost `component`, if anything reads those removals.
    #[inline]
    pub(super) fn log_removal(&mut self, entity: Entity, component: ComponentId) {
        if let Some(&Some(slot)) = self.of_removals.get(component.index()) {
            self.slots[slot].get_mut().push(entity);
        }
    }

    /// Counts a run of a simulation schedule, and drops the entries that have expired.
    pub(crate) fn begin_run(&mut self, cursors: &Cursors) {
        self.runs += 1;
        for QueueSlot { subject, transient, queue, .. } in &mut self.slots {
            let slowest = || cursors.table(*transient).readers(subject).map(|(_, at)| at).min();
            queue.get_mut().expire(self.runs, &|| slowest().unwrap_or(u64::MAX));
        }
    }

    /// The type of a slot.
    pub(crate) fn descriptor(&self, slot: usize) -> &Descriptor {
        &self.slots[slot].descriptor
    }

    /// The type of each slot: an event, or a component whose removals are logged.
    #[cfg(feature = "persist")]
    pub(crate) fn descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        self.slots.iter().map(|slot| &*slot.descriptor)
    }
}
