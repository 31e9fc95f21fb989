//! A snapshot's copy of the id pool, which shares the free list with other snapshots page by page.

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;

use once_cell::race::OnceBox;
use shoal_ids::{CHUNK_ROWS, Entity, IdPool};

use crate::id_state::IdState;

#[derive(Debug)]
pub(crate) struct IdCopy {
    pub(crate) slots: u32,
    pub(crate) full_pages: Arc<[FreePage]>,
    /// The handles of the free list that come after the full pages.
    pub(crate) last_page: Box<[Entity]>,
    pub(crate) reserved: Vec<Entity>,
    /// The pool in one piece, which is put together when something first asks for it.
    joined: OnceBox<IdPool>,
}

/// 4,096 handles of the free list.
#[derive(Clone, Debug)]
pub(crate) struct FreePage {
    pub(crate) identity: u64,
    pub(crate) handles: Arc<[Entity]>,
}

impl IdCopy {
    /// Copies `ids`, but for what the `previous` copy has already.
    pub(crate) fn of(ids: &IdState, previous: Option<Arc<Self>>) -> Arc<Self> {
        let (slots, identities) = (ids.pool().slots(), ids.identities());
        let (pages, last_page) = ids.pool().free_list().as_chunks::<CHUNK_ROWS>();
        let shared = previous.as_ref().map_or(0, |copy| copy.pages_shared_with(identities));
        let full_pages = match previous {
            Some(copy) if shared == pages.len() && shared == copy.full_pages.len() => {
                if (copy.slots, &*copy.last_page, &copy.reserved)
                    == (slots, last_page, &ids.reserved)
                {
                    return copy;
                }
                copy.full_pages.clone()
            }
            _ => {
                let old = previous.iter().flat_map(|copy| &copy.full_pages[..shared]).cloned();
                let new = identities.iter().zip(pages).skip(shared);
                old.chain(
                    new.map(|(&identity, page)| FreePage { identity, handles: page[..].into() }),
                )
                .collect()
            }
        };
        let (last_page, reserved) = (last_page.into(), ids.reserved.clone());
        Arc::new(Self { slots, full_pages, last_page, reserved, joined: OnceBox::new() })
    }

    /// How many pages, from the first on, have these identities.
    pub(crate) fn pages_shared_with(&self, identities: &[u64]) -> usize {
        // The list is a stack: if a page is unchanged, so are all before it.
        let mut pairs = self.full_pages.iter().zip(identities);
        pairs.rposition(|(page, &identity)| page.identity == identity).map_or(0, |last| last + 1)
    }

    pub(crate) fn pool(&self) -> &IdPool {
        self.joined.get_or_init(|| {
            let (mut pool, pages) = (IdPool::new(), self.full_pages.iter());
            pool.rewind(self.slots, 0, pages.map(|page| &*page.handles).chain([&*self.last_page]));
            Box::new(pool)
        })
    }
}
