//! Cloning an entity with its descendants.

use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, Descriptor};
use shoal_ent::{ComponentError, NoSuchEntity, OwnedChunk};
use shoal_ids::{Entity, EntityMap};
use shoal_rel::Relations;

use crate::{CommandBuffer, Spawner, World};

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
        self.clone_entity_with(entity, ())
    }

    /// As [`clone_entity`](Self::clone_entity), where the new root gets the components of `bundle`
    /// in place of copies. Observers see it with those.
    pub fn clone_entity_with<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<Entity, ComponentError> {
        self.clone_onto(entity, None, bundle)
    }

    /// The copy of `entity` itself is `root`, if that is given: an entity that was reserved for it.
    fn clone_onto<B: Bundle>(
        &mut self,
        entity: Entity,
        root: Option<Entity>,
        bundle: B,
    ) -> Result<Entity, ComponentError> {
        let originals: Vec<_> = std::iter::once(entity).chain(self.descendants(entity)).collect();
        let mut given = Vec::new();
        B::Parts::visit(0, &mut |key, _| given.push(Some(key.type_id())));
        let is_copied = |it: &Descriptor| !Relations::owns(it);
        let is_copied_to_root = |it: &Descriptor| is_copied(it) && !given.contains(&it.type_id());
        let mut chunks = self.store.clone_components(&originals[..1], &is_copied_to_root)?;
        chunks.extend(self.store.clone_components(&originals[1..], &is_copied)?);
        // The tag of the original's scene is among the components, and an entity has only one.
        if let Some((root, tag)) = root.and_then(|root| Some((root, self.scene_tag_of(root)?))) {
            self.store.remove_by_id(root, tag)?;
        }
        Ok(self.assemble(|assembly| {
            let mut copies = Vec::from_iter(root);
            assembly.adopt(&copies);
            copies.extend(assembly.spawn_outside_scenes(originals.len() - copies.len()));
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
            assembly.insert_each(&copies[..1], vec![bundle]);
            let World { relations, store, .. } = &mut *assembly.world;
            assembly.links = relations.copy_links(store, &originals, &map);
            copies[0]
        }))
    }
}

impl CommandBuffer {
    /// Spawns a copy of `entity` and its descendants. [`Spawner::clone_entity`] also gives its handle.
    pub fn clone_entity(&mut self, entity: Entity) {
        self.clone_entity_with(entity, ());
    }

    /// As [`clone_entity`](Self::clone_entity), where the new root gets the components of `bundle`.
    pub fn clone_entity_with<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.attempt("clone_entity", move |world| {
            world.clone_entity_with(entity, bundle).map(drop)
        });
    }
}

impl Spawner<'_> {
    /// Records the cloning of `entity` and its descendants, and gives the new root's handle now. If
    /// no copy can be made, that is reported and the handle is dead.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_query::*, shoal_reg::*};
    /// let mut world = World::new();
    /// let template = world.spawn((Name::new("template"), Disabled));
    /// let orc = world.run_system(move |mut spawner: Spawner, mut commands: Commands| {
    ///     let orc = spawner.clone_entity_with(&mut commands, template, Name::new("orc"));
    ///     commands.select_tree(orc).remove::<Disabled>();
    ///     orc
    /// })?;
    /// assert_eq!(world.query::<&Name>().get(orc)?.as_str(), "orc");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn clone_entity(&mut self, commands: &mut CommandBuffer, entity: Entity) -> Entity {
        self.clone_entity_with(commands, entity, ())
    }

    /// As [`clone_entity`](Self::clone_entity), where the new root gets the components of `bundle`.
    pub fn clone_entity_with<B: Bundle>(
        &mut self,
        commands: &mut CommandBuffer,
        entity: Entity,
        bundle: B,
    ) -> Entity {
        let root = self.reserve();
        commands.attempt("clone_entity", move |world| {
            if !world.contains(root) {
                return Err(NoSuchEntity::new(root).into());
            }
            let cloned = world.clone_onto(entity, Some(root), bundle);
            cloned.map(drop).inspect_err(|_| _ = world.despawn(root))
        });
        root
    }
}
