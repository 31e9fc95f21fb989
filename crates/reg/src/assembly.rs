//! Building entities from type-erased columns: for prefabs, and for moves between worlds.

use shoal_comp::{Bundle, Component, NameTaken, Registry};
use shoal_ent::{BundleBuilder, OwnedChunk, Values};
use shoal_ids::{ComponentId, Entity, EntityMap};

use crate::World;
use crate::scenes::TAG;

impl World {
    /// Moves entities to another world, and gives the new handle of each old one.
    ///
    /// What a despawn would take along, such as children, moves too. Links and `#[entity]` fields
    /// among those that move follow them; other links are cut, and other handles go dead. Dead and
    /// repeated handles are ignored. The entities leave their scenes, and no `on_remove` runs.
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
        to.edited(());
        Ok(self.edited(moved))
    }

    /// This world's id for each component of `registry` but the tags of scenes.
    pub(crate) fn translate(
        &mut self,
        registry: &Registry,
    ) -> Result<Vec<Option<ComponentId>>, NameTaken> {
        let ids = registry.iter().map(|(_, theirs)| {
            if theirs.name().starts_with(TAG) {
                return Ok(None);
            }
            let same = self.component_named(theirs.name()).filter(|&id| {
                let ours = self.store.registry().descriptor(id);
                (ours.type_id(), ours.layout(), ours.storage())
                    == (theirs.type_id(), theirs.layout(), theirs.storage())
            });
            same.map_or_else(|| self.store.define_component(theirs.clone()), Ok).map(Some)
        });
        ids.collect()
    }

    /// Spawns the chunks' entities under new handles. Columns whose entry in `ids` is `None` are
    /// dropped. The caller reports the edits.
    pub(crate) fn receive(
        &mut self,
        chunks: Vec<OwnedChunk>,
        ids: &[Option<ComponentId>],
    ) -> EntityMap {
        // Chunks of sparse components list their entities again.
        let is_sparse = |values: &Values| {
            let id = ids[values.component().index()];
            id.is_some_and(|id| !self.store.registry().descriptor(id).storage().is_table())
        };
        let of_tables = chunks.iter().filter(|chunk| !chunk.columns.iter().any(is_sparse));
        let old: Vec<Entity> = of_tables.flat_map(|chunk| &chunk.entities).copied().collect();
        let spawned = Assembly(self).spawn(old.len());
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
            Assembly(self).insert_columns(&entities, columns);
        }
        self.relations.adopt(&mut self.store, &spawned);
        map
    }

    /// Makes several edits that observers hear of together, once all are done.
    #[doc(hidden)]
    pub fn assemble<R>(&mut self, work: impl FnOnce(&mut Assembly<'_>) -> R) -> R {
        let result = work(&mut Assembly(self));
        self.edited(result)
    }
}

/// A world whose edits are not reported yet. Its methods panic on a dead entity.
#[derive(Debug)]
pub struct Assembly<'w>(&'w mut World);

impl Assembly<'_> {
    /// Spawns entities with no components, in the current scene.
    pub fn spawn(&mut self, count: usize) -> Vec<Entity> {
        let mut spawned = Vec::with_capacity(count);
        self.0.store.spawn_batch(std::iter::repeat_n((), count), &mut spawned);
        self.0.land(&spawned);
        spawned
    }

    /// An empty column with room for `rows`, which is at most a chunk's.
    pub fn column<T: Component>(&mut self, rows: usize) -> Values {
        let id = self.0.store.register::<T>();
        Values::new(id, self.0.store.registry().descriptor(id), rows)
    }

    /// Gives each entity its row of the columns.
    pub fn insert_columns(&mut self, entities: &[Entity], columns: Vec<Values>) {
        self.0.store.insert_values(entities, columns).expect("the columns fit the entities");
    }

    /// Gives the entity the builder's components.
    pub fn insert_built(&mut self, entity: Entity, builder: &mut BundleBuilder) {
        self.0.store.insert_built(entity, builder).expect("the entity is alive");
    }

    /// Gives each entity a bundle, in bulk where that is possible.
    pub fn insert_each<B: Bundle>(&mut self, entities: &[Entity], bundles: Vec<B>) {
        let mut bundles = bundles.into_iter();
        if !self.0.store.insert_each(entities, &mut bundles) {
            for (&entity, bundle) in entities.iter().zip(bundles) {
                self.0.store.insert(entity, bundle).expect("the entity is alive");
            }
        }
    }

    /// Attaches a new entity to another.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        self.0.set_parent(child, parent).expect("both are new, and of one scene");
    }
}
