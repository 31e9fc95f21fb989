//! Queues in saves. The events themselves are entries of a section, which `history` reads.

use std::any::Any;

use hashbrown::HashMap;
use shoal_comp::Registry;
use shoal_ids::{ComponentId, Entity};
use shoal_persist::__private::{Loader, Sections, save_names};
use shoal_persist::SaveError;

use super::history::IncomingQueues;
use super::log::Log;
use super::queue::{AnyQueue, Queue};
use super::retention::{Clock, Windows};
use super::storage::{QueueSlot, Queues};
use crate::change::{CursorTable, Subject};
use crate::history::{MAX_COUNT, names};
use crate::resource::AnyValue;

/// Whether it is of removals, its type's name, its first number, its marks, and any removals.
pub(crate) type SavedQueue = (bool, String, u64, Vec<Mark>, Vec<Entity>);

/// A step, and the end of the entries that were sent before it began. A mark for step 0 gives the
/// start of the steps' window instead, where older entries are kept for a reader in `Update`.
type Mark = (u64, u64);

/// A log of any type, as saves see it.
pub(super) trait SavedLog {
    /// The windows, and the number that the next entry will get.
    fn bounds(&self) -> (Windows, u64);

    /// The entries from number `first` on, and their marks for the steps that have begun by `steps`.
    fn contents_from(&self, first: u64, steps: u64) -> (Vec<&dyn Any>, Vec<Mark>);

    /// A queue of this type that holds `items`, which are of the type, from number `first` on.
    fn loaded(
        &self,
        first: u64,
        marks: &[Mark],
        items: Vec<AnyValue>,
        steps: u64,
    ) -> Box<dyn AnyQueue>;
}

impl<T: Send + Sync + 'static> SavedLog for Log<T> {
    fn bounds(&self) -> (Windows, u64) {
        (self.windows, self.end())
    }

    fn contents_from(&self, first: u64, steps: u64) -> (Vec<&dyn Any>, Vec<Mark>) {
        let mut marks =
            Vec::from_iter((self.windows.steps > first).then_some((0, self.windows.steps)));
        let in_window =
            self.sealed.iter().filter(|batch| batch.end() > first.max(self.windows.steps));
        for batch in in_window.filter(|batch| batch.sent.steps < steps) {
            // Frames split a step's entries into several batches, which must not show.
            marks.pop_if(|(step, _)| *step == batch.sent.steps + 1);
            marks.push((batch.sent.steps + 1, batch.end()));
        }
        (self.entries_from(first).map(|item| item as &dyn Any).collect(), marks)
    }

    fn loaded(
        &self,
        first: u64,
        marks: &[Mark],
        items: Vec<AnyValue>,
        steps: u64,
    ) -> Box<dyn AnyQueue> {
        let items =
            items.into_iter().map(|item| *item.downcast::<T>().expect("a slot keeps its type"));
        loaded_queue(first, marks, items, steps)
    }
}

/// A file's marks may be in any order and beyond the entries. They are read as the nearest that are not.
fn loaded_queue<T: Send + Sync + 'static>(
    first: u64,
    marks: &[Mark],
    mut items: impl Iterator<Item = T>,
    steps: u64,
) -> Box<dyn AnyQueue> {
    let (mut log, mut sent) = (Log::starting_at(first), 0);
    for &(step, end) in marks {
        let count = usize::try_from(end.saturating_sub(log.end())).unwrap_or(usize::MAX);
        items.by_ref().take(count).for_each(|item| log.push(item));
        sent = step.saturating_sub(1).clamp(sent, steps);
        log.seal(Clock { steps: sent, runs: sent });
        if step == 0 {
            log.windows.steps = log.end();
        }
    }
    items.for_each(|item| log.push(item));
    Box::new(Queue::new(log))
}

/// The queues of a world or of a snapshot.
#[derive(Default)]
pub(crate) struct QueuesView<'a> {
    slots: Vec<&'a QueueSlot>,
    steps: u64,
}

impl<'a> QueuesView<'a> {
    pub(super) fn new(slots: impl Iterator<Item = &'a QueueSlot>, steps: u64) -> Self {
        Self { slots: slots.collect(), steps }
    }

