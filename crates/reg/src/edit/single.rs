//! Making, reading and editing one entity.

use shoal_comp::Bundle;
use shoal_ent::{BundleBuilder, ComponentError, NoSuchEntity};
use shoal_ids::Entity;
use shoal_query::Stored;

use crate::World;

/// Whatever takes a bundle panics, before anything changes, if it holds a type twice.
impl World {
    /// Makes an entity with the components of `bundle`.
    ///
    /// It takes constant time. For many entities, [`spawn_batch`](Self::spawn_batch) is quicker.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let knight = world.spawn((Hp(10), Burning));
    /// assert!(world.has::<Burning>(knight));
    /// ```
    #[inline]
    #[track_caller]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let entity = self.store.spawn(bundle);
        self.add_to_current_scene(&[entity]);
        self.finish_edit(entity)
    }

    /// Gives `entity` the components of `bundle` in one move, overwriting those that it has.
    ///
    /// Adding a table component copies the entity's other table components to another archetype.
    /// Overwriting one, or adding a sparse one, moves nothing.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// world.insert(knight, (Hp(9), Burning))?;
    /// assert_eq!(world.get::<Hp>(knight), Some(&Hp(9)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), NoSuchEntity> {
        let result = self.store.insert(entity, bundle);
        self.finish_edit(result)
    }

    /// Gives `entity` those components of `bundle` that it lacks, in one move, and drops the others.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_reg::*};
    /// # #[derive(Component, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(3));
    /// world.insert_if_new(knight, (Hp(10), Name::new("knight")))?;
    /// assert_eq!((world.get::<Hp>(knight), world.has::<Name>(knight)), (Some(&Hp(3)), true));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn insert_if_new<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: B,
    ) -> Result<(), NoSuchEntity> {
        let result = self.store.insert_if_new(entity, bundle);
        self.finish_edit(result)
    }

    /// Makes an entity with the builder's components, and empties the builder.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let mut builder = shoal_ent::BundleBuilder::new();
    /// builder.add(Hp(10)).add(Burning);
    /// let knight = world.spawn_built(&mut builder)?;
    /// assert!(world.has::<Hp>(knight) && world.has::<Burning>(knight));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// It costs what an [`insert`](Self::insert) does.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let knight = world.spawn((Hp(10), Burning));
    /// world.remove::<Burning>(knight)?;
    /// assert!(world.has::<Hp>(knight) && !world.has::<Burning>(knight));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    #[track_caller]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) -> Result<(), NoSuchEntity> {
        let result = self.store.remove::<B>(entity);
        self.finish_edit(result)
    }

    /// Removes the components of `B` and returns them. If any is missing, nothing changes.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// assert!(world.take::<(Hp, Burning)>(knight).is_err());
    /// assert_eq!(world.take::<Hp>(knight)?, Hp(10));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[track_caller]
    pub fn take<B: Bundle>(&mut self, entity: Entity) -> Result<B, ComponentError> {
        let taken = self.store.take(entity)?;
        Ok(if self.store.has_edits() { self.report_edits_with(taken) } else { taken })
    }

    /// Removes `entity` with its descendants and links, and drops its components.
    /// Its handle stays dead.
    ///
    /// The archetype's last row fills the gap, so the visiting order changes.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// world.despawn(knight)?;
    /// assert!(!world.contains(knight) && world.despawn(knight).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), NoSuchEntity> {
        if self.observers.sees_despawns() {
            return self.despawn_observed(&[entity], |world| {
                world.relations.despawn(&mut world.store, entity)
            });
        }
        let result = self.relations.despawn(&mut self.store, entity);
        self.finish_edit(result)
    }

    /// Despawns every entity. Their handles stay dead.
    pub fn clear(&mut self) {
        if self.observers.sees_despawns() {
            let all: Vec<_> =
                self.query::<Entity>().filter::<crate::IncludeDisabled>().iter().collect();
            return self.despawn_observed(&all, |world| world.relations.clear(&mut world.store));
        }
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
    ///
    /// It takes constant time, and is `None` if the entity is dead.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// assert_eq!(world.get::<Hp>(knight), Some(&Hp(10)));
    /// assert!(world.get::<Burning>(knight).is_none());
    /// ```
    #[inline]
    pub fn get<T: Stored>(&self, entity: Entity) -> Option<T::Ref<'_>> {
        T::get(&self.store, entity)
    }

    /// The entity's `T`, to write: a `&mut T`, or a `Mut<T>` if `T` is tracked.
    ///
    /// A write makes the next snapshot copy the value's page.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// world.get_mut::<Hp>(knight).unwrap().0 -= 3;
    /// assert_eq!(world.get::<Hp>(knight), Some(&Hp(7)));
    /// ```
    #[inline]
    pub fn get_mut<T: Stored>(&mut self, entity: Entity) -> Option<T::Mut<'_>> {
        T::get_mut(&mut self.store, entity)
    }
}
