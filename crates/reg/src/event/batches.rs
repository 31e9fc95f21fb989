//! The older entries of a queue, in batches that snapshots share.

use std::collections::VecDeque;
use std::sync::Arc;

use super::retention::Clock;

/// The batches in one group. A snapshot copies a pointer for each group, and the next push copies
/// one group, so this is about the root of the most batches that are usually kept.
const GROUP: usize = 32;
/// How many expired batches are kept for their memory, and the most entries that one has room for.
const SPARES: (usize, usize) = (16, 1 << 17);

/// Entries that were sent between the starts of two runs. A batch never changes once it is sealed.
#[derive(Debug)]
pub(super) struct Batch<T> {
    /// The number of the first entry.
    pub(super) first: u64,
    pub(super) sent: Clock,
    /// Entries of one number are the very same if their timelines are.
    pub(super) timeline: u64,
    pub(super) items: Vec<T>,
}

impl<T> Batch<T> {
    /// The number that follows the last entry's.
    #[inline]
    pub(super) fn end(&self) -> u64 {
        self.first + self.items.len() as u64
    }
}

type Group<T> = Arc<VecDeque<Arc<Batch<T>>>>;

/// Batches, oldest first. None is empty.
#[derive(Debug)]
pub(super) struct Batches<T> {
    groups: VecDeque<Group<T>>,
    /// Empty and unshared, so that a steady stream of entries allocates nothing.
    spare_batches: Vec<Arc<Batch<T>>>,
    spare_group: Option<Group<T>>,
}

impl<T> Batches<T> {
    pub(super) fn new() -> Self {
        Self { groups: VecDeque::new(), spare_batches: Vec::new(), spare_group: None }
    }

    /// The same batches, with no entry copied.
    pub(super) fn share(&self) -> Self {
        Self { groups: self.groups.clone(), ..Self::new() }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.groups.is_empty()
    }

    pub(super) fn oldest(&self) -> Option<&Batch<T>> {
        Some(self.groups.front()?.front()?)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Arc<Batch<T>>> {
        self.groups.iter().flat_map(|group| group.iter())
    }

    /// The newest batch for which `holds`, given that it holds for all before that one.
    #[inline]
    pub(super) fn last_where(&self, holds: impl Fn(&Batch<T>) -> bool) -> Option<&Arc<Batch<T>>> {
        let groups = self.groups.partition_point(|group| holds(&group[0]));
        let group = &self.groups[groups.checked_sub(1)?];
        Some(&group[group.partition_point(|batch| holds(batch)) - 1])
    }

    /// Appends a batch, and gives an empty list that has room from an expired one.
    pub(super) fn push(&mut self, batch: Batch<T>) -> Vec<T> {
        let (shared, room) = match self.spare_batches.pop() {
            Some(mut spare) => {
                let old = Arc::get_mut(&mut spare).expect("a spare batch is not shared");
                let room = std::mem::replace(old, batch).items;
                (spare, room)
            }
            None => (Arc::new(batch), Vec::new()),
        };
        if self.groups.back().is_none_or(|group| group.len() == GROUP) {
            self.groups.push_back(self.spare_group.take().unwrap_or_default());
        }
        Arc::make_mut(self.groups.back_mut().expect("there is a group")).push_back(shared);
        room
    }

    /// Drops the batches that lie wholly before entry `number`.
    pub(super) fn drop_before(&mut self, number: u64) {
        while self.oldest().is_some_and(|batch| batch.end() <= number) {
            let group = Arc::make_mut(&mut self.groups[0]);
            let mut batch = group.pop_front().expect("no group is empty");
            if group.is_empty() {
                self.spare_group = self.groups.pop_front();
            }
            if let Some(Batch { items, .. }) = Arc::get_mut(&mut batch)
                && self.spare_batches.len() < SPARES.0
                && items.capacity() <= SPARES.1
            {
                items.clear();
                self.spare_batches.push(batch);
            }
        }
    }
}
