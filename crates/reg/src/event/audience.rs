//! What one presentation reader has been given, so that a replay does not give it that again.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;

use shoal_comp::Descriptor;

use super::batches::Batch;
use super::log::Log;
use super::retention::{MAX_AGE, MAX_BACKLOG};

/// A replayed event is compared with at most this many of its step's, starting where the last match
/// was. A replay that changes every one of a flood of events so stays linear.
const MAX_COMPARISONS: usize = 4096;

/// The place of a reader that does not rewind. The reader and its queue share it.
#[derive(Debug)]
pub(super) struct Audience<T> {
    /// The number of the next entry to read.
    pub(super) next: u64,
    /// Whether entries wait for this reader even outside the frames' window: always if it reads
    /// confirmed events, and else from a restore until its next run.
    pub(super) is_awaited: bool,
    /// By step: the events that the reader was given, and that a restore has taken away since.
    undone: BTreeMap<u64, Vec<Undone<T>>>,
    /// The step that the last restore went back to.
    restored_to: u64,
    /// During a run: the entries to withhold, in order, each with its step and its match there.
    withheld: Vec<(u64, u64, usize)>,
}

#[derive(Debug)]
struct Undone<T> {
    batch: Arc<Batch<T>>,
    index: usize,
    /// The event's saved form, once that has been needed.
    saved: Option<Option<SavedForm>>,
    is_matched: bool,
}

impl<T: Send + Sync + 'static> Audience<T> {
    pub(super) fn new(next: u64, is_awaited: bool) -> Self {
        Self { next, is_awaited, undone: BTreeMap::new(), restored_to: 0, withheld: Vec::new() }
    }

    /// Hears that the entries of `old`, which is sealed, are undone from `fork` on, by a restore to
    /// `step`.
    pub(super) fn rewind(&mut self, old: &Log<T>, fork: u64, step: u64) {
        for batch in old.sealed.iter().filter(|batch| batch.end() > fork && batch.first < self.next)
        {
            let given = fork.max(batch.first)..self.next.min(batch.end());
            let undone = given.map(|number| Undone {
                batch: batch.clone(),
                index: (number - batch.first) as usize,
                saved: None,
                is_matched: false,
            });
            self.undone.entry(batch.sent.steps).or_default().extend(undone);
        }
        (self.next, self.restored_to) = (self.next.min(fork), step);
    }

    /// Starts a run in `step` that can read from entry `oldest` on, and lists in `withheld` the unread
    /// entries that were given already.
    pub(super) fn begin_reading(
        &mut self,
        log: &Log<T>,
        oldest: u64,
        step: u64,
        of: &Descriptor,
        withheld: &mut Vec<u64>,
    ) {
        self.withheld.clear();
        self.undone.values_mut().flatten().for_each(|undone| undone.is_matched = false);
        let (mut number, mut search_from) = (self.next.max(oldest), 0);
        while number < log.end() && !self.undone.is_empty() {
            let step = log.batch_of(number).map_or(step, |batch| batch.sent.steps);
            let events = log.rest_of_batch(number);
            if let Some(undone) = self.undone.get_mut(&step) {
                for (event, number) in events.iter().zip(number..) {
                    let found = match Likeness::of(event, of) {
                        // The step was played again, and its events cannot be told apart.
                        Likeness::Unknown if step > self.restored_to => Some(0),
                        likeness => find_match(undone, search_from, &likeness, of),
                    };
                    if let Some(found) = found {
                        (undone[found].is_matched, search_from) = (true, found + 1);
                        self.withheld.push((number, step, found));
                    }
                }
            }
            number += events.len() as u64;
        }
        withheld.clear();
        withheld.extend(self.withheld.iter().map(|&(number, ..)| number));
    }

    /// Ends a run that read up to `next`, in `step`.
    pub(super) fn end_reading(&mut self, next: u64, step: u64) {
        self.next =
            self.withheld.iter().fold(next, |next, &(number, ..)| next + u64::from(number == next));
        let next = self.next;
        // An entry that was passed now stands for its match, and a restore lists it afresh.
        for (_, step, found) in self.withheld.drain(..).filter(|&(number, ..)| number >= next) {
            self.undone.entry(step).and_modify(|undone| undone[found].is_matched = false);
        }
        let mut kept = 0;
        self.undone.retain(|&sent, undone| {
            undone.retain(|undone| !undone.is_matched);
            kept += undone.len() as u64;
            !undone.is_empty() && sent.saturating_add(MAX_AGE) >= step
        });
        while kept > MAX_BACKLOG
            && let Some((_, oldest)) = self.undone.pop_first()
        {
            kept -= oldest.len() as u64;
        }
    }
}

/// How an event is compared with those that were undone.
enum Likeness<'a, T> {
    ByValue(&'a T, fn(&dyn Any, &dyn Any) -> bool),
    BySavedForm(SavedForm),
    /// The type has neither `PartialEq` nor a saved form, so any two count as equal.
    Unknown,
}

impl<'a, T: 'static> Likeness<'a, T> {
    fn of(event: &'a T, descriptor: &Descriptor) -> Self {
        match descriptor.equality() {
            Some(equal) => Self::ByValue(event, equal),
            None => saved_form(event, descriptor).map_or(Self::Unknown, Self::BySavedForm),
        }
    }
}

fn find_match<T: 'static>(
    undone: &mut [Undone<T>],
    from: usize,
    likeness: &Likeness<'_, T>,
    descriptor: &Descriptor,
) -> Option<usize> {
    let from = from.min(undone.len());
    (from..undone.len()).chain(0..from).take(MAX_COMPARISONS).find(|&at| {
        let Undone { batch, index, saved, is_matched } = &mut undone[at];
        let event = &batch.items[*index];
        !*is_matched
            && match likeness {
                Likeness::ByValue(other, equal) => equal(event, *other),
                Likeness::BySavedForm(other) => {
                    saved.get_or_insert_with(|| saved_form(event, descriptor)).as_ref()
                        == Some(other)
                }
                Likeness::Unknown => true,
            }
    })
}

#[cfg(feature = "persist")]
type SavedForm = shoal_persist::__private::Entry;
#[cfg(not(feature = "persist"))]
type SavedForm = ();

#[cfg(feature = "persist")]
fn saved_form<T: 'static>(event: &T, descriptor: &Descriptor) -> Option<SavedForm> {
    let mut sections = shoal_persist::__private::Sections::for_comparison();
    sections.add(crate::history::names::EVENTS, descriptor, [event as &dyn Any]).ok()?;
    sections.iter().next().map(|(_, entry)| entry.clone())
}

#[cfg(not(feature = "persist"))]
fn saved_form<T>(_: &T, _: &Descriptor) -> Option<SavedForm> {
    None
}
