//! A value for every entity slot, which takes memory only around the slots that were written.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::mem;

use shoal_ids::Entity;

const PAGE_SLOTS: usize = 1024;

/// Slots that were never written hold `vacant`.
///
/// Scattered slots are kept in pages. Once half of the pages up to the last are in use, they are
/// joined into one array, which saves each lookup a load.
#[derive(Clone, Debug)]
pub(crate) struct SlotMap<T> {
    /// The first slots: a whole number of pages.
    flat: Vec<T>,
    /// The slots after those.
    pages: Vec<Option<Box<[T; PAGE_SLOTS]>>>,
    /// How many pages were asked for. The gaps that joining filled in do not count.
    used_pages: usize,
    vacant: T,
}

impl<T: Copy + PartialEq> SlotMap<T> {
    pub(crate) const fn new(vacant: T) -> Self {
        Self { flat: Vec::new(), pages: Vec::new(), used_pages: 0, vacant }
    }

    /// The entry of the entity's slot, if its page exists.
    #[inline(always)]
    pub(crate) fn get(&self, entity: Entity) -> Option<&T> {
        let slot = entity.index() as usize;
        if slot < self.flat.len() {
            return Some(&self.flat[slot]);
        }
        let page = self.pages.get((slot - self.flat.len()) / PAGE_SLOTS)?;
        Some(&page.as_ref()?[slot % PAGE_SLOTS])
    }

    #[inline(always)]
    fn get_mut(&mut self, entity: Entity) -> Option<&mut T> {
        let slot = entity.index() as usize;
        if slot < self.flat.len() {
            return Some(&mut self.flat[slot]);
        }
        let page = self.pages.get_mut((slot - self.flat.len()) / PAGE_SLOTS)?;
        Some(&mut page.as_mut()?[slot % PAGE_SLOTS])
    }

    /// Overwrites the entry of the entity's slot, if its page exists.
    #[inline(always)]
    pub(crate) fn overwrite(&mut self, entity: Entity, value: T) {
        if let Some(entry) = self.get_mut(entity) {
            *entry = value;
        }
    }

    /// The entry of the entity's slot, whose page is made if it is missing.
    #[inline(always)]
    pub(crate) fn entry(&mut self, entity: Entity) -> &mut T {
        let slot = entity.index() as usize;
        if slot < self.flat.len() { &mut self.flat[slot] } else { self.paged_entry(entity) }
    }

    /// How many slots [`clear`](Self::clear) would write, at most.
    pub(crate) fn capacity(&self) -> usize {
        self.flat.len() + self.pages.len() * PAGE_SLOTS
    }

    /// Makes every slot vacant, and keeps the memory.
    pub(crate) fn clear(&mut self) {
        self.flat.fill(self.vacant);
        self.pages.iter_mut().flatten().for_each(|page| page.fill(self.vacant));
    }

    /// Frees the pages that are all vacant.
    pub(crate) fn shrink(&mut self) {
        let old = mem::replace(self, Self::new(self.vacant));
        let joined = old.flat.as_chunks().0.iter().map(Some);
        for (number, page) in joined.chain(old.pages.iter().map(Option::as_deref)).enumerate() {
            if let Some(page) = page.filter(|page| page.iter().any(|&value| value != old.vacant)) {
                self.add_page(number, page);
            }
        }
        self.flat.shrink_to_fit();
        self.pages.shrink_to_fit();
    }

    #[inline(never)]
    fn paged_entry(&mut self, entity: Entity) -> &mut T {
        if self.get(entity).is_none() {
            self.add_page(entity.index() as usize / PAGE_SLOTS, &[self.vacant; PAGE_SLOTS]);
        }
        self.get_mut(entity).expect("the page was just made")
    }

    #[cold]
    #[inline(never)]
    fn add_page(&mut self, number: usize, values: &[T; PAGE_SLOTS]) {
        let place = number - self.flat.len() / PAGE_SLOTS;
        self.pages.resize_with(self.pages.len().max(place + 1), || None);
        self.pages[place] = Some(Box::new(*values));
        self.used_pages += 1;
        if 2 * self.used_pages * PAGE_SLOTS >= self.capacity() {
            self.flat.reserve(self.pages.len() * PAGE_SLOTS);
            for page in self.pages.drain(..) {
                self.flat.extend(page.as_deref().unwrap_or(&[self.vacant; PAGE_SLOTS]));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use shoal_ids::IdPool;

    use super::*;

    fn entities(pages: usize) -> Vec<Entity> {
        let mut pool = IdPool::new();
        (0..pages * PAGE_SLOTS).map(|_| pool.allocate()).collect()
    }

    fn slots_held(map: &SlotMap<usize>) -> usize {
        map.flat.len() + map.pages.iter().flatten().count() * PAGE_SLOTS
    }

    #[test]
    fn values_survive_joining_and_shrinking() {
        let (all, mut map) = (entities(16), SlotMap::new(0));
        let mut expected = alloc::vec![0; all.len()];
        let agrees = |map: &SlotMap<usize>, expected: &[usize]| {
            all.iter().map(|&entity| map.get(entity).unwrap_or(&0)).eq(expected)
        };
        // A stride that goes round the pages out of order.
        let slots = (1..40).map(|turn| turn * 7001 % all.len());
        for slot in slots.clone() {
            (*map.entry(all[slot]), expected[slot]) = (slot, slot);
            assert!(agrees(&map, &expected));
        }
        assert!(map.pages.is_empty());
        for slot in slots {
            map.overwrite(all[slot], 0);
            expected[slot] = 0;
            map.shrink();
            assert!(agrees(&map, &expected));
        }
        assert_eq!(map.capacity(), 0);
    }

    #[test]
    fn at_most_twice_the_pages_in_use_are_held() {
        let (all, mut map) = (entities(64), SlotMap::new(0));
        for (used, page) in (1..).zip([1, 3, 7, 15, 31, 63]) {
            *map.entry(all[page * PAGE_SLOTS]) = 1;
            assert!(slots_held(&map) <= 2 * used * PAGE_SLOTS);
        }
    }
}
