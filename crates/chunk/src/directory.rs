//! Finding a component's page without going through the archetype.

use shoal_ids::ComponentId;

use crate::Page;

const SLOTS: usize = 32;
/// The ids page is first, and no lookup asks for it.
const ABSENT: u8 = 0;
/// Hints count in these many bytes and not in pages, since an address can be scaled by 8 for free.
const UNIT: usize = 8;
const _: () = assert!(size_of::<Page>().is_multiple_of(UNIT));

/// For each component id modulo 32, the first page that holds such a component.
///
/// A directory costs 36 bytes a chunk, whatever the number of types. Where two pages collide,
/// lookups of the second search the pages, as do those of a page too far on for a byte to name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Directory {
    first: [u8; SLOTS],
    shared: u32,
}

impl Directory {
    /// The directory of pages that hold `components`, in that order, after the ids page.
    pub(crate) fn new(components: impl IntoIterator<Item = ComponentId>) -> Self {
        let mut directory = Self::default();
        for (index, component) in components.into_iter().enumerate() {
            let slot = component.index() % SLOTS;
            match u8::try_from((index + 1) * size_of::<Page>() / UNIT) {
                Ok(page) if directory.first[slot] == ABSENT => directory.first[slot] = page,
                _ => directory.shared |= 1 << slot,
            }
        }
        directory
    }

    /// How many bytes into the list of pages the one to try first is. If it holds something else,
    /// see [`Self::is_shared`].
    #[inline(always)]
    pub(crate) fn hint(&self, component: ComponentId) -> usize {
        usize::from(self.first[component.index() % SLOTS]) * UNIT
    }

    /// Whether a page other than the hinted one may hold `component`.
    #[inline(always)]
    pub(crate) fn is_shared(&self, component: ComponentId) -> bool {
        self.shared >> (component.index() % SLOTS) & 1 == 1
    }
}
