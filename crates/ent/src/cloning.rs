//! Cloning the components of entities, to give to new ones.

use alloc::vec::Vec;

use shoal_comp::{Descriptor, StorageKind};
use shoal_ids::{CHUNK_ROWS, ComponentId, Entity};

use crate::{ComponentError, OwnedChunk, Store, Values};

impl Store {
    /// Clones of the entities' components that pass `keep`, but never of transient ones.
    ///
    /// Each chunk holds a run of entities with the same components, sparse ones included.
    #[doc(hidden)]
    pub fn clone_components(
        &self,
        entities: &[Entity],
        keep: &dyn Fn(&Descriptor) -> bool,
    ) -> Result<Vec<OwnedChunk>, ComponentError> {
        let mut runs: Vec<(Vec<ComponentId>, Vec<Entity>)> = Vec::new();
        for &entity in entities {
            let mut components: Vec<_> = self.components(entity)?.collect();
            components.retain(|&id| {
                let descriptor = self.registry.descriptor(id);
                descriptor.storage() != StorageKind::Transient && keep(descriptor)
            });
            let mut descriptors = components.iter().map(|&id| self.registry.descriptor(id));
            if let Some(descriptor) = descriptors.find(|descriptor| !descriptor.is_cloneable()) {
                return Err(ComponentError::NotClone {
                    entity,
                    name: descriptor.type_name().into(),
                });
            }
            match runs.last_mut() {
                Some((same, run)) if *same == components && run.len() < CHUNK_ROWS => {
                    run.push(entity)
                }
                _ => runs.push((components, alloc::vec![entity])),
            }
        }
        let clone_run = |(components, run): (Vec<ComponentId>, Vec<Entity>)| {
            let columns = components.iter().map(|&id| self.clone_column(&run, id)).collect();
            OwnedChunk::new(run, columns, self.tick())
        };
        Ok(runs.into_iter().map(clone_run).collect())
    }

    fn clone_column(&self, entities: &[Entity], component: ComponentId) -> Values {
        let descriptor = self.registry.descriptor(component);
        let mut values = Values::new(component, descriptor, entities.len());
        for (column, row) in entities.iter().filter_map(|&entity| self.column_of(entity, component))
        {
            values.extend_cloned(column, descriptor, row..row + 1);
        }
        values
    }
}
