//! Looking into the world's entities and storage.

use shoal_ent::{EntityInfo, NoSuchEntity, StorageInfo};
use shoal_ids::Entity;

use crate::World;

impl World {
    /// The entity's components, with their values where the type is `Debug`. Print it with `{}`.
    pub fn inspect(&self, entity: Entity) -> Result<EntityInfo<'_>, NoSuchEntity> {
        self.store.inspect(entity)
    }

    /// The rows, chunks and bytes of each archetype and sparse set. Print it with `{}`.
    pub fn inspect_storage(&self) -> StorageInfo<'_> {
        self.store.inspect_storage()
    }
}
