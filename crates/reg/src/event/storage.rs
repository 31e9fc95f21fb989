//! The slots in which a world keeps its queues of events and removals.

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
use shoal_comp::{Describe, Descriptor, StorageKind};
use shoal_ent::{EditKind, Store};
use shoal_ids::{ComponentId, Entity};

use super::log::Log;
use super::queue::{AnyQueue, Queue};
use super::retention::{Clock, RunStart};
use crate::Event;
use crate::change::{Cursors, Subject};

/// A slot for each queue met so far. Slots are never removed or reordered.
#[derive(Default)]
pub(crate) struct Queues {
    pub(super) slots: Vec<QueueSlot>,
    /// The slots that are not [`Activity::Idle`]. The start of a run looks at no others.
    pub(super) active: Vec<usize>,
    pub(super) of_events: HashMap<TypeId, usize>,
    /// By component: the slots of its removal logs.
    pub(super) of_removals: Vec<RemovalLogs>,
    /// The clock of the queues that rewind, and then that of the transient ones, which never does.
    pub(super) clocks: [Clock; 2],
    /// Each clock's count of runs when the app's present tick began.
    pub(super) tick_began: Option<[u64; 2]>,
    /// Whether steps count as confirmed only once the world is told so.
    pub(super) awaits_confirmation: bool,
    /// Every snapshot holds a clone, so its count says whether the queues could go back.
    pub(super) snapshots: Arc<()>,
}

/// The logs of one component's removals. Each is kept once something reads it.
#[derive(Clone, Copy, Default)]
pub(super) struct RemovalLogs {
    /// For simulation systems. It rewinds, unless the component is transient.
    pub(super) simulated: Option<usize>,
    /// For presentation systems. It never rewinds, and also lists what restores took away.
    pub(super) presented: Option<usize>,
}

pub(super) struct QueueSlot {
    /// Of the event, or of the component whose removals these are.
    pub(super) descriptor: Arc<Descriptor>,
    pub(super) transient: bool,
    /// The subject of its readers' cursors.
    pub(super) subject: Subject,
    pub(super) queue: UnsafeCell<Box<dyn AnyQueue>>,
    pub(super) activity: Activity,
    /// A copy from when the queue was [quiet](AnyQueue::quiet_end), for snapshots to share. It is
    /// dropped when the slot becomes idle or stops being so, so an idle slot's is always current.
    pub(super) quiet_copy: OnceLock<Arc<QueueSlot>>,
}

/// Whether a queue may have entries that must age.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Activity {
    Idle,
    UntilEmpty,
    /// A system can write to the queue, which it does through `&World` and so cannot announce.
    Always,
}

// SAFETY: the queue is `Send + Sync`. It is written through `&self` only by a system that has
// declared the write, beside which the executor runs nothing that reads it.
unsafe impl Sync for QueueSlot {}

