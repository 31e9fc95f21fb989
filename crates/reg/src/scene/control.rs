//! Loading, pausing and unloading scenes, at once or by command.

use shoal_ids::Entity;

use super::path::{is_path, is_within, outer, path_of_tag, tag_name};
use super::table::SceneTable;
use crate::{CommandBuffer, Resource, SceneError, SceneInfo, Scenes, World};

impl World {
    /// The scenes that are loaded.
    pub fn scenes(&self) -> Scenes<'_> {
        Scenes::of(self.get_resource())
    }

    /// Adds an empty scene. A path such as `level/cellar` nests it in `level`.
    ///
    /// An app gives it the systems of the definition so named before its next phase.
    pub fn load_scene(&mut self, path: &str, definition: &str) -> Result<(), SceneError> {
        self.check_vacant(path)?;
        self.push_scene(path, definition);
        Ok(())
    }

    pub(super) fn push_scene(&mut self, path: &str, definition: &str) -> &mut SceneInfo {
        // A restore or load that ended an earlier scene here leaves its unsaved resources.
        drop(self.resources.take_within(path));
        self.scene_tag(path);
        self.init_resource::<SceneTable>();
        let halted = outer(path).is_some_and(|outer| self.scenes().is_paused(outer));
        let table = self.resource_mut::<SceneTable>();
        table.loads += 1;
        let scope = table.loads;
        table.scenes_mut().push_mut(SceneInfo {
            tag: tag_name(path),
            definition: definition.to_owned(),
            scope,
            paused: false,
            halted,
            started: false,
        })
    }

    /// Removes a scene and those nested in it, with their entities and resources.
    ///
    /// It costs one bulk despawn.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// world.load_scene("cellar", "room")?;
    /// let rat = world.in_scene("cellar", |world| world.spawn(Hp(1)))?;
    /// assert_eq!(world.scene_of(rat), Some("cellar"));
    /// world.unload_scene("cellar")?;
    /// assert!(!world.contains(rat));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn unload_scene(&mut self, path: &str) -> Result<(), SceneError> {
        self.scene(path)?;
        let scenes = self.resource_mut::<SceneTable>().scenes_mut();
        let gone: Vec<_> = scenes.extract_if(.., |scene| is_within(scene.path(), path)).collect();
        gone.iter().for_each(|scene| self.cursors.end_scope(scene.scope, &scene.definition));
        let _dropped_last = self.resources.take_within(path);
        let tags: Vec<_> = gone.iter().map(|scene| self.scene_tag(scene.path())).collect();
        self.select_tagged(&tags).despawn();
        Ok(())
    }

    /// Stops the simulation systems of a scene and of those nested in it.
    pub fn pause_scene(&mut self, path: &str) -> Result<(), SceneError> {
        self.set_paused(path, true)
    }

    /// Lets a scene's systems go on, unless a scene that it is nested in is paused.
    pub fn resume_scene(&mut self, path: &str) -> Result<(), SceneError> {
        self.set_paused(path, false)
    }

    fn set_paused(&mut self, path: &str, paused: bool) -> Result<(), SceneError> {
        self.scene_mut(path)?.paused = paused;
        self.resource_mut::<SceneTable>().pass_pauses_down();
        Ok(())
    }

    /// Notes that the scene's startup systems have run.
    #[doc(hidden)]
    pub fn mark_scene_started(&mut self, path: &str) -> Result<(), SceneError> {
        self.scene_mut(path).map(|scene| scene.started = true)
    }

    /// The path of the entity's scene. It has none if it lives in the root, or is dead.
    pub fn scene_of(&self, entity: Entity) -> Option<&str> {
        let mut components = self.components(entity).ok()?;
        path_of_tag(components.find(|(_, component)| component.is_scene_tag())?.1.name())
    }

    pub(crate) fn scene(&self, path: &str) -> Result<&SceneInfo, SceneError> {
        self.scenes().get(path).ok_or_else(|| SceneError::NotLoaded(path.to_owned()))
    }

    fn scene_mut(&mut self, path: &str) -> Result<&mut SceneInfo, SceneError> {
        let scenes = self.get_resource_mut::<SceneTable>().into_iter();
        let found = scenes.flat_map(SceneTable::scenes_mut).find(|scene| scene.path() == path);
        found.ok_or_else(|| SceneError::NotLoaded(path.to_owned()))
    }

    /// Checks that a scene can be added at `path`.
    pub(super) fn check_vacant(&self, path: &str) -> Result<(), SceneError> {
        if !is_path(path) {
            return Err(SceneError::BadPath(path.to_owned()));
        }
        if self.scenes().get(path).is_some() {
            return Err(SceneError::Loaded(path.to_owned()));
        }
        outer(path).map_or(Ok(()), |outer| self.scene(outer).map(drop))
    }
}

/// Each of these records what the [`World`] method of the same name does. One that fails is
/// skipped and [reported](crate::CommandReport).
impl CommandBuffer {
    /// Adds an empty scene.
    pub fn load_scene(&mut self, path: impl Into<String>, definition: impl Into<String>) {
        let (path, definition) = (path.into(), definition.into());
        self.attempt("load_scene", move |world| world.load_scene(&path, &definition));
    }

    /// Removes a scene and those nested in it.
    pub fn unload_scene(&mut self, path: impl Into<String>) {
        let path = path.into();
        self.attempt("unload_scene", move |world| world.unload_scene(&path));
    }

    /// Stops a scene's simulation systems.
    pub fn pause_scene(&mut self, path: impl Into<String>) {
        let path = path.into();
        self.attempt("pause_scene", move |world| world.pause_scene(&path));
    }

    /// Lets a scene's systems go on.
    pub fn resume_scene(&mut self, path: impl Into<String>) {
        let path = path.into();
        self.attempt("resume_scene", move |world| world.resume_scene(&path));
    }

    /// Gives the scene of the system that records this its own `T`. Outside any, it is the root's.
    pub fn insert_scene_resource<T: Resource>(&mut self, value: T) {
        self.attempt("insert_scene_resource", |world| {
            let Some(path) = world.current_scene().map(str::to_owned) else {
                world.insert_resource(value);
                return Ok(());
            };
            world.insert_scene_resource(&path, value).map(drop)
        });
    }
}
