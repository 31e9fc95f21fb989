//! Numbered queues of events and removals, and the rule by which old entries go.

use std::any::{Any, TypeId};
use std::cell::UnsafeCell;
use std::collections::VecDeque;
use std::sync::Arc;

use hashbrown::HashMap;
use shoal_comp::Descriptor;
use shoal_ids::{ComponentId, Entity};

use crate::World;
use crate::cursors::Cursors;

/// An entry that every simulation reader has read stays this many runs, for other readers.
const MIN_RUNS: u64 = 8;
/// An unread entry stays this many runs.
const MAX_RUNS: u64 = 1024;
/// A queue holds at most this many entries.
pub(crate) const MAX_LEN: usize = 1 << 20;

/// Entries in the order sent, numbered from the start of the world.
#[derive(Clone, Debug)]
pub(crate) struct Queue<T> {
    pub(crate) items: VecDeque<T>,
    pub(crate) ages: Ages,
}

/// What a queue knows besides its entries.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ages {
    /// The number of the oldest entry kept.
    pub(crate) first: u64,
    /// For each run that followed a send: that run, and the number of the next entry at its start.
    pub(crate) marks: VecDeque<(u64, u64)>,
}

impl<T> Queue<T> {
    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        if self.items.len() == MAX_LEN {
            self.ages.first += 1;
            self.items.pop_front();
        }
        self.items.push_back(item);
    }

    /// The number that the next entry will get.
    #[inline]
    pub(crate) fn end(&self) -> u64 {
        self.ages.first + self.items.len() as u64
    }
}

/// A [`Queue`] of any type.
pub(crate) trait AnyQueue: Any + Send + Sync {
    /// Drops what has expired by the start of `run`. `read` gives the slowest reader's place.
    fn expire(&mut self, run: u64, read: &dyn Fn() -> u64);

    /// A copy, unless there are events that `descriptor` cannot clone.
    fn copy(&self, descriptor: &Descriptor) -> Option<Box<dyn AnyQueue>>;

    /// Another queue of this type, to which all of `items` belong.
    fn with(&self, items: Vec<Box<dyn Any + Send + Sync>>, ages: Ages) -> Box<dyn AnyQueue>;

    fn ages_mut(&mut self) -> &mut Ages;

    #[cfg(feature = "persist")]
    fn parts(&self) -> (Vec<&dyn Any>, &Ages);
}

impl<T: Send + Sync + 'static> AnyQueue for Queue<T> {
    fn copy(&self, descriptor: &Descriptor) -> Option<Box<dyn AnyQueue>> {
        if let Some(removals) = (self as &dyn Any).downcast_ref::<Queue<Entity>>() {
            return Some(Box::new(removals.clone()));
        }
        let items = self.items.iter().map(|item| descriptor.clone_value(item));
        Some(Box::new(Self { items: items.collect::<Option<_>>()?, ages: self.ages.clone() }))
    }

    fn with(&self, items: Vec<Box<dyn Any + Send + Sync>>, ages: Ages) -> Box<dyn AnyQueue> {
        let items = items.into_iter().map(|item| *item.downcast().expect("a slot keeps its type"));
        Box::new(Self { items: items.collect(), ages })
    }

    fn ages_mut(&mut self) -> &mut Ages {
        &mut self.ages
    }

    #[cfg(feature = "persist")]
    fn parts(&self) -> (Vec<&dyn Any>, &Ages) {
        (self.items.iter().map(|item| item as &dyn Any).collect(), &self.ages)
    }

    fn expire(&mut self, run: u64, read: &dyn Fn() -> u64) {
        let end = self.end();
        let Ages { first, marks } = &mut self.ages;
        if marks.back().map_or(*first, |mark| mark.1) < end {
            marks.push_back((run, end));
        }
        let older_than = |runs| {
            let count = marks.partition_point(|mark| run.saturating_sub(mark.0) >= runs);
            count.checked_sub(1).map(|last| marks[last].1)
        };
        let Some(old) = older_than(MIN_RUNS) else { return };
        let keep_from = old.min(read()).max(older_than(MAX_RUNS).unwrap_or(0)).clamp(*first, end);
        marks.drain(..marks.partition_point(|mark| mark.1 <= keep_from));
        let expired = keep_from - std::mem::replace(first, keep_from);
        self.items.drain(..expired as usize);
    }
}

