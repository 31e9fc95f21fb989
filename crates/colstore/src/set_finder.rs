//! Finding the sets that an entity is in without asking each, so that unrelated sets cost nothing.

use alloc::vec::Vec;

use shoal_ids::Entity;
use smallvec::SmallVec;

use crate::slot_map::SlotMap;

/// Up to this many sets are simply all asked, which needs no masks.
const FEW: usize = 4;

/// For each entity slot, a mask of the sets that it may be in. Sets are known by their *rank*, which
/// is their index in the owner's sorted list, and every 32nd one to be added shares a bit.
#[derive(Clone, Debug)]
pub struct SetFinder {
    masks: SlotMap<u32>,
    /// By rank.
    bits: Vec<u8>,
    /// For each bit, the ranks of its sets.
    ranks: Vec<Vec<usize>>,
}

impl Default for SetFinder {
    fn default() -> Self {
        Self { masks: SlotMap::new(0), bits: Vec::new(), ranks: Vec::new() }
    }
}

impl SetFinder {
    /// Adds an empty set at `rank`, which moves later ones up. If this gives `true`, masks have just
    /// come into use, and the caller must [`note`](Self::note) every member of every set.
    #[must_use]
    pub fn insert_set(&mut self, rank: usize) -> bool {
        let bit = self.bits.len() % 32;
        self.bits.insert(rank, bit as u8);
        self.ranks.iter_mut().flatten().for_each(|other| *other += usize::from(*other >= rank));
        self.ranks.resize_with(self.bits.len().min(32), Vec::new);
        self.ranks[bit].push(rank);
        self.bits.len() == FEW + 1
    }

    /// Whether there are enough sets for masks to be kept.
    #[inline(always)]
    pub fn has_masks(&self) -> bool {
        self.bits.len() > FEW
    }

    /// Notes that `entity` has joined the set of this rank. Leaving one need not be noted.
    #[inline(always)]
    pub fn note(&mut self, entity: Entity, rank: usize) {
        if self.has_masks() {
            self.set_bit(entity, rank);
        }
    }

    /// Notes that the entity's slot is in no set.
    #[inline(always)]
    pub fn forget(&mut self, entity: Entity) {
        self.masks.overwrite(entity, 0);
    }

    /// `false` if the entity is surely in no set.
    #[inline(always)]
    pub fn may_be_in_any(&self, entity: Entity) -> bool {
        if self.has_masks() { self.mask(entity) != 0 } else { !self.bits.is_empty() }
    }

    /// The ranks, in order, of the sets that the entity is in. `contains` asks one set.
    #[inline]
    pub fn find(&self, entity: Entity, contains: impl Fn(usize) -> bool) -> SmallVec<[usize; FEW]> {
        let mut found = SmallVec::new();
        if !self.has_masks() {
            (0..self.bits.len()).filter(|&rank| contains(rank)).for_each(|rank| found.push(rank));
            return found;
        }
        let mut mask = self.mask(entity);
        while mask != 0 {
            let ranks = self.ranks[mask.trailing_zeros() as usize].iter().copied();
            found.extend(ranks.filter(|&rank| contains(rank)));
            mask &= mask - 1;
        }
        found.sort_unstable();
        found
    }

    /// Returns spare memory.
    pub fn shrink(&mut self) {
        self.masks.shrink();
    }

    #[inline(always)]
    fn mask(&self, entity: Entity) -> u32 {
        self.masks.get(entity).copied().unwrap_or(0)
    }

    #[inline(never)]
    fn set_bit(&mut self, entity: Entity, rank: usize) {
        *self.masks.entry(entity) |= 1 << self.bits[rank];
    }
}

#[cfg(test)]
mod tests {
    use shoal_ids::IdPool;

    use super::*;

    #[test]
    fn sets_are_found_in_order_by_asking_only_those_that_share_a_bit() {
        let (mut finder, entity) = (SetFinder::default(), IdPool::new().allocate());
        // Each goes first, so the one added at turn `n` ends up with rank `99 - n`.
        for turn in 0..100 {
            assert_eq!(finder.insert_set(0), turn == FEW);
            if turn == 10 || turn == 70 {
                finder.note(entity, 0);
            }
        }
        assert_eq!(finder.find(entity, |_| true)[..], [25, 29, 57, 61, 89, 93]);
        assert_eq!(finder.find(entity, |rank| rank == 29 || rank == 89)[..], [29, 89]);
        finder.forget(entity);
        assert!(!finder.may_be_in_any(entity));
    }
}
