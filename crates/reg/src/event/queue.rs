//! One numbered queue, and the rule by which its old entries go.

use std::any::Any;
use std::collections::VecDeque;

use shoal_comp::Descriptor;
use shoal_ids::Entity;

/// An entry that every simulation reader has read stays this many runs, for other readers.
const MIN_RUNS: u64 = 8;
/// An unread entry stays this many runs.
const MAX_RUNS: u64 = 1024;
/// A queue holds at most this many entries.
pub(super) const MAX_LEN: usize = 1 << 20;

/// Entries in the order sent, numbered from the start of the world.
#[derive(Clone, Debug)]
pub(super) struct Queue<T> {
    pub(super) items: VecDeque<T>,
    pub(super) ages: Ages,
}

/// What a queue knows besides its entries.
#[derive(Clone, Debug, Default)]
pub(super) struct Ages {
    /// The number of the oldest entry kept.
    pub(super) first: u64,
    /// For each run that followed a send: that run, and the number of the next entry at its start.
    pub(super) marks: VecDeque<(u64, u64)>,
}

impl<T> Queue<T> {
    #[inline]
    pub(super) fn push(&mut self, item: T) {
        if self.items.len() == MAX_LEN {
            self.ages.first += 1;
            self.items.pop_front();
        }
        self.items.push_back(item);
    }

    /// The number that the next entry will get.
    #[inline]
    pub(super) fn end(&self) -> u64 {
        self.ages.first + self.items.len() as u64
    }
}

/// A [`Queue`] of any type.
pub(super) trait AnyQueue: Any + Send + Sync {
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
