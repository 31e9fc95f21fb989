//! The list of loaded scenes, and reading it.

use std::sync::Arc;

use hashbrown::HashSet;
use shoal_chunk::new_identity;
use shoal_comp::Describe;
use shoal_orch::{Context, Setup, SystemParam};

use super::path::{is_within, outer, path_of_tag};
use crate::{Resource, World};

/// The scenes in the order loaded. As a resource it rolls back and is saved with the rest.
#[derive(Clone, Default)]
pub(crate) struct SceneTable {
    /// Their scopes rise. Shared, since every snapshot clones the table and it seldom changes.
    scenes: Arc<Vec<SceneInfo>>,
    /// How many were ever loaded.
    pub(super) loads: u64,
    /// See [`Scenes::edition`].
    edition: u64,
}

impl SceneTable {
    /// The scenes, in the order loaded.
    #[cfg(feature = "persist")]
    pub(crate) fn scenes(&self) -> &[SceneInfo] {
        &self.scenes
    }

    /// The scenes, to change. After a change to what is paused, call [`Self::pass_pauses_down`].
    pub(super) fn scenes_mut(&mut self) -> &mut Vec<SceneInfo> {
        self.edition = new_identity();
        Arc::make_mut(&mut self.scenes)
    }

    /// Works out which scenes are halted. A scene is listed after the one that it is nested in.
    pub(super) fn pass_pauses_down(&mut self) {
        let mut halted = HashSet::new();
        for scene in Arc::make_mut(&mut self.scenes) {
            let path = path_of_tag(&scene.tag).unwrap_or_default();
            scene.halted = scene.paused || outer(path).is_some_and(|outer| halted.contains(outer));
            halted.extend(scene.halted.then_some(path));
        }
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
    /// Whether this scene, or one that it is nested in, is paused.
    pub(super) halted: bool,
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

    /// What [`Scenes::is_paused`] gives for this scene, with no search.
    #[doc(hidden)]
    pub fn is_halted(&self) -> bool {
        self.halted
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
    all: &'w [SceneInfo],
    edition: u64,
    scope: Option<u64>,
}

impl<'w> Scenes<'w> {
    pub(super) fn of(table: Option<&'w SceneTable>) -> Self {
        let (all, edition) = table.map_or((&[][..], 0), |table| (&table.scenes[..], table.edition));
        Self { all, edition, scope: None }
    }

    /// A number that only equal lists of scenes share, in any world. It is zero before the first load.
    #[doc(hidden)]
    pub fn edition(&self) -> u64 {
        self.edition
    }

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
        Some(&self.all[self.all.binary_search_by_key(&scope, SceneInfo::scope).ok()?])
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
