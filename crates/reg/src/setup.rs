//! Which one-time set-ups, such as the builds of an app's plugins, a world's state has been through.

use std::any::TypeId;
use std::sync::Arc;

use shoal_ent::{SnapshotError, Store};

use crate::World;
use crate::history::TimeTravel;

/// The set-ups that are done, each named by a type.
#[derive(Clone, Default)]
pub(crate) struct Setups(Arc<Vec<TypeId>>);

impl World {
    /// Notes that the state has been through the set-up `id`. Snapshots and forks carry the note.
    #[doc(hidden)]
    pub fn mark_set_up(&mut self, id: TypeId) {
        if !self.is_set_up(id) {
            Arc::make_mut(&mut self.setups.0).push(id);
        }
    }

    /// Whether the state has been through the set-up `id`.
    #[doc(hidden)]
    pub fn is_set_up(&self, id: TypeId) -> bool {
        self.setups.0.iter().rev().any(|done| *done == id)
    }
}

/// A load changes nothing here: it keeps the unsaved resources that a set-up made.
impl TimeTravel for Setups {
    type Captured = Self;
    type Incoming = Self;

    fn capture(&self) -> Result<Self, SnapshotError> {
        Ok(self.clone())
    }

    fn prepare_restore(&self, captured: &Self) -> Result<Self, SnapshotError> {
        Ok(captured.clone())
    }

    fn prepare_foreign(&mut self, captured: &Self, _: &Store) -> Result<Self, SnapshotError> {
        Ok(captured.clone())
    }

    fn commit(&mut self, incoming: &mut Self, _: &mut Store) {
        std::mem::swap(self, incoming);
    }

    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        Ok(self.clone())
    }

    #[cfg(feature = "persist")]
    fn save<'a>(_: crate::history::Source<'a, Self>, _: &mut crate::history::StateView<'a>) {}

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, _: &mut crate::history::Loaded) -> Self {
        self.clone()
    }
}
