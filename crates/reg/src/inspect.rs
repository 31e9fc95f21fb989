//! Looking into the world's entities and storage.

use shoal_ent::{Contents, EntityInfo, NoSuchEntity, StorageInfo};
use shoal_ids::Entity;

use crate::World;

impl World {
    /// The entity's components, with their values where the type is `Debug`. Print it with `{}`.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// assert!(world.inspect(knight)?.to_string().contains("Hp(10)"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn inspect(&self, entity: Entity) -> Result<EntityInfo<'_>, NoSuchEntity> {
        Ok(self.store.inspect(entity)?.named(self.names().get(entity)))
    }

    /// A view of every page but the transient components', for a
    /// [`PageCursor`](shoal_ent::PageCursor) to read. It copies no value.
    #[doc(hidden)]
    pub fn contents(&self) -> Contents<'_> {
        self.store.contents()
    }

    /// The rows, chunks and bytes of each archetype and sparse set. Print it with `{}`.
    pub fn inspect_storage(&self) -> StorageInfo<'_> {
        self.store.inspect_storage()
    }
}
