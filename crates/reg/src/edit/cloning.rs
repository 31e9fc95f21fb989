//! Cloning an entity with its descendants.

use shoal_ent::{ComponentError, OwnedChunk};
use shoal_ids::{Entity, EntityMap};
use shoal_rel::Relations;

use crate::{CommandBuffer, World};

impl World {
    /// Spawns a copy of `entity` and of all its descendants, and gives the new root.
    ///
    /// Links and `#[entity]` fields that point within the tree point within the copy. Those that
    /// point outside stay, so the copy has the same parent and scene. Links from outside are not
    /// copied, nor are transient components. It counts as spawning the copies.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone)]
    /// struct Wields(#[entity] Entity);
    ///
    /// let mut world = World::new();
    /// let knight = world.spawn(());
    /// let sword = world.spawn_child(knight, ())?;
    /// world.insert(knight, Wields(sword))?;
    ///
    /// let twin = world.clone_entity(knight)?;
    /// assert_eq!(world.parent(world.get::<Wields>(twin).unwrap().0), Some(twin));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is dead, or a component is not `Clone`. Nothing has then changed.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity, ComponentError> {
        let originals: Vec<_> = std::iter::once(entity).chain(self.descendants(entity)).collect();
        let chunks = self.store.clone_components(&originals, &|it| !Relations::owns(it))?;
        Ok(self.assemble(|assembly| {
            // The tag of the original's scene is among the components.
            let copies = assembly.spawn_outside_scenes(originals.len());
            let map: EntityMap = originals.iter().copied().zip(copies.iter().copied()).collect();
            let mut follow = |old| map.get(old).unwrap_or(old);
            for OwnedChunk { mut entities, mut columns, .. } in chunks {
                entities.iter_mut().for_each(|entity| *entity = follow(*entity));
                for values in &mut columns {
                    let descriptor = assembly.world.store.registry().descriptor(values.component());
                    values.map_entities(descriptor, &mut follow);
                }
                assembly.insert_columns(&entities, columns);
            }
            let World { relations, store, .. } = &mut *assembly.world;
            assembly.links = relations.copy_links(store, &originals, &map);
            copies[0]
        }))
    }
}

impl CommandBuffer {
    /// Spawns a copy of `entity` and its descendants, and gives its root the components of `bundle`.
    pub fn clone_entity<B: shoal_comp::Bundle>(&mut self, entity: Entity, bundle: B) {
        self.attempt("clone_entity", move |world| {
            let copy = world.clone_entity(entity)?;
            Ok::<(), ComponentError>(world.insert(copy, bundle)?)
        });
    }
}
