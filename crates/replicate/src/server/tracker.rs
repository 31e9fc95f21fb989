//! What one client has been told of each entity in its view, under numbers of its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;

use super::mirror::Slot;
use super::records::Baseline;

/// In place of a slot: the client has yet to acknowledge a despawn, or the id is not in use.
pub(super) const LEAVING: Slot = Slot::MAX;
const FREE: Slot = Slot::MAX - 1;

#[derive(Clone, Copy)]
pub(super) struct Tracked {
    pub(super) slot: Slot,
    pub(super) baseline: Baseline,
    /// The step of its last record, or 0.
    pub(super) sent: u32,
    /// The step in which it came, left or changed owner. Earlier records no longer count.
    pub(super) since: u32,
    /// Whether a record of it is in the reliable stream. No other goes until that has arrived.
    pub(super) is_streaming: bool,
}

#[derive(Default)]
pub(super) struct Tracker {
    /// By id.
    pub(super) entities: Vec<Tracked>,
    /// The ids that are due a record.
    pub(super) dirty: FixedBitSet,
    /// `false` only if no bit of `dirty` is set, so that an idle step need not look.
    pub(super) may_be_dirty: bool,
    /// How many entities have had no record yet.
    pub(super) unsent: usize,
    /// The lowest goes first, which keeps ids dense.
    free: BinaryHeap<Reverse<u32>>,
}

impl Tracker {
    #[inline(always)]
    pub(super) fn mark(&mut self, id: u32) {
        self.dirty.insert(id as usize);
        self.may_be_dirty = true;
    }

    pub(super) fn add(&mut self, slot: Slot, is_owner: bool, now: u32) -> u32 {
        let baseline = Baseline { is_owner, ..Baseline::default() };
        let tracked = Tracked { slot, baseline, sent: 0, since: now, is_streaming: false };
        let id = self.free.pop().map_or(self.entities.len(), |Reverse(id)| id as usize);
        if id == self.entities.len() {
            self.entities.push(tracked);
            self.dirty.grow(self.entities.capacity());
        }
        self.entities[id] = tracked;
        self.unsent += 1;
        self.mark(id as u32);
        id as u32
    }

    /// Forgets what the client has acknowledged, so that its next record is whole.
    pub(super) fn restart(&mut self, id: u32, is_owner: bool, now: u32) {
        let tracked = &mut self.entities[id as usize];
        tracked.baseline = Baseline { is_owner, ..Baseline::default() };
        (tracked.since, tracked.is_streaming) = (now, false);
        self.mark(id);
    }

    pub(super) fn remove(&mut self, id: u32, now: u32) {
        if self.entities[id as usize].sent == 0 {
            self.unsent -= 1;
            return self.release(id);
        }
        self.restart(id, false, now);
        self.entities[id as usize].slot = LEAVING;
    }

    fn release(&mut self, id: u32) {
        let tracked = &mut self.entities[id as usize];
        (tracked.slot, tracked.since) = (FREE, u32::MAX);
        self.dirty.remove(id as usize);
        self.free.push(Reverse(id));
    }

    /// The slots that the client sees.
    pub(super) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.entities.iter().map(|tracked| tracked.slot).filter(|&slot| slot < FREE)
    }

    #[inline(always)]
    pub(super) fn note_sent(&mut self, id: u32, now: u32) {
        let sent = std::mem::replace(&mut self.entities[id as usize].sent, now);
        self.unsent -= usize::from(sent == 0);
        self.dirty.remove(id as usize);
    }

    /// The client has applied the record of `step`.
    #[inline(always)]
    pub(super) fn note_arrived(&mut self, id: u32, step: u32) {
        let Tracked { slot, baseline, since, .. } = &mut self.entities[id as usize];
        if step < *since {
            return;
        }
        if *slot == LEAVING {
            return self.release(id);
        }
        baseline.before = baseline.before.max(step.min(baseline.last));
        baseline.last = baseline.last.max(step);
    }

    /// The record of `step` is overdue, which matters only if no later one went.
    pub(super) fn note_lost(&mut self, id: u32, step: u32) {
        let tracked = &self.entities[id as usize];
        if tracked.sent == step && step >= tracked.since {
            self.mark(id);
        }
    }
}
