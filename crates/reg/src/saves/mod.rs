//! Saving, loading, comparing and patching a world.

mod compare;
mod load;
mod moment;
mod patch;
mod save;
mod scenes;

use shoal_persist::{Migrations, Readable};

pub use save::BackgroundSave;

use crate::World;

/// The names of the sections and entries that a world adds to its store's.
mod names {
    pub(super) const RESOURCES: &str = "resources";
    pub(super) const SCENE: &str = "scene";
    pub(super) const EVENTS: &str = "events";
    pub(super) const READERS: &str = "readers";
    pub(super) const PROGRESS: &str = "progress";
}

/// How far the simulation has got: its runs, its cursors, resources' stamps, and queues.
type Progress = (u64, Vec<(String, u64)>, Vec<(String, u32)>, Vec<SavedQueue>);

/// Whether it is of removals, its type's name, its first number, its marks, and any removals.
type SavedQueue = (bool, String, u64, Vec<(u64, u64)>, Vec<shoal_ids::Entity>);

/// What a world has been told about its saves.
#[derive(Clone, Default)]
pub(crate) struct Setup {
    migrations: Migrations,
}

impl World {
    /// As [`migrate`](crate::Register::migrate), by save name, which is how one field of a
    /// `Fields` struct is migrated: `"particle.x"`.
    pub fn migrate_named<Old: Readable, New: Send + Sync + 'static>(
        &mut self,
        name: &str,
        from: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        self.saves.migrations.add(name, from, convert);
    }
}
