//! Following one component from moment to moment, with no snapshot.

use alloc::vec::Vec;

use hashbrown::HashMap;
use shoal_ids::{ComponentId, Entity};

use crate::delta::pair_rows;
use crate::{ColumnView, Contents};

/// Remembers the pages of one component, to tell which of them differ later.
///
/// It compares identities as snapshots do, so it follows restores and loads, and works on any
/// component that is not transient. It keeps 8 bytes a row, and copies no value.
///
/// ```
/// # use shoal_ent::*;
/// # use shoal_macros::Component;
/// # #[derive(Component)] struct Hp(u32);
/// let (mut store, mut cursor) = (Store::new(), PageCursor::new());
/// let (hp, knight) = (store.register::<Hp>(), store.spawn(Hp(3)));
/// assert_eq!(cursor.advance(&store.contents(), hp, None).written[0].0, [knight]);
/// assert!(cursor.advance(&store.contents(), hp, None).written.is_empty());
///
/// store.remove::<Hp>(knight).unwrap();
/// assert_eq!(cursor.advance(&store.contents(), hp, None).removed, [knight]);
/// ```
#[doc(hidden)]
#[derive(Debug, Default)]
pub struct PageCursor {
    /// By the identity of the chunk's entities.
    pages: HashMap<u64, SeenPage>,
    /// How many times the cursor has advanced.
    calls: u64,
}

#[derive(Debug)]
struct SeenPage {
    entities: Vec<Entity>,
    identity: u64,
    /// A whole chunk changes archetype with its identities intact, so those alone would hide it.
    archetype: Vec<ComponentId>,
    last_call: u64,
}

/// What a [`PageCursor`] found.
#[doc(hidden)]
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PageChanges<'a> {
    /// The pages that are new, were written or changed archetype, each with its entities. Values
    /// are not compared, so most may well be as they were.
    pub written: Vec<(&'a [Entity], ColumnView<'a>)>,
    /// The entities that were in a page before, and are in none now.
    pub removed: Vec<Entity>,
}

impl PageCursor {
    /// A cursor to which every page is new.
    pub fn new() -> Self {
        Self::default()
    }

    /// How the pages of `component` differ from those of the last call. If `with` is given, the
    /// archetypes that lack it count as empty. It does not narrow a sparse set.
    pub fn advance<'a>(
        &mut self,
        contents: &Contents<'a>,
        component: ComponentId,
        with: Option<ComponentId>,
    ) -> PageChanges<'a> {
        self.calls += 1;
        let (mut changes, mut arrived) = (PageChanges::default(), Vec::new());
        let tables = contents.tables.iter();
        let tables = tables.filter(|table| with.is_none_or(|id| table.components.contains(&id)));
        for table in tables.chain(&contents.sparse_sets) {
            let Some(column) = table.components.iter().position(|&id| id == component) else {
                continue;
            };
            for chunk in &table.chunks {
                let page = self.pages.entry(chunk.identify()).or_insert_with(|| {
                    arrived.push(chunk.entities);
                    let entities = chunk.entities.to_vec();
                    SeenPage { entities, identity: 0, archetype: Vec::new(), last_call: 0 }
                });
                let identity = chunk.columns[column].identify();
                if page.identity != identity || page.archetype != table.components {
                    page.identity = identity;
                    page.archetype.clone_from(&table.components);
                    changes.written.push((chunk.entities, chunk.columns[column]));
                }
                page.last_call = self.calls;
            }
        }

        let gone: Vec<_> = self.pages.extract_if(|_, page| page.last_call != self.calls).collect();
        if !gone.is_empty() {
            let before: Vec<_> = gone.iter().map(|(_, page)| &page.entities[..]).collect();
            pair_rows(&before, &arrived, |entity, _, now| {
                changes.removed.extend(now.is_none().then_some(entity));
            });
            // The pages came out in hash order.
            changes.removed.sort_unstable();
        }
        changes
    }
}
