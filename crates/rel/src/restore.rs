//! Following a restore, by changing only the links that differ.

use alloc::vec::Vec;

use shoal_ent::{Delta, Snapshot, Store};

use crate::Relations;
use crate::outgoing::{Kind, StoredLink};

/// What a restore will do to the index: for each kind, the links to remove and those to add.
#[derive(Default)]
pub struct LinkChanges(Vec<(Kind, [Vec<StoredLink>; 2])>);

impl Relations {
    /// Compares the links of `store` with those of its `snapshot`, which was taken at that
    /// [`edition`](Self::edition). It reads only the pages of links that the two do not share.
    #[doc(hidden)]
    pub fn changes_to(&self, store: &Store, snapshot: &Snapshot, edition: u64) -> LinkChanges {
        if edition == self.edition {
            return LinkChanges::default();
        }
        let [live, copy] = store.tables_apart_from(snapshot);
        let delta = Delta::new([&[], &live], [&[], &copy]);
        let columns =
            delta.columns(|column| Self::owns(column.descriptor()).then(|| column.component()));
        let changes = columns.iter().filter_map(|(&component, pages)| {
            let kind: &Kind = store.registry().descriptor(component).slot()?;
            Some((*kind, (kind.differences)(pages)))
        });
        LinkChanges(changes.collect())
    }

    /// As [`restore`](Self::restore), given what [`changes_to`](Self::changes_to) found just
    /// before the store was restored.
    #[doc(hidden)]
    pub fn restore_by(&mut self, changes: &LinkChanges, edition: u64) {
        self.edition = edition;
        for (kind, [removed, added]) in &changes.0 {
            let index = self.open(*kind);
            let graph = &mut self.kinds[index].graph;
            for link in removed {
                graph.find(link.ends).into_iter().for_each(|edge| graph.remove(edge));
            }
            self.extend(index, added);
        }
    }
}
