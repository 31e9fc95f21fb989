//! Making, reading and editing one entity.

use shoal_comp::Bundle;
use shoal_ent::{BundleBuilder, ComponentError, NoSuchEntity};
use shoal_ids::Entity;
use shoal_query::Stored;

use crate::World;

/// Whatever takes a bundle panics, before anything changes, if it holds a type twice.
impl World {
    /// Makes an entity with the components of `bundle`.
    #[inline]
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let entity = self.store.spawn(bundle);
        self.add_to_current_scene(&[entity]);
        self.finish_edit(entity)
    }

    /// Gives `entity` the components of `bundle` in one move, overwriting those that it has.
    #[inline]
    #[track_caller]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), NoSuchEntity> {
        let result = self.store.insert(entity, bundle);
        self.finish_edit(result)
    }

    /// Makes an entity with the builder's components, and empties the builder.
    #[track_caller]
    pub fn spawn_built(&mut self, builder: &mut BundleBuilder) -> Result<Entity, ComponentError> {
        builder.added_by_id().try_for_each(|id| self.check_unmanaged(id))?;
        let result = self.store.spawn_built(builder);
        self.add_to_current_scene(result.as_ref().map_or(&[], std::slice::from_ref));
        self.finish_edit(result)
    }

    /// Gives `entity` the builder's components in one move, and empties the builder.
    #[track_caller]
    pub fn insert_built(
        &mut self,
        entity: Entity,
        builder: &mut BundleBuilder,
    ) -> Result<(), ComponentError> {
        builder.added_by_id().try_for_each(|id| self.check_unmanaged(id))?;
        let result = self.store.insert_built(entity, builder);
        self.finish_edit(result)
    }

    /// Drops whichever components of `B` the entity has.
    #[inline]
    #[track_caller]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) -> Result<(), NoSuchEntity> {
        let result = self.store.remove::<B>(entity);
        self.finish_edit(result)
    }

    /// Removes the components of `B` and returns them. If any is missing, nothing changes.
    #[track_caller]
    pub fn take<B: Bundle>(&mut self, entity: Entity) -> Result<B, ComponentError> {
        let taken = self.store.take(entity)?;
        Ok(if self.store.has_edits() { self.report_edits_with(taken) } else { taken })
    }

    /// Removes `entity` with its descendants and links, and drops its components.
    /// Its handle stays dead.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), NoSuchEntity> {
        let result = self.relations.despawn(&mut self.store, entity);
        self.finish_edit(result)
    }

    /// Despawns every entity. Their handles stay dead.
    pub fn clear(&mut self) {
        self.relations.clear(&mut self.store);
        self.finish_edit(());
    }

    /// The number of live entities.
    #[inline]
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether no entity is alive.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.store.is_empty()
    }

    /// Whether `entity` is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store.contains(entity)
    }

    /// Whether `entity` is alive and has a `T`.
    #[inline]
    pub fn has<T: Stored>(&self, entity: Entity) -> bool {
        self.store.has::<T::Key>(entity)
    }

    /// The entity's `T`.
    #[inline]
    pub fn get<T: Stored>(&self, entity: Entity) -> Option<T::Ref<'_>> {
        T::get(&self.store, entity)
    }

    /// The entity's `T`, to write: a `&mut T`, or a `Mut<T>` if `T` is tracked.
    #[inline]
    pub fn get_mut<T: Stored>(&mut self, entity: Entity) -> Option<T::Mut<'_>> {
        T::get_mut(&mut self.store, entity)
    }
}
