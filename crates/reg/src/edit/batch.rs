//! Making many entities at once.

use std::iter::FusedIterator;
use std::marker::PhantomData;

use shoal_comp::__private::Parts;
use shoal_comp::Bundle;
use shoal_ent::{CapacityError, Store};
use shoal_ids::Entity;

use crate::World;

impl World {
    /// Spawns an entity for each bundle, at once, and gives their handles in order.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// let rats: Vec<Entity> = world.spawn_batch((1..=3).map(Hp)).collect();
    /// assert_eq!(world.get::<Hp>(rats[2]), Some(&Hp(3)));
    /// ```
    ///
    /// # Panics
    /// If the bundle holds a type twice.
    #[track_caller]
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Spawned<'_> {
        self.batch(|store, spawned| store.spawn_batch(bundles, spawned))
    }

    /// A way to spawn entities with the components of `B` by filling their columns in place.
    pub fn factory<B: Bundle + Default>(&mut self) -> Factory<'_, B> {
        Factory { world: self, bundle: PhantomData }
    }

    /// Makes room for `additional` entities that have just the table components of `B`.
    pub fn reserve<B: Bundle>(&mut self, additional: usize) -> Result<(), CapacityError> {
        self.store.reserve::<B>(additional)
    }

    fn batch(&mut self, spawn: impl FnOnce(&mut Store, &mut Vec<Entity>)) -> Spawned<'_> {
        // The list is taken out of the world, since an observer may spawn batches of its own.
        let mut spawned = std::mem::take(&mut self.edit_buffers.spawned);
        spawned.clear();
        spawn(&mut self.store, &mut spawned);
        self.add_to_current_scene(&spawned);
        self.edit_buffers.spawned = self.finish_edit(spawned);
        Spawned(self.edit_buffers.spawned.iter())
    }
}

/// Spawns entities with the components of `B`, a chunk at a time.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Component, Default)]
/// struct Seed(u32);
///
/// let mut world = World::new();
/// world.factory::<Seed>().spawn(5_000, |entities, seeds| {
///     seeds.iter_mut().zip(entities).for_each(|(seed, entity)| seed.0 = entity.index());
/// });
/// assert_eq!(world.query::<&Seed>().iter().map(|seed| seed.0).max(), Some(4_999));
/// ```
#[derive(Debug)]
pub struct Factory<'w, B> {
    world: &'w mut World,
    bundle: PhantomData<fn() -> B>,
}

impl<B: Bundle + Default> Factory<'_, B> {
    /// Spawns `count` entities. `fill` gets each chunk's handles, and a default-valued slice for
    /// each component, in a tuple shaped like the bundle.
    ///
    /// # Panics
    /// If the bundle holds a type twice, or there are not `count` handles left.
    #[track_caller]
    pub fn spawn(
        &mut self,
        count: usize,
        fill: impl FnMut(&[Entity], <B::Parts as Parts>::Slices<'_>),
    ) -> Spawned<'_> {
        self.world.batch(|store, spawned| store.spawn_in_place::<B>(count, spawned, fill))
    }
}

/// The handles of a batch, whose entities exist whether or not it is consumed.
#[derive(Clone, Debug)]
pub struct Spawned<'w>(std::slice::Iter<'w, Entity>);

impl<'w> Spawned<'w> {
    /// The handles that are left.
    pub fn as_slice(&self) -> &'w [Entity] {
        self.0.as_slice()
    }
}

impl Iterator for Spawned<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.0.next().copied()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for Spawned<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Entity> {
        self.0.next_back().copied()
    }
}

impl ExactSizeIterator for Spawned<'_> {}
impl FusedIterator for Spawned<'_> {}
