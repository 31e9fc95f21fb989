//! Queues in saves. The events themselves are entries of a section, which `history` reads.

use std::any::Any;

use hashbrown::HashMap;
use shoal_comp::Registry;
use shoal_ids::{ComponentId, Entity};
use shoal_persist::__private::{Loader, Sections, save_names};
use shoal_persist::SaveError;

use super::history::IncomingQueues;
use super::queue::{Ages, AnyQueue, MAX_LEN, Queue};
use super::storage::{QueueSlot, Queues};
use crate::change::{CursorTable, Subject};
use crate::history::{MAX_COUNT, names};
use crate::resource::AnyValue;

/// Whether it is of removals, its type's name, its first number, its marks, and any removals.
pub(crate) type SavedQueue = (bool, String, u64, Vec<(u64, u64)>, Vec<Entity>);

/// The queues of a world or of a snapshot.
#[derive(Default)]
pub(crate) struct QueuesView<'a> {
    slots: &'a [QueueSlot],
    runs: u64,
}

impl<'a> QueuesView<'a> {
    pub(super) fn new(slots: &'a [QueueSlot], runs: u64) -> Self {
        Self { slots, runs }
    }

    /// Adds the events to `sections`, and gives the count of runs and the rest of each queue.
    ///
    /// Queues and `cursors` are numbered from zero, since a presentation reader can shift numbers.
    pub(crate) fn save(
        &self,
        cursors: &mut CursorTable,
        sections: &mut Sections,
    ) -> Result<(u64, Vec<SavedQueue>), SaveError> {
        let mut queues = Vec::new();
        for slot in self.slots.iter().filter(|slot| !slot.transient) {
            queues.extend(save_queue(slot, cursors, sections)?);
        }
        queues.sort_unstable();
        Ok((self.runs, queues))
    }
}

fn save_queue(
    slot: &QueueSlot,
    cursors: &mut CursorTable,
    sections: &mut Sections,
) -> Result<Option<SavedQueue>, SaveError> {
    let (descriptor, (items, ages)) = (&*slot.descriptor, slot.queue().parts());
    let is_log = (slot.queue() as &dyn Any).is::<Queue<Entity>>();
    let end = ages.first + items.len() as u64;
    let slowest = cursors.readers(&slot.subject).map(|(_, at)| at).fold(end, u64::min);
    // A new reader of events starts at the oldest, but one of removals at the newest.
    let (zero, first) = match (descriptor.save_name(), is_log) {
        (None, _) => (end, end),
        (_, true) => (slowest, slowest.max(ages.first)),
        (_, false) => (slowest.min(ages.first), ages.first),
    };
    cursors.update(&slot.subject, |at| at.saturating_sub(zero));
    if !is_log && !items.is_empty() {
        sections.add(names::EVENTS, descriptor, items.iter().copied())?;
    }
    let kept = items[(first - ages.first) as usize..].iter();
    let removed = kept.filter_map(|item| item.downcast_ref().copied()).collect();
    let marks = ages.marks.iter().filter(|mark| mark.1 > first).map(|&(run, at)| (run, at - zero));
    Ok((end > zero)
        .then(|| (is_log, descriptor.name().into(), first - zero, marks.collect(), removed)))
}

/// The queues of a save, decoded and checked.
#[derive(Default)]
pub(crate) struct LoadedQueues {
    events: Vec<(usize, Vec<AnyValue>, Ages)>,
    logs: Vec<(ComponentId, Queue<Entity>)>,
    runs: u64,
}

impl LoadedQueues {
    pub(super) fn into_incoming(self, into: &Queues) -> IncomingQueues {
        let events = self.events.into_iter();
        let queues =
            events.map(|(slot, items, ages)| (slot, into.slots[slot].queue().with(items, ages)));
        let logs = self.logs.into_iter().map(|(id, log)| (id, Box::new(log) as Box<dyn AnyQueue>));
        IncomingQueues { queues: queues.collect(), logs: logs.collect(), runs: self.runs }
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
        (runs, saved): (u64, Vec<SavedQueue>),
        mut events: HashMap<usize, Vec<AnyValue>>,
        cursors: &CursorTable,
        registry: &Registry,
        loader: &Loader<'_>,
    ) -> Result<LoadedQueues, SaveError> {
        let mut loaded = LoadedQueues { runs, ..LoadedQueues::default() };
        // Removals are recorded from the load on, though their readers may not have run here yet.
        for (id, component) in registry.iter() {
            if cursors.readers(&Subject::Removals(component.name().into())).next().is_some() {
                loaded.logs.push((id, Queue { items: [].into(), ages: Ages::default() }));
            }
        }
        let mut is_sane = runs < MAX_COUNT;
        for (is_log, name, first, marks, removed) in saved {
            let ages = Ages { first, marks: marks.into() };
            match (is_log, loader.component(&name), self.events_named(&name)) {
                (true, Some(component), _) => {
                    is_sane &= first < MAX_COUNT && removed.len() <= MAX_LEN;
                    loaded.logs.push((component, Queue { items: removed.into(), ages }));
                }
                (false, _, Some(slot)) => {
                    let items = events.remove(&slot).unwrap_or_default();
                    is_sane &= first < MAX_COUNT && items.len() <= MAX_LEN;
                    loaded.events.push((slot, items, ages));
                }
                // No value of that type is left to read, or it has been reported.
                _ => {}
            }
        }
        if is_sane && events.is_empty() {
            return Ok(loaded);
        }
        Err(SaveError::damaged("its queues of events are inconsistent"))
    }
}
