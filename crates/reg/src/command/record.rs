//! The edits that a command buffer can record.

use std::error::Error;

use shoal_comp::Bundle;
use shoal_ids::Entity;

use super::apply::{Attempt, Closure, Despawn, Insert, Remove, Spawn, Trigger};
use crate::{CommandBuffer, Event, Resource, World};

/// Each of these records what the [`World`] method of the same name does. A command aimed at an
/// entity that is dead by then is skipped and [reported](crate::CommandReport).
impl CommandBuffer {
    /// Spawns an entity, which gets its id when this is applied. A [`Spawner`](crate::Spawner)
    /// gives an id at once.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) {
        self.push::<Spawn<B>>(bundle, &[]);
    }

    /// Spawns an entity for each bundle. The iterator is consumed now.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) {
        bundles.into_iter().for_each(|bundle| self.spawn(bundle));
    }

    /// Gives `entity` the components of `bundle`.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.push::<Insert<B>>(bundle, &[entity]);
    }

    /// Gives `entity` those components of `bundle` that it lacks.
    pub fn insert_if_new<B: Bundle>(&mut self, entity: Entity, bundle: B) {
        self.attempt("insert_if_new", move |world| world.insert_if_new(entity, bundle));
    }

    /// Drops whichever components of `B` the entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) {
        self.push::<Remove<B>>((), &[entity]);
    }

    /// Despawns `entity`.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) {
        self.push::<Despawn>((), &[entity]);
    }

    /// Stores a resource, dropping any that it replaces.
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        self.queue(|world| drop(world.insert_resource(value)));
    }

    /// Drops a resource, if the world holds it.
    pub fn remove_resource<T: Resource>(&mut self) {
        self.queue(|world| drop(world.remove_resource::<T>()));
    }

    /// Queues an event for its readers.
    pub fn send<E: Event>(&mut self, event: E) {
        self.queue(|world| world.send(event));
    }

    /// Runs the observers of `event`, aimed at `entity`.
    pub fn trigger<E: Event>(&mut self, entity: Entity, event: E) {
        self.push::<Trigger<E>>(event, &[entity]);
    }

    /// Calls `command` with the world.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Resource, Clone, Default)] struct Score(u32);
    /// let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    /// commands.spawn(Hp(1));
    /// commands.queue(|world| _ = world.insert_resource(Score(world.len() as u32)));
    /// world.apply(&mut commands);
    /// assert_eq!(world.resource::<Score>().0, 1);
    /// ```
    #[inline]
    pub fn queue<F: FnOnce(&mut World) + Send + 'static>(&mut self, command: F) {
        self.push::<Closure<F>>(command, &[]);
    }

    /// Calls `command` with the world, and reports its error under `name`.
    pub(crate) fn attempt<E: Error + 'static, F>(&mut self, name: &'static str, command: F)
    where
        F: FnOnce(&mut World) -> Result<(), E> + Send + 'static,
    {
        self.push::<Attempt<F>>((name, command), &[]);
    }
}
