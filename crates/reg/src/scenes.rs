//! Which scenes a world has: loading, pausing and unloading them, and their resources.

use std::any::Any;
use std::fmt;

use shoal_comp::Describe;
use shoal_ids::Entity;
use shoal_orch::{Context, Setup, SystemParam};

use crate::{CommandBuffer, Resource, World};

/// What the name of a scene's tag starts with. Its path follows.
pub(crate) const TAG: &str = "shoal:scene:";

/// The scenes in the order loaded. As a resource it rolls back and is saved with the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct SceneTable {
    pub(crate) scenes: Vec<SceneInfo>,
    /// How many were ever loaded.
    pub(crate) loads: u64,
}

impl Resource for SceneTable {
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        #[cfg(feature = "persist")]
        let describe = shoal_persist::saveable(describe, 1, &[]).saved_as("shoal:scenes");
        describe.cloneable()
    }
}

/// One loaded scene.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneInfo {
    pub(crate) tag: String,
    pub(crate) definition: String,
    pub(crate) scope: u64,
    pub(crate) paused: bool,
    pub(crate) started: bool,
}

impl SceneInfo {
    /// Its name, after those of the scenes that it is nested in: `level/cellar`.
    pub fn path(&self) -> &str {
        self.tag.strip_prefix(TAG).unwrap_or_default()
    }

    /// The name of the definition from which an app takes its systems.
    pub fn definition(&self) -> &str {
        &self.definition
    }

    /// The number that makes a system this scene's, given to `in_scope`. No later load reuses it.
    #[doc(hidden)]
    pub fn scope(&self) -> u64 {
        self.scope
    }

    /// Whether its startup systems have run.
    pub fn is_started(&self) -> bool {
        self.started
    }
}

/// Reads which scenes are loaded. It is a system parameter.
#[derive(Clone, Copy, Debug)]
pub struct Scenes<'w> {
    all: &'w [SceneInfo],
    scope: Option<u64>,
}

impl<'w> Scenes<'w> {
    /// Every scene, in the order loaded.
    pub fn iter(&self) -> impl Iterator<Item = &'w SceneInfo> + use<'w> {
        self.all.iter()
    }

    /// The scene at `path`.
    pub fn get(&self, path: &str) -> Option<&'w SceneInfo> {
        self.iter().find(|scene| scene.path() == path)
    }

    /// The scene of the system that asks.
    pub fn own(&self) -> Option<&'w SceneInfo> {
        self.with_scope(self.scope?)
    }

    /// Whether the scene at `path`, or one that it is nested in, is paused.
    pub fn is_paused(&self, path: &str) -> bool {
        self.iter().any(|scene| scene.paused && is_within(path, scene.path()))
    }

    pub(crate) fn with_scope(&self, scope: u64) -> Option<&'w SceneInfo> {
        self.iter().find(|scene| scene.scope == scope)
    }
}

// SAFETY: the table changes only while the world is borrowed exclusively.
unsafe impl SystemParam<World> for Scenes<'_> {
    #[doc(hidden)]
    type Cache = Option<u64>;
    type Item<'w> = Scenes<'w>;

    fn init(_: &mut World, setup: &mut Setup) -> Option<u64> {
        setup.scope()
    }

    unsafe fn fetch<'w>(scope: &'w mut Option<u64>, context: Context<'w, World>) -> Scenes<'w> {
        Scenes { scope: *scope, ..context.state().scenes() }
    }
}

