//! Building entities from type-erased columns, as prefabs and moves between worlds do.

use std::any::TypeId;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use shoal_comp::{Bundle, Component, ComponentKey};
use shoal_ent::{BundleBuilder, Values};
use shoal_ids::Entity;
use shoal_rel::__private::AnyLink;

use crate::{ChildOf, World};

impl World {
    /// Makes several edits that observers hear of together, once all are done.
    #[doc(hidden)]
    pub fn assemble<R>(&mut self, work: impl FnOnce(&mut Assembly<'_>) -> R) -> R {
        let mut assembly = Assembly::new(self);
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut assembly)));
        let Assembly { new, links, .. } = assembly;
        let result = result.unwrap_or_else(|panic| {
            new.into_iter().for_each(|entity| _ = self.relations.despawn(&mut self.store, entity));
            resume_unwind(panic)
        });
        self.finish_link_edit(&[], &links);
        result
    }
}

/// A world whose edits are not reported yet. Its methods panic on a dead entity.
#[derive(Debug)]
pub struct Assembly<'w> {
    pub(super) world: &'w mut World,
    /// The entities to despawn if users' code panics before they are complete.
    new: Vec<Entity>,
    /// The links that observers are to hear of.
    pub(super) links: Vec<AnyLink>,
}

impl<'w> Assembly<'w> {
    /// An assembly whose caller reports the edits.
    pub(super) fn new(world: &'w mut World) -> Self {
        Self { world, new: Vec::new(), links: Vec::new() }
    }

    /// Spawns entities with no components, in the current scene.
    pub fn spawn(&mut self, count: usize) -> Vec<Entity> {
        let spawned = self.spawn_outside_scenes(count);
        self.world.add_to_current_scene(&spawned);
        spawned
    }

    pub(super) fn spawn_outside_scenes(&mut self, count: usize) -> Vec<Entity> {
        let mut spawned = Vec::with_capacity(count);
        self.world.store.spawn_batch(std::iter::repeat_n((), count), &mut spawned);
        self.adopt(&spawned);
        spawned
    }

    /// Spawns the builder's components, as a child in its parent's scene, or else in the current one.
    #[track_caller]
    pub(super) fn spawn_built(
        &mut self,
        builder: &mut BundleBuilder,
        parent: Option<Entity>,
    ) -> Entity {
        if let Some(tag) = parent.and_then(|parent| self.world.scene_tag_of(parent)) {
            builder.add_by_id(tag, &[]);
        }
        let entity = self.world.store.spawn_built(builder).expect("the components are typed");
        self.adopt(&[entity]);
        match parent {
            Some(parent) => self.set_parent(entity, parent),
            None => self.world.add_to_current_scene(&[entity]),
        }
        entity
    }

    /// Has these entities despawned if the assembly panics, as those that it spawns are.
    pub fn adopt(&mut self, entities: &[Entity]) {
        self.new.extend(entities);
    }

    /// A column of `rows` values for each component that those of `keys` require.
    #[track_caller]
    pub fn required_columns(&mut self, keys: &[ComponentKey], rows: usize) -> Vec<Values> {
        self.world.store.required_values(keys, rows)
    }

    /// An empty column with room for `rows`, which is at most a chunk's.
    pub fn column<T: Component>(&mut self, rows: usize) -> Values {
        let id = self.world.store.register::<T>();
        Values::new(id, self.world.store.registry().descriptor(id), rows)
    }

    /// Gives each entity its row of the columns.
    pub fn insert_columns(&mut self, entities: &[Entity], columns: Vec<Values>) {
        self.world.store.insert_values(entities, columns).expect("the columns fit the entities");
    }

    /// Gives the entity the builder's components.
    pub fn insert_built(&mut self, entity: Entity, builder: &mut BundleBuilder) {
        self.world.store.insert_built(entity, builder).expect("the entity is alive");
    }

    /// Gives each entity a bundle, in bulk where that is possible.
    pub fn insert_each<B: Bundle>(&mut self, entities: &[Entity], bundles: Vec<B>) {
        let (store, mut bundles) = (&mut self.world.store, bundles.into_iter());
        let on_dead = &mut |entity| panic!("entity {entity} is not alive");
        // Observers hear of one entity's components together, as after single inserts.
        let run = if store.watches::<B>() { 1 } else { entities.len().max(1) };
        entities.chunks(run).for_each(|run| store.insert_each(run, &mut bundles, on_dead));
    }

    /// Attaches a new entity to another.
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        let World { relations, store, .. } = &mut *self.world;
        relations
            .link(store, child, parent, ChildOf)
            .expect("both are alive, and the child is new");
        if self.world.observes_links::<ChildOf>() {
            self.links.push(AnyLink { kind: TypeId::of::<ChildOf>(), ends: [child, parent] });
        }
    }
}
