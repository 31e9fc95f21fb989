//! Building entities from type-erased columns, as prefabs and moves between worlds do.

use shoal_comp::{Bundle, Component};
use shoal_ent::{BundleBuilder, Values};
use shoal_ids::Entity;

use crate::World;

impl World {
    /// Makes several edits that observers hear of together, once all are done.
    #[doc(hidden)]
    pub fn assemble<R>(&mut self, work: impl FnOnce(&mut Assembly<'_>) -> R) -> R {
        let result = work(&mut Assembly(self));
        self.finish_edit(result)
    }
}

/// A world whose edits are not reported yet. Its methods panic on a dead entity.
#[derive(Debug)]
pub struct Assembly<'w>(pub(super) &'w mut World);

impl Assembly<'_> {
    /// Spawns entities with no components, in the current scene.
    pub fn spawn(&mut self, count: usize) -> Vec<Entity> {
        let mut spawned = Vec::with_capacity(count);
        self.0.store.spawn_batch(std::iter::repeat_n((), count), &mut spawned);
        self.0.add_to_current_scene(&spawned);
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
        let (store, mut bundles) = (&mut self.0.store, bundles.into_iter());
        let on_dead = &mut |entity| panic!("entity {entity} is not alive");
        // Observers hear of one entity's components together, as after single inserts.
        let run = if store.watches::<B>() { 1 } else { entities.len().max(1) };
        entities.chunks(run).for_each(|run| store.insert_each(run, &mut bundles, on_dead));
    }

    /// Attaches a new entity to another.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        self.0.set_parent(child, parent).expect("both are new, and of one scene");
    }
}
