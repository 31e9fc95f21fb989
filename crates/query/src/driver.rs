//! Choosing the sparse set whose entities a query visits, in place of the matching tables.

use shoal_colstore::{SparseSet, Table};
use shoal_comp::StorageKind;
use shoal_ent::Store;
use shoal_ids::{ChunkId, ComponentId};

/// Picks the sparse set that drives an iteration: the smallest, and of equals the first by name.
///
/// A transient set's order is not repeatable, so that set drives only where nothing else is required.
pub struct Driver<'w> {
    store: &'w Store,
    smallest: Option<&'w Table>,
    transient: Option<&'w Table>,
    required: usize,
    /// A required set does not exist.
    set_missing: bool,
}

impl<'w> Driver<'w> {
    #[inline]
    pub(crate) fn new(store: &'w Store) -> Self {
        Self { store, smallest: None, transient: None, required: 0, set_missing: false }
    }

    /// Notes a component that every match has.
    pub(crate) fn require(&mut self, component: ComponentId, storage: StorageKind) {
        self.required += 1;
        if storage.is_table() {
            return;
        }
        match self.store.sparse_sets().get(component).map(SparseSet::table) {
            None => self.set_missing = true,
            Some(set) if storage == StorageKind::Transient => self.transient = Some(set),
            Some(set) => {
                let beats = |best: &Table| {
                    let by_name =
                        || self.store.registry().compare(component, best.columns()[0].component());
                    set.len().cmp(&best.len()).then_with(by_name).is_lt()
                };
                if self.smallest.is_none_or(beats) {
                    self.smallest = Some(set);
                }
            }
        }
    }

    /// Notes a requirement that no single set can answer, such as an `Or`.
    pub(crate) fn require_other(&mut self) {
        self.required += 1;
    }

    /// The driving set's chunks, or `None` if the query should visit its tables.
    pub(crate) fn chunks(self) -> Option<&'w [ChunkId]> {
        if self.set_missing {
            return Some(&[]);
        }
        Some(self.smallest.or(self.transient.filter(|_| self.required == 1))?.chunks())
    }
}