impl QueueSlot {
    fn new<T: Send + Sync + 'static>(
        descriptor: Descriptor,
        transient: bool,
        subject: fn(String) -> Subject,
    ) -> Self {
        let queue = UnsafeCell::new(Box::new(Queue::<T>::new(Log::starting_at(0))) as _);
        let (subject, descriptor) = (subject(descriptor.name().to_owned()), Arc::new(descriptor));
        Self {
            descriptor,
            transient,
            subject,
            queue,
            activity: Activity::Idle,
            quiet_copy: OnceLock::new(),
        }
    }

    /// A slot of the same kind that holds `queue`.
    pub(super) fn twin_with(&self, queue: Box<dyn AnyQueue>) -> Self {
        let (descriptor, subject) = (self.descriptor.clone(), self.subject.clone());
        Self {
            descriptor,
            subject,
            queue: UnsafeCell::new(queue),
            activity: Activity::Idle,
            quiet_copy: OnceLock::new(),
            ..*self
        }
    }

    pub(super) fn any_queue(&self) -> &dyn AnyQueue {
        // SAFETY: parameters never call this. Its callers hold a snapshot, which is never written,
        // or `&World`, beside which no writer runs.
        unsafe { &**self.queue.get() }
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
            let slot = self.add(QueueSlot::new::<E>(descriptor, E::TRANSIENT, Subject::Events));
            self.of_events.insert(TypeId::of::<E>(), slot);
            slot
        })
    }

    /// The slot of the simulation's log of a component's removals, which is kept from now on.
    pub(super) fn removal_slot(&mut self, store: &mut Store, component: ComponentId) -> usize {
        self.watch_removals(store, component).simulated.unwrap_or_else(|| {
            let descriptor = store.registry().descriptor(component).clone();
            let transient = descriptor.storage() == StorageKind::Transient;
            let slot = self.add(QueueSlot::new::<Entity>(descriptor, transient, Subject::Removals));
            *self.of_removals[component.index()].simulated.insert(slot)
        })
    }

    /// The slot of presentation's log of a component's removals, which is kept from now on.
    pub(super) fn presented_removal_slot(
        &mut self,
        store: &mut Store,
        component: ComponentId,
    ) -> usize {
        let RemovalLogs { simulated, presented } = self.watch_removals(store, component);
        store.watch_restores(component);
        presented.unwrap_or_else(|| {
            let descriptor = store.registry().descriptor(component).clone();
            let mut slot = QueueSlot::new::<Entity>(descriptor, true, Subject::Removals);
            if let Some(known) = simulated.map(|known| &self.slots[known].get_mut::<Entity>().log) {
                let buffered = known.entries_from(known.windows.frames);
                buffered.for_each(|&entity| slot.get_mut().log.push(entity));
            }
            let slot = self.add(slot);
            *self.of_removals[component.index()].presented.insert(slot)
        })
    }

    fn watch_removals(&mut self, store: &mut Store, component: ComponentId) -> RemovalLogs {
        store.watch(component, EditKind::Removed);
        let known = self.of_removals.len().max(component.index() + 1);
        self.of_removals.resize(known, RemovalLogs::default());
        self.of_removals[component.index()]
    }

    pub(super) fn add(&mut self, mut slot: QueueSlot) -> usize {
        if self.awaits_confirmation && !slot.transient {
            slot.queue.get_mut().confirm(None);
        }
        self.slots.push(slot);
        self.activate(self.slots.len() - 1, Activity::UntilEmpty);
        self.slots.len() - 1
    }

    #[inline]
    pub(super) fn activate(&mut self, slot: usize, at_least: Activity) {
        let QueueSlot { activity, quiet_copy, .. } = &mut self.slots[slot];
        if *activity == Activity::Idle {
            quiet_copy.take();
            self.active.push(slot);
        }
        *activity = at_least.max(*activity);
    }

    /// For when any queue may have been given entries.
    pub(super) fn activate_all(&mut self) {
        (0..self.slots.len()).for_each(|slot| self.activate(slot, Activity::UntilEmpty));
    }

    #[inline]
    pub(super) fn push<T: 'static>(&mut self, slot: usize, entry: T) {
        self.activate(slot, Activity::UntilEmpty);
        self.slots[slot].get_mut().log.push(entry);
    }

    /// Notes that `entity` lost `component`, if anything reads those removals.
    #[inline]
    pub(super) fn log_removal(&mut self, entity: Entity, component: ComponentId) {
        if let Some(&RemovalLogs { simulated, presented }) = self.of_removals.get(component.index())
        {
            for slot in simulated.into_iter().chain(presented) {
                self.push(slot, entity);
            }
        }
    }

    /// The clock by which a slot's entries age.
    #[inline]
    pub(super) fn clock_of(&self, slot: &QueueSlot) -> Clock {
        self.clocks[usize::from(slot.transient)]
    }

    /// Counts a step, or else a frame, and drops the entries that have expired.
    pub(crate) fn begin_run(&mut self, cursors: &Cursors, is_step: bool) {
        let before = self.clocks;
        for clock in &mut self.clocks {
            *clock = Clock { steps: clock.steps + u64::from(is_step), runs: clock.runs + 1 };
        }
        let has_snapshots = Arc::strong_count(&self.snapshots) > 1;
        self.active.retain(|&slot| {
            let QueueSlot { subject, transient, queue, activity, quiet_copy, .. } =
                &mut self.slots[slot];
            let clock = usize::from(*transient);
            let has_entries = queue.get_mut().begin_run(&RunStart {
                before: before[clock],
                now: self.clocks[clock],
                tick_began: self.tick_began.map(|began| began[clock]),
                may_rewind: has_snapshots && !*transient,
                slowest: &|frames_too| cursors.table(*transient).slowest(subject, frames_too),
            });
            if !has_entries && *activity == Activity::UntilEmpty {
                *activity = Activity::Idle;
            }
            if has_entries || *activity == Activity::Idle {
                quiet_copy.take();
            }
            *activity != Activity::Idle
        });
    }

    pub(super) fn discard_events(&mut self, cursors: &mut Cursors) {
        for slot in self.slots.iter_mut().filter(|slot| matches!(slot.subject, Subject::Events(_)))
        {
            let end = slot.queue.get_mut().discard(self.clocks[usize::from(slot.transient)]);
            cursors.table_mut(slot.transient).update(&slot.subject, |_| end);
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
