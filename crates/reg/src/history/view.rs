//! One view of a live world or of a snapshot, from which saves, checksums and patches are written.

use shoal_comp::Descriptor;
use shoal_ent::Contents;
use shoal_persist::__private::{Sections, check_names};
use shoal_persist::SaveError;

use super::{KeptEntries, names};
use crate::change::CursorTable;
use crate::event::QueuesView;
use crate::resource::ResourceView;
use crate::{Snapshot, World};

/// All of a world's state that is not transient. Each subsystem fills in its own part.
pub(crate) struct StateView<'a> {
    pub(crate) contents: Contents<'a>,
    pub(crate) resources: Vec<ResourceView<'a>>,
    pub(crate) queues: QueuesView<'a>,
    pub(crate) cursors: CursorTable,
    pub(crate) kept: KeptEntries,
}

impl<'a> StateView<'a> {
    fn new(contents: Contents<'a>) -> Self {
        let (queues, cursors, kept) = Default::default();
        Self { contents, resources: Vec::new(), queues, cursors, kept }
    }

    /// Fails if two of the world's types share a save name.
    pub(crate) fn of_world(world: &'a World) -> Result<Self, SaveError> {
        world.check_save_names()?;
        let mut view = Self::new(world.store.contents());
        world.save_subsystems(&mut view);
        Ok(view)
    }

    /// The names are not checked: the world has all the same types, and is checked instead.
    pub(super) fn of_snapshot(snapshot: &'a Snapshot) -> Self {
        let mut view = Self::new(snapshot.store.contents());
        snapshot.subsystems.save(&mut view);
        view
    }

    /// Adds the resources to `sections`.
    pub(super) fn with_resources(&self, mut sections: Sections) -> Result<Sections, SaveError> {
        for resource in &self.resources {
            sections.add(
                &names::resources_of(resource.scene),
                resource.descriptor,
                [resource.value],
            )?;
        }
        Ok(sections)
    }
}

impl World {
    /// The descriptor of every component, resource and event.
    pub(super) fn all_types(&self) -> impl Iterator<Item = &Descriptor> {
        let components = self.store.registry().iter().map(|(_, descriptor)| descriptor);
        components.chain(self.resources.descriptors()).chain(self.queues.descriptors())
    }

    pub(super) fn check_save_names(&self) -> Result<(), SaveError> {
        check_names(self.all_types())
    }
}
