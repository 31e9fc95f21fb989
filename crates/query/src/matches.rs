//! The list of tables that a query matches, kept up to date as archetypes come and go.

use alloc::vec::Vec;

use shoal_ent::Store;
use shoal_ids::TableId;

use crate::signature::Signature;

/// Up to this many new tables are put in place one by one, which compares fewer names than a sort.
const MAX_SINGLE_INSERTS: usize = 16;

/// Matching tables, in visiting order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matches {
    tables: Vec<TableId>,
    seen: CatalogVersion,
}

/// Changes whenever a store gains a table, or renumbers its tables.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct CatalogVersion {
    store: u64,
    generation: u64,
    tables: usize,
}

impl CatalogVersion {
    #[inline]
    fn of(store: &Store) -> Self {
        let catalog = store.rows().catalog();
        Self { store: store.id(), generation: catalog.generation(), tables: catalog.tables().len() }
    }
}

impl Matches {
    #[inline]
    pub(crate) fn tables(&self) -> &[TableId] {
        &self.tables
    }

    #[inline]
    pub(crate) fn is_current(&self, store: &Store) -> bool {
        self.seen == CatalogVersion::of(store)
    }

    /// Looks at the tables that are new since the last time.
    #[cold]
    pub(crate) fn update(&mut self, store: &Store, signature: &Signature) {
        let (catalog, now) = (store.rows().catalog(), CatalogVersion::of(store));
        if (self.seen.store, self.seen.generation) != (now.store, now.generation) {
            self.tables.clear();
            self.seen.tables = 0;
        }
        let in_tables = signature.required.iter().filter(|requirement| !requirement.sparse);
        let rarest = in_tables
            .map(|requirement| catalog.tables_with(requirement.component))
            .min_by_key(|ids| ids.len());
        let mut new: Vec<TableId> = match rarest {
            Some(ids) => ids[ids.partition_point(|id| id.index() < self.seen.tables)..].to_vec(),
            None => {
                (self.seen.tables..now.tables).map(|index| TableId::new(index as u32)).collect()
            }
        };
        new.retain(|&id| signature.may_match(&catalog[id]));

        let order = |a: &TableId, b: &TableId| catalog.compare(store.registry(), *a, *b);
        if new.len() <= MAX_SINGLE_INSERTS {
            for id in new {
                let place = self.tables.partition_point(|other| order(other, &id).is_lt());
                self.tables.insert(place, id);
            }
        } else {
            self.tables.append(&mut new);
            catalog.sort(store.registry(), &mut self.tables);
        }
        self.seen = now;
    }
}
