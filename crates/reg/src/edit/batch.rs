//! Making many entities at once.

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;
use std::sync::OnceLock;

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
        self.batch(|store, listed, slots| store.spawn_batch_listing(bundles, listed, slots))
    }

    /// A way to spawn entities with the components of `B` by filling their columns in place.
    pub fn factory<B: Bundle + Default>(&mut self) -> Factory<'_, B> {
        Factory { world: self, bundle: PhantomData }
    }

    /// Makes room for `additional` entities that have just the table components of `B`.
    pub fn reserve<B: Bundle>(&mut self, additional: usize) -> Result<(), CapacityError> {
        self.store.reserve::<B>(additional)
    }

    fn batch(&mut self, spawn: impl FnOnce(&mut Store, &mut Vec<Entity>, u32)) -> Spawned<'_> {
        // The list is taken out of the world, since an observer may spawn batches of its own.
        let mut listed = std::mem::take(&mut self.edit_buffers.spawned.listed);
        listed.clear();
        let slots = self.store.id_pool().slots();
        // A scene needs every handle, to give it its tag.
        let unlisted_from = if self.spawns_into_scene() { u32::MAX } else { slots };
        spawn(&mut self.store, &mut listed, unlisted_from);
        self.add_to_current_scene(&listed);
        let new_slots = unlisted_from..self.store.id_pool().slots().max(unlisted_from);
        self.edit_buffers.spawned =
            self.finish_edit(BatchHandles { listed, new_slots, joined: OnceLock::new() });
        let handles = &self.edit_buffers.spawned;
        Spawned { handles, listed: handles.listed.iter(), new_slots: handles.new_slots.clone() }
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
        self.world.batch(|store, listed, slots| {
            store.spawn_in_place_listing::<B>(count, listed, slots, fill)
        })
    }
}

/// The handles of a batch, whose entities exist whether or not it is consumed.
#[derive(Clone, Debug)]
pub struct Spawned<'w> {
    handles: &'w BatchHandles,
    /// What is left of each part.
    listed: std::slice::Iter<'w, Entity>,
    new_slots: Range<u32>,
}

/// The handles of the last batch. Those in slots that were never used before take no memory.
#[derive(Debug, Default)]
pub(super) struct BatchHandles {
    listed: Vec<Entity>,
    /// The slots of the handles that come after the listed ones. Each is its slot's first.
    new_slots: Range<u32>,
    /// All of them, once a slice has been asked for.
    joined: OnceLock<Vec<Entity>>,
}

impl BatchHandles {
    fn as_slice(&self) -> &[Entity] {
        let new = self.new_slots.clone().map(Entity::first);
        self.joined.get_or_init(|| self.listed.iter().copied().chain(new).collect())
    }
}

impl<'w> Spawned<'w> {
    /// The handles that are left. The world keeps this list, at 8 bytes a handle, until its next batch.
    pub fn as_slice(&self) -> &'w [Entity] {
        if self.new_slots.is_empty() {
            return self.listed.as_slice();
        }
        // Since new slots are left, no listed handle was taken from the back.
        let taken_from_back = (self.handles.new_slots.end - self.new_slots.end) as usize;
        let all = self.handles.as_slice();
        let end = all.len() - taken_from_back;
        &all[end - self.len()..end]
    }
}

impl Iterator for Spawned<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        self.listed.next().copied().or_else(|| self.new_slots.next().map(Entity::first))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.listed.len() + self.new_slots.len();
        (left, Some(left))
    }
}

impl DoubleEndedIterator for Spawned<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Entity> {
        self.new_slots.next_back().map(Entity::first).or_else(|| self.listed.next_back().copied())
    }
}

impl ExactSizeIterator for Spawned<'_> {}
impl FusedIterator for Spawned<'_> {}
