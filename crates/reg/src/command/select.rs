//! Bulk edits as commands.

use std::fmt;
use std::marker::PhantomData;

use shoal_chunk::RowMask;
use shoal_comp::Bundle;
use shoal_ids::Entity;
use shoal_query::{ChunkData, ChunkFilter, PickedRows, Query, ReadOnlyQueryData, StructuralFilter};

use super::{Command, Target, Values};
use crate::{CommandBuffer, Select, World};

impl CommandBuffer {
    /// Selects the entities that pass `F` when the command is applied, for a bulk edit.
    pub fn select<F: StructuralFilter>(&mut self) -> DeferredSelect<'_, impl Chooser + use<F>> {
        let select: for<'w> fn(&'w mut World) -> Select<'w> = World::select::<F>;
        DeferredSelect { buffer: self, entities: &[], choose: chooser(move |w, _, _| select(w)) }
    }

    /// Selects the listed entities. Those that are dead by then, and repeats, are ignored.
    pub fn select_entities<'a>(
        &'a mut self,
        entities: &'a [Entity],
    ) -> DeferredSelect<'a, impl Chooser + use<>> {
        let choose = chooser(|world, entities, _| world.select_entities(entities));
        DeferredSelect { buffer: self, entities, choose }
    }

    /// Walks the query's chunks now, and selects the rows that `pick` puts in each mask.
    ///
    /// If nothing structural comes first, the edit needs no look-up per entity.
    pub fn pick_rows<'q, D: ChunkData, F: ChunkFilter>(
        &mut self,
        query: &'q mut Query<'_, '_, D, F>,
        pick: impl FnMut(D::Slices<'q>, &mut RowMask),
    ) -> DeferredSelect<'_, Picked> {
        // Rows that were picked and never edited leave no command, so no sync point frees them.
        if self.is_empty() {
            self.clear();
        }
        let (index, picked) = self.next_pick();
        query.pick_rows(picked, pick);
        DeferredSelect { buffer: self, entities: &[], choose: Picked(index) }
    }
}

/// Entities that will be chosen for one bulk edit. Its methods record those of [`Select`].
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// fn reap(mut commands: Commands) {
///     commands.select::<()>().matching::<&Hp>(|hp| hp.0 <= 0).despawn();
/// }
///
/// let mut world = World::new();
/// world.spawn_batch([Hp(0), Hp(5)]);
/// world.run_system(reap)?;
/// assert_eq!(world.len(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "a selection does nothing until it is edited"]
pub struct DeferredSelect<'a, C> {
    buffer: &'a mut CommandBuffer,
    entities: &'a [Entity],
    choose: C,
}

/// Makes a selection when its command is applied. Other crates cannot name it.
pub trait Chooser: Send + 'static {
    /// `entities` and `picks` are those that were recorded with the command.
    fn choose<'w>(
        self,
        world: &'w mut World,
        entities: &[Entity],
        picks: &[PickedRows],
    ) -> Select<'w>;
}

pub(crate) struct With<F>(F);

impl<F> Chooser for With<F>
where
    F: for<'w> FnOnce(&'w mut World, &[Entity], &[PickedRows]) -> Select<'w> + Send + 'static,
{
    fn choose<'w>(
        self,
        world: &'w mut World,
        entities: &[Entity],
        picks: &[PickedRows],
    ) -> Select<'w> {
        (self.0)(world, entities, picks)
    }
}

/// Gives a closure the signature that it cannot infer.
pub(crate) fn chooser<F>(choose: F) -> With<F>
where
    F: for<'w> FnOnce(&'w mut World, &[Entity], &[PickedRows]) -> Select<'w>,
{
    With(choose)
}

/// The index of the buffer's picked rows.
pub struct Picked(usize);

impl Chooser for Picked {
    fn choose<'w>(self, world: &'w mut World, _: &[Entity], picks: &[PickedRows]) -> Select<'w> {
        world.select_rows(&picks[self.0])
    }
}

impl<'a, C: Chooser> DeferredSelect<'a, C> {
    pub(crate) fn new(buffer: &'a mut CommandBuffer, choose: C) -> Self {
        Self { buffer, entities: &[], choose }
    }

    /// Keeps the entities that have `D`, and for whose item `predicate` then holds.
    pub fn matching<D: ReadOnlyQueryData + 'static>(
        self,
        predicate: impl FnMut(D::Item<'_>) -> bool + Send + 'static,
    ) -> DeferredSelect<'a, impl Chooser> {
        let Self { buffer, entities, choose } = self;
        let choose = chooser(|world, entities, picks| {
            choose.choose(world, entities, picks).matching::<D>(predicate)
        });
        DeferredSelect { buffer, entities, choose }
    }

    /// Gives each a clone of `bundle`.
    pub fn insert<B: Bundle + Clone>(self, bundle: B) {
        self.record(|select| select.insert(bundle));
    }

    /// Gives each that has `D` a bundle made from its item.
    pub fn insert_with<D: ReadOnlyQueryData + 'static, B: Bundle>(
        self,
        make: impl FnMut(D::Item<'_>) -> B + Send + 'static,
    ) {
        self.record(|select| select.insert_with::<D, B>(make));
    }

    /// Drops whichever components of `B` each has.
    pub fn remove<B: Bundle>(self) {
        self.record(|select| select.remove::<B>());
    }

    /// Removes `R` from each and gives it a clone of `bundle`, in one move.
    pub fn exchange<R: Bundle, B: Bundle + Clone>(self, bundle: B) {
        self.record(|select| select.exchange::<R, B>(bundle));
    }

    /// Sorts those that have `D` by `key`, within each archetype.
    pub fn sort_by_key<D: ReadOnlyQueryData + 'static, K: Ord + 'static>(
        self,
        key: impl FnMut(D::Item<'_>) -> K + Send + 'static,
    ) {
        self.record(|select| select.sort_by_key::<D, K>(key));
    }

    /// Despawns them.
    pub fn despawn(self) {
        self.record(|select| select.despawn());
    }

    fn record<E: FnOnce(Select<'_>) -> usize + Send + 'static>(self, edit: E) {
        self.buffer.push::<Bulk<C, E>>((self.choose, edit, self.entities.len()), self.entities);
    }
}

struct Bulk<C, E>(PhantomData<(C, E)>);

impl<C: Chooser, E: FnOnce(Select<'_>) -> usize + Send + 'static> Command for Bulk<C, E> {
    /// With how many of the run's entities are this command's.
    type Value = (C, E, usize);

    fn apply(edits: Values<'_, Self::Value>, mut on: Target<'_>) {
        for (chooser, edit, count) in edits {
            let own;
            (own, on.entities) = on.entities.split_at(count);
            edit(chooser.choose(on.world, own, on.picks));
        }
    }
}

impl<C> fmt::Debug for DeferredSelect<'_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DeferredSelect").finish_non_exhaustive()
    }
}
