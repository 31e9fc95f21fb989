//! Which timeline each entity was spawned in.
//!
//! A restore starts a new timeline, in which the id pool issues the same handles again, perhaps for
//! other things. Two entities are the same only if they agree in both handle and timeline.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use once_cell::race::OnceBox;
use shoal_ids::Entity;

const PAGE_SLOTS: usize = 1024;

type Slots = [u32; PAGE_SLOTS];

/// The timeline in which each slot was last allocated. It takes no memory until the first restore.
#[derive(Debug)]
pub(crate) struct Timelines {
    current: u32,
    /// The timeline that began when the store was made or loaded. Slots with no page are of this one.
    first: u32,
    pages: Vec<Option<Box<Page>>>,
}

#[derive(Debug)]
struct Page {
    slots: Slots,
    /// What snapshots share, until the next write.
    copy: OnceBox<Arc<Slots>>,
}

/// A snapshot's copy of [`Timelines`].
#[derive(Debug)]
pub(crate) struct TimelinesCopy {
    first: u32,
    pages: Vec<Option<Arc<Slots>>>,
}

/// Numbers count across all stores, and wrap: a clash needs two timelines exactly 2³² apart.
fn new_timeline() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    NEXT.fetch_add(1, Relaxed)
}

impl Default for Timelines {
    fn default() -> Self {
        let first = new_timeline();
        Self { current: first, first, pages: Vec::new() }
    }
}

impl Timelines {
    /// Notes that these handles have just been issued.
    #[inline(always)]
    pub(crate) fn note_issued(&mut self, entities: &[Entity]) {
        if self.current != self.first {
            self.write(entities);
        }
    }

    pub(crate) fn copy(&self) -> TimelinesCopy {
        let share = |page: &Page| page.copy.get_or_init(|| Box::new(Arc::new(page.slots))).clone();
        let pages = self.pages.iter().map(|page| page.as_deref().map(share));
        TimelinesCopy { first: self.first, pages: pages.collect() }
    }

    /// Goes back to `copy`, and starts a new timeline from there.
    pub(crate) fn restore(&mut self, copy: &TimelinesCopy) {
        (self.current, self.first) = (new_timeline(), copy.first);
        self.pages.resize_with(copy.pages.len(), || None);
        for (page, wanted) in self.pages.iter_mut().zip(&copy.pages) {
            if !is_same(page.as_deref(), wanted.as_ref()) {
                *page = wanted.as_ref().map(|slots| {
                    Box::new(Page {
                        slots: **slots,
                        copy: OnceBox::with_value(Box::new(slots.clone())),
                    })
                });
            }
        }
    }

    /// Forgets the slots from `slots` on, which are free. Each is noted again when it is next issued.
    pub(crate) fn shrink(&mut self, slots: usize) {
        self.pages.truncate(slots.div_ceil(PAGE_SLOTS));
        self.pages.shrink_to_fit();
    }

    /// Whether no load lies between this state and `copy`.
    pub(crate) fn starts_as(&self, copy: &TimelinesCopy) -> bool {
        self.first == copy.first
    }

    /// Reports each slot below `slots` that is of another timeline in `copy`.
    pub(crate) fn differing(&self, copy: &TimelinesCopy, slots: u32, mut report: impl FnMut(u32)) {
        let same_start = self.starts_as(copy);
        let pages = match same_start {
            true => self.pages.len().max(copy.pages.len()),
            false => (slots as usize).div_ceil(PAGE_SLOTS),
        };
        for number in 0..pages {
            let ours = self.pages.get(number).and_then(Option::as_deref);
            let theirs = copy.pages.get(number).and_then(Option::as_ref);
            if same_start && is_same(ours, theirs) {
                continue;
            }
            let first_slot = (number * PAGE_SLOTS) as u32;
            for (at, slot) in (first_slot..slots).take(PAGE_SLOTS).enumerate() {
                if ours.map_or(self.first, |page| page.slots[at])
                    != theirs.map_or(copy.first, |slots| slots[at])
                {
                    report(slot);
                }
            }
        }
    }

    #[inline(never)]
    fn write(&mut self, entities: &[Entity]) {
        for slot in entities.iter().map(|entity| entity.index() as usize) {
            if self.pages.len() <= slot / PAGE_SLOTS {
                self.pages.resize_with(slot / PAGE_SLOTS + 1, || None);
            }
            let page = self.pages[slot / PAGE_SLOTS].get_or_insert_with(|| {
                Box::new(Page { slots: [self.first; PAGE_SLOTS], copy: OnceBox::new() })
            });
            page.slots[slot % PAGE_SLOTS] = self.current;
            page.copy = OnceBox::new();
        }
    }
}

fn is_same(page: Option<&Page>, copy: Option<&Arc<Slots>>) -> bool {
    match (page, copy) {
        (Some(page), Some(copy)) => page.copy.get().is_some_and(|own| Arc::ptr_eq(own, copy)),
        (page, copy) => page.is_none() && copy.is_none(),
    }
}