    /// Adds the events to `sections`, and gives the count of steps and the rest of each queue.
    ///
    /// Queues and `cursors` are numbered from zero, since a presentation reader can shift numbers.
    pub(crate) fn save(
        &self,
        cursors: &mut CursorTable,
        sections: &mut Sections,
    ) -> Result<(u64, Vec<SavedQueue>), SaveError> {
        let mut queues = Vec::new();
        for slot in self.slots.iter().filter(|slot| !slot.transient) {
            queues.extend(save_queue(slot, self.steps, cursors, sections)?);
        }
        queues.sort_unstable();
        Ok((self.steps, queues))
    }
}

fn save_queue(
    slot: &QueueSlot,
    steps: u64,
    cursors: &mut CursorTable,
    sections: &mut Sections,
) -> Result<Option<SavedQueue>, SaveError> {
    let (descriptor, log) = (&*slot.descriptor, slot.any_queue().saved());
    let (is_log, (windows, end)) = (matches!(slot.subject, Subject::Removals(_)), log.bounds());
    let slowest = cursors.slowest(&slot.subject, true).min(end);
    // Entries before the steps' window are saved only for a reader in `Update` that still needs them.
    let oldest = windows.steps.min(slowest.max(windows.frames));
    // A new reader of events starts at the oldest, but one of removals at the newest.
    let (zero, first) = match (descriptor.save_name(), is_log) {
        (None, _) => (end, end),
        (_, true) => (slowest, slowest.max(oldest)),
        (_, false) => (slowest.min(oldest), oldest),
    };
    cursors.update(&slot.subject, |at| at.saturating_sub(zero));
    if !is_log && oldest < end {
        sections.add(names::EVENTS, descriptor, log.contents_from(oldest, steps).0)?;
    }
    let (kept, marks) = log.contents_from(first, steps);
    let removed = kept.iter().filter_map(|item| item.downcast_ref().copied()).collect();
    let marks = marks.into_iter().map(|(step, at)| (step, at - zero)).collect();
    Ok((end > zero).then(|| (is_log, descriptor.name().into(), first - zero, marks, removed)))
}

/// The queues of a save, decoded and checked.
#[derive(Default)]
pub(crate) struct LoadedQueues {
    events: Vec<(usize, Box<dyn AnyQueue>)>,
    logs: Vec<(ComponentId, Box<dyn AnyQueue>)>,
    steps: u64,
}

impl LoadedQueues {
    pub(super) fn into_incoming(self) -> IncomingQueues {
        let clock = Clock { steps: self.steps, runs: self.steps };
        IncomingQueues { queues: self.events, logs: self.logs, clock, is_restore: false }
    }
}

impl Queues {
    /// The slot of the event that has, or once had, this save name.
    pub(crate) fn events_named(&self, name: &str) -> Option<usize> {
        self.slots.iter().position(|slot| {
            matches!(slot.subject, Subject::Events(_))
                && save_names(&slot.descriptor).any(|known| known == name)
        })
    }

    /// Checks a save's queues, and joins each to its `events`, which go by slot.
    pub(crate) fn check_saved(
        &self,
        (steps, saved): (u64, Vec<SavedQueue>),
        mut events: HashMap<usize, Vec<AnyValue>>,
        cursors: &CursorTable,
        registry: &Registry,
        loader: &Loader<'_>,
    ) -> Result<LoadedQueues, SaveError> {
        let mut loaded = LoadedQueues { steps, ..LoadedQueues::default() };
        // Removals are recorded from the load on, though their readers may not have run here yet.
        for (id, component) in registry.iter() {
            if cursors.readers(&Subject::Removals(component.name().into())).next().is_some() {
                loaded.logs.push((id, Box::new(Queue::<Entity>::new(Log::starting_at(0)))));
            }
        }
        let inconsistent = || SaveError::damaged("its queues of events are inconsistent");
        if steps >= MAX_COUNT || saved.iter().any(|&(_, _, first, ..)| first >= MAX_COUNT) {
            return Err(inconsistent());
        }
        for (is_log, name, first, marks, removed) in saved {
            match (is_log, loader.component(&name), self.events_named(&name)) {
                (true, Some(component), _) => {
                    loaded
                        .logs
                        .push((component, loaded_queue(first, &marks, removed.into_iter(), steps)));
                }
                (false, _, Some(slot)) => {
                    let (log, items) = (self.slots[slot].any_queue().saved(), events.remove(&slot));
                    loaded
                        .events
                        .push((slot, log.loaded(first, &marks, items.unwrap_or_default(), steps)));
                }
                // No value of that type is left to read, or it has been reported.
                _ => {}
            }
        }
        if events.is_empty() { Ok(loaded) } else { Err(inconsistent()) }
    }
}
