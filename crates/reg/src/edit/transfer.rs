//! Moving entities from one world to another.

use shoal_comp::{NameTaken, Registry};
use shoal_ent::{OwnedChunk, Values};
use shoal_ids::{ComponentId, Entity, EntityMap};

use super::Assembly;
use crate::World;

impl World {
    /// Moves entities to another world, and gives the new handle of each old one.
    ///
    /// What a despawn would take along, such as children, moves too. Links and `#[entity]` fields
    /// among those that move follow them; other links are cut, and other handles go dead. Dead and
    /// repeated handles are ignored. The entities leave their scenes, and no `on_remove` runs.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let (mut lobby, mut arena) = (World::new(), World::new());
    /// let knight = lobby.spawn(Hp(10));
    /// let moved = lobby.move_entities(&[knight], &mut arena)?;
    /// assert_eq!(arena.get::<Hp>(moved.get(knight).unwrap()), Some(&Hp(10)));
    /// assert!(lobby.is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the worlds define one run-time component in different ways. Nothing has then changed.
    pub fn move_entities(
        &mut self,
        entities: &[Entity],
        to: &mut World,
    ) -> Result<EntityMap, NameTaken> {
        let ids = to.translate(self.store.registry())?;
        let chunks = self.relations.extract(&mut self.store, entities);
        let moved = to.receive(chunks, &ids);
        to.finish_edit(());
        Ok(self.finish_edit(moved))
    }

    /// This world's id for each component of `registry` but the tags of scenes.
    fn translate(&mut self, registry: &Registry) -> Result<Vec<Option<ComponentId>>, NameTaken> {
        let ids = registry.iter().map(|(_, theirs)| {
            if theirs.is_scene_tag() {
                return Ok(None);
            }
            self.store.adopt_component(theirs).map(Some)
        });
        ids.collect()
    }

    /// Spawns the chunks' entities under new handles. Columns whose entry in `ids` is `None` are
    /// dropped. The caller reports the edits.
    fn receive(&mut self, chunks: Vec<OwnedChunk>, ids: &[Option<ComponentId>]) -> EntityMap {
        // Chunks of sparse components list their entities again.
        let is_sparse = |values: &Values| {
            let id = ids[values.component().index()];
            id.is_some_and(|id| !self.store.registry().descriptor(id).storage().is_table())
        };
        let of_tables = chunks.iter().filter(|chunk| !chunk.columns.iter().any(is_sparse));
        let old: Vec<Entity> = of_tables.flat_map(|chunk| &chunk.entities).copied().collect();
        let spawned = Assembly::new(self).spawn(old.len());
        let map: EntityMap = old.into_iter().zip(spawned.iter().copied()).collect();
        let mut follow = |old| map.get(old).unwrap_or(Entity::PLACEHOLDER);
        // Backwards, so that rows leave from the end and the rest stay in order.
        for OwnedChunk { mut entities, mut columns, .. } in chunks.into_iter().rev() {
            entities.iter_mut().for_each(|entity| *entity = follow(*entity));
            columns.retain_mut(|values| {
                let Some(id) = ids[values.component().index()] else { return false };
                values.set_component(id);
                values.map_entities(self.store.registry().descriptor(id), &mut follow);
                true
            });
            Assembly::new(self).insert_columns(&entities, columns);
        }
        self.relations.adopt(&mut self.store, &spawned);
        map
    }
}
