//! How state that is about entities, but is kept beside them, joins a save.

use std::any::Any;

use shoal_ids::Entity;
use shoal_persist::{AnyValue, EntityMap, SaveError};

use crate::{Resource, World};

/// A saved resource that describes entities, such as a roster of teams.
///
/// Like any saved resource it is in saves, snapshots, checksums and patches. Once
/// [added](World::add_section), it is also checked when read, and follows its entities through
/// [`save_entities`](World::save_entities) and [`import`](World::import).
pub trait Section: Resource {
    /// Checks a value that was read, before the world changes. `is_alive` answers for the entities
    /// that come with it.
    fn check(&self, is_alive: &dyn Fn(Entity) -> bool) -> Result<(), SaveError>;

    /// The part that goes with the entities that `is_saved` accepts.
    fn select(&self, is_saved: &dyn Fn(Entity) -> bool) -> Result<Self, SaveError>;

    /// Adds a checked value to `world`, where its entities have just arrived under new ids.
    fn import(self, world: &mut World, ids: &EntityMap);
}

#[derive(Clone, Copy)]
pub(super) struct Hooks {
    pub(super) check: fn(&dyn Any, &dyn Fn(Entity) -> bool) -> Result<(), SaveError>,
    pub(super) select: fn(&dyn Any, &dyn Fn(Entity) -> bool) -> Result<AnyValue, SaveError>,
    pub(super) import: fn(AnyValue, &mut World, &EntityMap),
}

const TYPED: &str = "a slot keeps its type";

impl World {
    /// Registers the resource `S`, and has it take part in saves as a [`Section`].
    pub fn add_section<S: Section>(&mut self) {
        let hooks = Hooks {
            check: |value, is_alive| S::check(value.downcast_ref().expect(TYPED), is_alive),
            select: |value, is_saved| {
                Ok(Box::new(S::select(value.downcast_ref().expect(TYPED), is_saved)?))
            },
            import: |value, world, ids| S::import(*value.downcast().expect(TYPED), world, ids),
        };
        self.saves.sections.insert(self.resources.register::<S>(), hooks);
    }
}