impl World {
    /// The scenes that are loaded.
    pub fn scenes(&self) -> Scenes<'_> {
        let all = self.get_resource::<SceneTable>().map_or(&[][..], |table| &table.scenes);
        Scenes { all, scope: None }
    }

    /// Adds an empty scene. A path such as `level/cellar` nests it in `level`.
    ///
    /// An app gives it the systems of the definition so named before its next phase.
    pub fn load_scene(&mut self, path: &str, definition: &str) -> Result<(), SceneError> {
        self.check_vacant(path)?;
        self.push_scene(path, definition);
        Ok(())
    }

    pub(crate) fn push_scene(&mut self, path: &str, definition: &str) -> &mut SceneInfo {
        // A restore or load that ended an earlier scene here leaves its unsaved resources.
        drop(self.take_scene_resources(path));
        self.scene_tag(path);
        self.init_resource::<SceneTable>();
        let table = self.resource_mut::<SceneTable>();
        table.loads += 1;
        table.scenes.push_mut(SceneInfo {
            tag: [TAG, path].concat(),
            definition: definition.to_owned(),
            scope: table.loads,
            paused: false,
            started: false,
        })
    }

    fn take_scene_resources(&mut self, path: &str) -> Vec<Box<dyn Any + Send + Sync>> {
        let slots = self.resources.slots.iter_mut();
        let own = slots.filter(|slot| slot.scene.as_deref().is_some_and(|of| is_within(of, path)));
        own.filter_map(|slot| slot.value.get_mut().take()).collect()
    }

    /// Removes a scene and those nested in it, with their entities and resources.
    pub fn unload_scene(&mut self, path: &str) -> Result<(), SceneError> {
        self.scene(path)?;
        let scenes = &mut self.resource_mut::<SceneTable>().scenes;
        let gone: Vec<_> = scenes.extract_if(.., |scene| is_within(scene.path(), path)).collect();
        gone.iter().for_each(|scene| self.cursors.forget_scope(scene.scope));
        let _dropped_last = self.take_scene_resources(path);
        let tags: Vec<_> = gone.iter().map(|scene| self.scene_tag(scene.path())).collect();
        self.select_tagged(&tags).despawn();
        Ok(())
    }

    /// Stops the simulation systems of a scene and of those nested in it.
    pub fn pause_scene(&mut self, path: &str) -> Result<(), SceneError> {
        self.scene_mut(path).map(|scene| scene.paused = true)
    }

    /// Lets a scene's systems go on, unless a scene that it is nested in is paused.
    pub fn resume_scene(&mut self, path: &str) -> Result<(), SceneError> {
        self.scene_mut(path).map(|scene| scene.paused = false)
    }

    /// Notes that the scene's startup systems have run.
    #[doc(hidden)]
    pub fn mark_scene_started(&mut self, path: &str) -> Result<(), SceneError> {
        self.scene_mut(path).map(|scene| scene.started = true)
    }

    /// The path of the entity's scene. It has none if it lives in the root, or is dead.
    pub fn scene_of(&self, entity: Entity) -> Option<&str> {
        self.components(entity).ok()?.find_map(|(_, component)| component.name().strip_prefix(TAG))
    }

    /// Gives a scene its own `T`, which its systems, and those of scenes within it, get in place
    /// of an outer one. Returns the scene's own value that it replaces.
    pub fn insert_scene_resource<T: Resource>(
        &mut self,
        path: &str,
        value: T,
    ) -> Result<Option<T>, SceneError> {
        self.scene(path)?;
        let slot = self.resources.register_in::<T>(Some(path));
        let slot = &mut self.resources.slots[slot];
        slot.touch(self.store.tick());
        let old = slot.value.get_mut().replace(Box::new(value));
        Ok(old.and_then(|old| old.downcast().ok()).map(|old| *old))
    }

    /// The `T` that the scene's systems get: its own, or else the nearest outer one.
    pub fn scene_resource<T: Resource>(&self, path: &str) -> Option<&T> {
        self.scenes().get(path)?;
        // SAFETY: the slot is `T`'s, and whoever holds `&World` runs beside no writer.
        unsafe { self.resources.nearest(self.resources.find_in::<T>(path)?).get() }
    }

    /// The same, to write. This counts as a change.
    pub fn scene_resource_mut<T: Resource>(&mut self, path: &str) -> Option<&mut T> {
        self.scenes().get(path)?;
        // SAFETY: the slot is `T`'s, and the world is borrowed exclusively.
        unsafe {
            self.resources.nearest(self.resources.find_in::<T>(path)?).write(self.store.tick())
        }
    }

    pub(crate) fn scene(&self, path: &str) -> Result<&SceneInfo, SceneError> {
        self.scenes().get(path).ok_or_else(|| SceneError::NotLoaded(path.to_owned()))
    }

    pub(crate) fn scene_mut(&mut self, path: &str) -> Result<&mut SceneInfo, SceneError> {
        let scenes = self.get_resource_mut::<SceneTable>().into_iter();
        let found = scenes.flat_map(|table| &mut table.scenes).find(|scene| scene.path() == path);
        found.ok_or_else(|| SceneError::NotLoaded(path.to_owned()))
    }

    /// Checks that a scene can be added at `path`.
    pub(crate) fn check_vacant(&self, path: &str) -> Result<(), SceneError> {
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

pub(crate) fn is_path(path: &str) -> bool {
    !path.split('/').any(str::is_empty)
}

/// The path of the scene that the one at `path` is nested in.
pub(crate) fn outer(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(outer, _)| outer)
}

/// Whether `path` is `scene`'s, or that of a scene within it.
pub(crate) fn is_within(path: &str, scene: &str) -> bool {
    path.strip_prefix(scene).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A path that does not suit the call. Nothing has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SceneError {
    /// No scene is at this path.
    NotLoaded(String),
    /// A scene is at this path already.
    Loaded(String),
    /// The path has an empty name in it.
    BadPath(String),
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotLoaded(path) => write!(f, "there is no scene `{path}`; load it first"),
            Self::Loaded(path) => {
                write!(f, "scene `{path}` is loaded; unload it, or pick another path")
            }
            Self::BadPath(path) => write!(f, "`{path}` is not a scene's path; join names with `/`"),
        }
    }
}

impl std::error::Error for SceneError {}
