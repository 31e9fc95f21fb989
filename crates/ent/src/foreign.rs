//! Taking on the contents of another store's snapshot.

use alloc::vec::Vec;

use shoal_comp::Descriptor;
use shoal_ids::ComponentId;

use crate::{OwnedChunk, Snapshot, SnapshotError, Store};

impl Store {
    /// Registers the components that `snapshot` knows, and gives this store's id for each.
    #[doc(hidden)]
    pub fn register_components_of(
        &mut self,
        snapshot: &Snapshot,
    ) -> Result<Vec<ComponentId>, SnapshotError> {
        let ids = snapshot.registry().iter().map(|(_, theirs)| self.adopt_component(theirs));
        ids.collect::<Result<_, _>>().map_err(SnapshotError::Component)
    }

    /// The id here of another store's component, which is registered if it is new.
    #[doc(hidden)]
    pub fn adopt_component(
        &mut self,
        theirs: &Descriptor,
    ) -> Result<ComponentId, shoal_comp::NameTaken> {
        let namesake = self.registry.id_of_name(theirs.name());
        let same = namesake.filter(|&id| self.registry.descriptor(id).is_same(theirs));
        same.map_or_else(|| self.define_component(theirs.clone()), Ok)
    }

    /// Replaces everything with clones of a snapshot's rows, stamps and id pool, as a
    /// [load](Self::load) does. `ids` are from [`register_components_of`](Self::register_components_of).
    #[doc(hidden)]
    pub fn load_snapshot(
        &mut self,
        snapshot: &Snapshot,
        ids: &[ComponentId],
    ) -> Result<(), SnapshotError> {
        let (contents, mut chunks) = (snapshot.contents(), Vec::new());
        for chunk in
            contents.tables.iter().chain(&contents.sparse_sets).flat_map(|table| &table.chunks)
        {
            let columns = chunk.columns.iter().map(|column| {
                let mut values = column.to_values()?;
                values.set_component(ids[column.component().index()]);
                Ok(values)
            });
            let columns = columns.collect::<Result<_, SnapshotError>>()?;
            chunks.push(OwnedChunk::new(chunk.entities.to_vec(), columns, chunk.moved));
        }
        self.raise_tick(snapshot.next_tick());
        let loaded = self.load(contents.id_pool.clone(), contents.reserved.to_vec(), chunks);
        loaded.expect("a snapshot's rows are a whole store's");
        Ok(())
    }
}
