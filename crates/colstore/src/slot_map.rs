//! A value for every entity slot, in pages that exist only where one was written.

use alloc::boxed::Box;
use alloc::vec::Vec;

use shoal_ids::Entity;

const PAGE_SLOTS: usize = 1024;

/// Slots that were never written hold `vacant`.
#[derive(Clone, Debug)]
pub(crate) struct SlotMap<T> {
    pages: Vec<Option<Box<[T; PAGE_SLOTS]>>>,
    vacant: T,
}

impl<T: Copy + PartialEq> SlotMap<T> {
    pub(crate) const fn new(vacant: T) -> Self {
        Self { pages: Vec::new(), vacant }
    }

    /// The entry of the entity's slot, if its page exists.
    #[inline(always)]
    pub(crate) fn get(&self, entity: Entity) -> Option<&T> {
        let slot = entity.index() as usize;
        Some(&self.pages.get(slot / PAGE_SLOTS)?.as_ref()?[slot % PAGE_SLOTS])
    }

    /// Overwrites the entry of the entity's slot, if its page exists.
    #[inline(always)]
    pub(crate) fn overwrite(&mut self, entity: Entity, value: T) {
        let slot = entity.index() as usize;
        if let Some(Some(page)) = self.pages.get_mut(slot / PAGE_SLOTS) {
            page[slot % PAGE_SLOTS] = value;
        }
    }

    /// The entry of the entity's slot, whose page is made if it is missing.
    #[inline(always)]
    pub(crate) fn entry(&mut self, entity: Entity) -> &mut T {
        let slot = entity.index() as usize;
        if self.get(entity).is_none() {
            self.add_page(slot / PAGE_SLOTS);
        }
        &mut self.pages[slot / PAGE_SLOTS].as_mut().expect("the page was just made")
            [slot % PAGE_SLOTS]
    }

    /// How many slots [`clear`](Self::clear) would write, at most.
    pub(crate) fn capacity(&self) -> usize {
        self.pages.len() * PAGE_SLOTS
    }

    /// Makes every slot vacant, and keeps the pages.
    pub(crate) fn clear(&mut self) {
        self.pages.iter_mut().flatten().for_each(|page| page.fill(self.vacant));
    }

    /// Frees the pages that are all vacant.
    pub(crate) fn shrink(&mut self) {
        for page in &mut self.pages {
            page.take_if(|page| page.iter().all(|&value| value == self.vacant));
        }
        self.pages
            .truncate(self.pages.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        self.pages.shrink_to_fit();
    }

    #[cold]
    #[inline(never)]
    fn add_page(&mut self, number: usize) {
        self.pages.resize_with(self.pages.len().max(number + 1), || None);
        self.pages[number] = Some(Box::new([self.vacant; PAGE_SLOTS]));
    }
}
