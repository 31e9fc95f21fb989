//! The pool that hands out entity handles and takes them back.

use alloc::vec::Vec;

use crate::Entity;

/// Issues handles in an order that depends only on the calls made.
///
/// The slot released last is reused first. A slot whose generations have run out is retired, so
/// a stale handle never comes back to life.
///
/// Issuing and releasing take constant time. Each free slot takes 8 bytes.
///
/// ```
/// # use shoal_ids::IdPool;
/// let mut pool = IdPool::new();
/// let [first, second] = [pool.allocate(), pool.allocate()];
/// pool.release(first);
/// pool.release(second);
/// assert_eq!(pool.allocate().index(), second.index());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IdPool {
    /// The next occupants of the free slots; the last is issued first.
    free: Vec<Entity>,
    /// How many slots have ever been used.
    slots: u32,
}

/// The parts given to [`IdPool::from_parts`] cannot have come from a pool.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the free list names {0} twice, or beyond the last slot")]
pub struct InvalidPool(Entity);

impl IdPool {
    /// A pool that has issued nothing.
    pub const fn new() -> Self {
        Self { free: Vec::new(), slots: 0 }
    }

    /// Rebuilds a pool from its [`slots`](Self::slots) and its [`free_list`](Self::free_list).
    ///
    /// This sorts a copy of the list, to find repeats.
    ///
    /// ```
    /// # use shoal_ids::IdPool;
    /// let mut pool = IdPool::new();
    /// let entity = pool.allocate();
    /// pool.release(entity);
    /// let mut copy = IdPool::from_parts(pool.slots(), pool.free_list().to_vec()).unwrap();
    /// assert_eq!(copy.allocate(), pool.allocate());
    /// assert!(IdPool::from_parts(0, vec![entity]).is_err());
    /// ```
    pub fn from_parts(slots: u32, free: Vec<Entity>) -> Result<Self, InvalidPool> {
        let mut sorted = free.clone();
        sorted.sort_unstable();
        let repeated = sorted.windows(2).find(|pair| pair[0].index() == pair[1].index());
        let beyond = sorted.last().filter(|last| last.index() >= slots);
        match repeated.map(|pair| &pair[0]).or(beyond) {
            Some(&entity) => Err(InvalidPool(entity)),
            None => Ok(Self { free, slots }),
        }
    }

    /// Issues a handle.
    ///
    /// # Panics
    /// If all 2³² − 1 slots are taken.
    #[inline]
    pub fn allocate(&mut self) -> Entity {
        self.free.pop().unwrap_or_else(|| Entity::first(self.take_fresh(1)))
    }

    /// Fills `out` with the handles that as many calls of [`allocate`](Self::allocate) would give.
    pub fn allocate_many(&mut self, out: &mut [Entity]) {
        let (reused, fresh) = out.split_at_mut(out.len().min(self.free.len()));
        let first = self.take_fresh(fresh.len());
        let kept = self.free.len() - reused.len();
        for (slot, &entity) in reused.iter_mut().zip(self.free[kept..].iter().rev()) {
            *slot = entity;
        }
        self.free.truncate(kept);
        for (offset, slot) in fresh.iter_mut().enumerate() {
            *slot = Entity::first(first + offset as u32);
        }
    }

    /// Takes back an issued handle. The caller sees to it that each comes back once.
    #[inline]
    pub fn release(&mut self, entity: Entity) {
        if let Some(next) = entity.successor() {
            self.free.push(next);
        }
    }

    /// Takes back each handle in turn.
    pub fn release_many(&mut self, entities: &[Entity]) {
        // Generations of 2³¹ or more are rare, so the loop only detects them, and can vectorise.
        let (start, mut all_bits) = (self.free.len(), 0);
        self.free.extend(entities.iter().map(|entity| {
            all_bits |= entity.to_bits();
            entity.successor_without_overflow()
        }));
        if all_bits >> 63 == 1 {
            self.free.truncate(start);
            entities.iter().for_each(|&entity| self.release(entity));
        }
    }

    /// How many more handles can be issued with none released.
    pub fn available(&self) -> usize {
        self.free.len().saturating_add((u32::MAX - self.slots) as usize)
    }

    /// How many slots have ever been used: every index issued is below it.
    #[inline]
    pub fn slots(&self) -> u32 {
        self.slots
    }

    /// The handles that wait to be issued, the next one last.
    #[inline]
    pub fn free_list(&self) -> &[Entity] {
        &self.free
    }

    /// Returns spare memory, changing no future handle.
    pub fn shrink(&mut self) {
        self.free.shrink_to_fit();
    }

    /// Keeps the first `kept` handles of the free list, and puts `rest` after them. The caller
    /// passes the parts of a pool that existed, so nothing is checked.
    #[doc(hidden)]
    pub fn rewind<'a>(
        &mut self,
        slots: u32,
        kept: usize,
        rest: impl Iterator<Item = &'a [Entity]>,
    ) {
        self.slots = slots;
        self.free.truncate(kept);
        rest.for_each(|handles| self.free.extend_from_slice(handles));
    }

    #[inline]
    fn take_fresh(&mut self, count: usize) -> u32 {
        let first = self.slots;
        // Index `u32::MAX` stays unissued for `Entity::PLACEHOLDER`.
        let end = u32::try_from(count).ok().and_then(|count| first.checked_add(count));
        self.slots = end.expect("all 4,294,967,295 entity slots are taken; despawn some entities");
        first
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;

    use super::*;

    fn entity(index: u32, generation: u32) -> Entity {
        Entity::from_bits(u64::from(generation) << 32 | u64::from(index)).unwrap()
    }

    #[test]
    fn many_at_once_equals_one_by_one() {
        let mut single = IdPool::from_parts(5, vec![entity(3, 2), entity(1, 9)]).unwrap();
        let mut batch = single.clone();
        let mut ids = [Entity::PLACEHOLDER; 4];
        batch.allocate_many(&mut ids);
        assert_eq!(ids, [(); 4].map(|()| single.allocate()));
        batch.release_many(&ids);
        ids.iter().for_each(|&id| single.release(id));
        assert_eq!(batch, single);
    }

    #[test]
    fn a_slot_retires_when_its_generations_run_out() {
        let mut single = IdPool::from_parts(2, vec![entity(0, u32::MAX), entity(1, 4)]).unwrap();
        let ids = [single.allocate(), single.allocate()];
        let mut batch = single.clone();
        batch.release_many(&ids);
        ids.iter().for_each(|&id| single.release(id));
        assert_eq!(single.free_list(), [entity(1, 5)]);
        assert_eq!(batch, single);
    }

    #[test]
    fn old_slots_come_back_alike_in_a_batch() {
        for generation in [(1 << 31) - 1, 1 << 31, u32::MAX - 1] {
            let mut pool = IdPool::from_parts(1, Vec::new()).unwrap();
            pool.release_many(&[entity(0, generation)]);
            assert_eq!(pool.free_list(), [entity(0, generation + 1)]);
        }
    }

    #[test]
    fn impossible_parts_are_refused() {
        assert!(IdPool::from_parts(2, vec![entity(1, 2), entity(1, 3)]).is_err());
        assert!(IdPool::from_parts(2, vec![entity(2, 2)]).is_err());
    }

    #[test]
    #[should_panic(expected = "entity slots are taken")]
    fn the_placeholder_slot_is_never_issued() {
        IdPool::from_parts(u32::MAX, Vec::new()).unwrap().allocate();
    }
}
