//! The list of loaded scenes, and reading it.

use shoal_comp::Describe;
use shoal_orch::{Context, Setup, SystemParam};

use super::path::{is_within, path_of_tag};
use crate::{Resource, World};

/// The scenes in the order loaded. As a resource it rolls back and is saved with the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct SceneTable {
    pub(super) scenes: Vec<SceneInfo>,
    /// How many were ever loaded.
    pub(super) loads: u64,
}

#[cfg(feature = "persist")]
impl SceneTable {
    /// The scenes, in the order loaded.
    pub(crate) fn scenes(&self) -> &[SceneInfo] {
        &self.scenes
    }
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
    pub(super) tag: String,
    pub(super) definition: String,
    pub(super) scope: u64,
    pub(super) paused: bool,
    pub(super) started: bool,
}

impl SceneInfo {
    /// Its name, after those of the scenes that it is nested in: `level/cellar`.
    pub fn path(&self) -> &str {
        path_of_tag(&self.tag).unwrap_or_default()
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
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// let mut world = World::new();
/// world.load_scene("level", "room")?;
/// world.load_scene("level/cellar", "room")?;
/// world.pause_scene("level")?;
/// assert!(world.scenes().is_paused("level/cellar"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Scenes<'w> {
    pub(super) all: &'w [SceneInfo],
    pub(super) scope: Option<u64>,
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
