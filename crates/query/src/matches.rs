//! The list of tables that a query matches, kept up to date as archetypes come and go.

use alloc::vec::Vec;

use shoal_ent::Store;
use shoal_ids::TableId;

use crate::shape::Shape;

/// Up to this many new tables are put in place one by one, which compares fewer names than a sort.
const FEW: usize = 16;

/// Matching tables, in visiting order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matches {
    tables: Vec<TableId>,
    /// The store, its catalog's generation, and how many of its tables were looked at.
    seen: (u64, u64, usize),
}

impl Matches {
    #[inline]
    pub(crate) fn tables(&self) -> &[TableId] {
        &self.tables
    }

    #[inline]
    pub(crate) fn is_current(&self, store: &Store) -> bool {
        self.seen == moment(store)
    }

    /// Looks at the tables that are new since the last time.
    #[cold]
    pub(crate) fn update(&mut self, store: &Store, shape: &Shape) {
        let (catalog, now) = (store.rows().catalog(), moment(store));
        if (self.seen.0, self.seen.1) != (now.0, now.1) {
            self.tables.clear();
            self.seen.2 = 0;
        }
        let in_tables = shape.required.iter().filter(|need| !need.sparse);
        let rarest =
            in_tables.map(|need| catalog.tables_with(need.component)).min_by_key(|ids| ids.len());
        let mut new: Vec<TableId> = match rarest {
            Some(ids) => ids[ids.partition_point(|id| id.index() < self.seen.2)..].to_vec(),
            None => (self.seen.2..now.2).map(|index| TableId::new(index as u32)).collect(),
        };
        new.retain(|&id| shape.admits(&catalog[id]));

        let order = |a: &TableId, b: &TableId| catalog.compare(store.registry(), *a, *b);
        if new.len() <= FEW {
            for id in new {
                let place = self.tables.partition_point(|other| order(other, &id).is_lt());
                self.tables.insert(place, id);
            }
        } else {
            self.tables.append(&mut new);
            self.tables.sort_by(order);
        }
        self.seen = now;
    }
}

#[inline]
fn moment(store: &Store) -> (u64, u64, usize) {
    let catalog = store.rows().catalog();
    (store.id(), catalog.generation(), catalog.tables().len())
}
