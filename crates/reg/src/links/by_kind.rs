//! Making and cutting links whose kind is known only at run time.

use std::any::Any;

use shoal_ids::Entity;
use shoal_rel::{LinkError, LinkKind};

use crate::World;

impl World {
    /// As [`link`](Self::link), with a clone of `data`. `ends` are the source and the target.
    ///
    /// # Panics
    /// If `data` is not of the kind's type.
    #[doc(hidden)]
    pub fn link_any(
        &mut self,
        kind: &LinkKind,
        ends: [Entity; 2],
        data: &dyn Any,
    ) -> Result<(), LinkError> {
        self.check_same_scene(ends[0], ends[1])?;
        self.edit_links(kind, ends, |world| {
            world.relations.link_any(&mut world.store, kind, ends, data)
        })
    }

    /// As [`unlink`](Self::unlink). It tells whether there was a link.
    #[doc(hidden)]
    pub fn unlink_any(&mut self, kind: &LinkKind, ends: [Entity; 2]) -> bool {
        self.edit_links(kind, ends, |world| {
            world.relations.unlink_any(&mut world.store, kind, ends)
        })
    }

    fn edit_links<T>(
        &mut self,
        kind: &LinkKind,
        ends: [Entity; 2],
        edit: impl FnOnce(&mut World) -> T,
    ) -> T {
        match self.observes_links_of(kind.relation()) {
            true => self.edit_observed_links(kind, ends, edit),
            false => edit(self),
        }
    }
}
