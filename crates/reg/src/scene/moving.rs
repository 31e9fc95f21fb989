//! Moving entities from one scene to another.

use shoal_ent::NoSuchEntity;
use shoal_ids::Entity;

use crate::{CommandBuffer, SceneError, World};

impl World {
    /// Moves `entity`, with all that its despawn would take, to the scene at `path`, or to the root
    /// if that is `None`. Handles and components stay.
    ///
    /// No link may cross scenes, so those to and from entities that are left in another are cut.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
    /// let mut world = World::new();
    /// world.load_scene("cave", "level")?;
    /// let hero = world.in_scene("cave", |world| world.spawn(()))?;
    /// world.move_to_scene(hero, None)?;
    /// world.unload_scene("cave")?;
    /// assert!(world.contains(hero));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn move_to_scene(&mut self, entity: Entity, path: Option<&str>) -> Result<(), SceneError> {
        let new = path.map(|path| self.tag_of(path)).transpose()?;
        if !self.contains(entity) {
            return Err(SceneError::NoSuchEntity(NoSuchEntity::new(entity)));
        }
        let old = self.scene_tag_of(entity);
        if old == new {
            return Ok(());
        }
        let moving = self.relations.with_dependents(&[entity]);
        let links = self.relations.links_of(&moving).into_iter();
        let crossing: Vec<_> = links.filter(|(_, inside)| !inside).map(|(link, _)| link).collect();
        self.relations.cut_all(&mut self.store, &crossing);
        for entity in moving {
            const ALIVE: &str = "the entity is alive, and a scene's tag has no bytes";
            old.into_iter().for_each(|tag| self.store.remove_by_id(entity, tag).expect(ALIVE));
            new.into_iter().for_each(|tag| self.store.insert_by_id(entity, tag, &[]).expect(ALIVE));
        }
        self.finish_link_edit(&crossing, &[]);
        Ok(())
    }

    /// The tag of the entity's scene, unless it is in the root or dead.
    pub(crate) fn scene_tag_of(&self, entity: Entity) -> Option<shoal_ids::ComponentId> {
        let mut components =
            self.components(entity).ok().filter(|_| self.membership.has_scenes())?;
        components.find(|(_, component)| component.is_scene_tag()).map(|(tag, _)| tag)
    }
}

impl CommandBuffer {
    /// Moves `entity`, with all that its despawn would take, to the scene at `path` or to the root.
    pub fn move_to_scene(&mut self, entity: Entity, path: Option<&str>) {
        let path = path.map(str::to_owned);
        self.attempt("move_to_scene", move |world| world.move_to_scene(entity, path.as_deref()));
    }
}
