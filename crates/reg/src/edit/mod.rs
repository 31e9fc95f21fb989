//! Structural edits: spawning and despawning entities, and adding and removing components.
//!
//! The store does the work. Each method here adds what only a world knows: the scene that a spawn
//! belongs to, the links that a despawn cuts, and who is to hear of the edit.

mod assembly;
mod batch;
mod bulk;
mod by_id;
mod cloning;
mod single;
mod together;
mod transfer;
mod tree;

pub use assembly::Assembly;
pub use batch::{Factory, Spawned};
pub use bulk::Select;
use shoal_ent::Selection;
pub use tree::Tree;

use crate::World;
use crate::history::OutsideHistory;

/// Memory that edits reuse, so that they allocate nothing once warm.
#[derive(Default)]
pub(crate) struct EditBuffers {
    /// The rows of the bulk edit that is being put together.
    selection: Selection,
    /// The handles of the last batch.
    spawned: batch::BatchHandles,
}

impl OutsideHistory for EditBuffers {}

impl World {
    /// Reports the store's journal to observers, removal logs, indexes and pools. Every structural
    /// edit ends by passing its result through here.
    #[inline(always)]
    pub(crate) fn finish_edit<R>(&mut self, result: R) -> R {
        if self.store.has_edits() {
            self.report_edits();
        }
        result
    }
}