/// A slot for each queue met so far. Slots are never removed or reordered.
#[derive(Default)]
pub(crate) struct Queues {
    pub(crate) slots: Vec<QueueSlot>,
    pub(crate) by_subject: HashMap<Subject, usize>,
    /// How many runs of simulation schedules have begun.
    pub(crate) runs: u64,
}

/// What a queue holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Event(TypeId),
    Removed(ComponentId),
}

pub(crate) struct QueueSlot {
    /// Of the event, or of the component whose removals these are.
    pub(crate) descriptor: Arc<Descriptor>,
    pub(crate) transient: bool,
    /// How its readers' cursor keys start: `event:NAME|` or `removed:NAME|`.
    pub(crate) prefix: String,
    pub(crate) queue: UnsafeCell<Box<dyn AnyQueue>>,
}

// SAFETY: the queue is `Send + Sync`. It is written through `&self` only by a system that has
// declared the write, beside which the executor runs nothing that reads it.
unsafe impl Sync for QueueSlot {}

impl QueueSlot {
    /// The subject of its readers' cursors.
    pub(crate) fn subject(&self) -> &str {
        &self.prefix[..self.prefix.len() - 1]
    }

    /// # Safety
    /// Nothing writes the queue while the result lives.
    #[inline]
    pub(crate) unsafe fn get<T: 'static>(&self) -> &Queue<T> {
        // SAFETY: passed on from the caller.
        let queue: &dyn Any = unsafe { &**self.queue.get() };
        queue.downcast_ref().expect("a slot keeps its type")
    }

    /// # Safety
    /// Nothing else uses the queue while the result lives.
    #[inline]
    #[allow(clippy::mut_from_ref)]
    pub(crate) unsafe fn get_unchecked_mut<T: 'static>(&self) -> &mut Queue<T> {
        // SAFETY: passed on from the caller.
        let queue: &mut dyn Any = unsafe { &mut **self.queue.get() };
        queue.downcast_mut().expect("a slot keeps its type")
    }

    #[inline]
    pub(crate) fn get_mut<T: 'static>(&mut self) -> &mut Queue<T> {
        // SAFETY: the slot is borrowed exclusively.
        unsafe { self.get_unchecked_mut() }
    }
}

impl World {
    /// Each queue with its slot.
    pub(crate) fn all_queues(&self) -> impl Iterator<Item = (&QueueSlot, &dyn AnyQueue)> {
        // SAFETY: whoever holds `&World` runs beside no writer.
        self.queues.slots.iter().map(|slot| (slot, unsafe { &**slot.queue.get() }))
    }
}

impl Queues {
    /// The slot of the queue of `T`s about `subject`. `describe` also says if it is transient.
    pub(crate) fn register<T: Send + Sync + 'static>(
        &mut self,
        subject: Subject,
        describe: impl FnOnce() -> (Descriptor, bool),
    ) -> usize {
        *self.by_subject.entry(subject).or_insert_with(|| {
            let (descriptor, transient) = describe();
            let role = if matches!(subject, Subject::Event(_)) { "event" } else { "removed" };
            let prefix = format!("{role}:{}|", descriptor.name());
            let ages = Ages { first: 0, marks: VecDeque::with_capacity(2 * MIN_RUNS as usize) };
            let queue = UnsafeCell::new(Box::new(Queue::<T> { items: VecDeque::new(), ages }) as _);
            let descriptor = Arc::new(descriptor);
            self.slots.push(QueueSlot { descriptor, transient, prefix, queue });
            self.slots.len() - 1
        })
    }

    pub(crate) fn begin_run(&mut self, cursors: &Cursors) {
        self.runs += 1;
        for QueueSlot { prefix, queue, .. } in &mut self.slots {
            let slowest = || cursors.starting_with(prefix).map(|(_, at)| at).min();
            queue.get_mut().expire(self.runs, &|| slowest().unwrap_or(u64::MAX));
        }
    }
}
