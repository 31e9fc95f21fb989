//! Editing many entities at once.

use shoal_comp::Bundle;
use shoal_ent::{ComponentError, Selection, Store};
use shoal_ids::{ComponentId, Entity};
use shoal_query::__private::{insert_with, narrow, sort_by_key};
use shoal_query::{DynamicQuery, PickedRows, ReadOnlyQueryData, StructuralFilter};

use crate::World;

impl World {
    /// Selects the entities that pass `F`, for a bulk edit.
    pub fn select<F: StructuralFilter>(&mut self) -> Select<'_> {
        self.queries
            .query::<()>(&self.store)
            .filter::<F>()
            .select_into(&mut self.edit_buffers.selection);
        Select { world: self }
    }

    /// Selects the listed entities. Dead and repeated handles are ignored.
    ///
    /// It costs a lookup for each handle.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let [first, second] = [Hp(1), Hp(2)].map(|hp| world.spawn(hp));
    /// assert_eq!(world.select_entities(&[first, first]).insert(Burning), 1);
    /// assert!(!world.has::<Burning>(second));
    /// ```
    pub fn select_entities(&mut self, entities: &[Entity]) -> Select<'_> {
        self.store.select_entities(entities, &mut self.edit_buffers.selection);
        Select { world: self }
    }

    /// Selects the entities that a chunk loop picked, and that are still alive.
    pub fn select_rows(&mut self, picked: &PickedRows) -> Select<'_> {
        picked.select_into(&self.store, &mut self.edit_buffers.selection);
        Select { world: self }
    }

    /// Selects the matches of a query by ids.
    ///
    /// # Panics
    /// If the query was made for another world.
    #[track_caller]
    pub fn select_dynamic(&mut self, query: &mut DynamicQuery) -> Select<'_> {
        query.select_into(&self.store, &mut self.edit_buffers.selection);
        Select { world: self }
    }

    /// Selects the entities that carry any of these scene tags.
    pub(crate) fn select_tagged(&mut self, tags: &[ComponentId]) -> Select<'_> {
        let (catalog, registry) = (self.store.rows().catalog(), self.store.registry());
        let mut tables: Vec<_> =
            tags.iter().flat_map(|&tag| catalog.tables_with(tag)).copied().collect();
        catalog.sort(registry, &mut tables);
        let selection = &mut self.edit_buffers.selection;
        self.store.start_selection(selection);
        tables.into_iter().for_each(|table| self.store.select_table(table, selection));
        Select { world: self }
    }

    /// Gives live entities a scene's tag. Nothing observes tags, so there is nothing to report.
    #[inline(never)]
    pub(crate) fn insert_scene_tag(&mut self, entities: &[Entity], tag: ComponentId) {
        self.store.tag_each(entities, tag, &mut |_| unreachable!("the entities are alive"));
    }
}

/// Entities that are chosen for one bulk edit.
///
/// An edit gives the number of entities selected, and leaves the same values as the steps done one
/// by one. Chunks that are selected whole move with nothing copied. If making a value panics, or a
/// bundle holds a type twice, no entity has changed.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// # #[derive(Component, Clone)] struct Burning;
/// let mut world = World::new();
/// world.spawn_batch((0..10).map(Hp));
/// let lit = world.select::<With<Hp>>().matching::<&Hp>(|hp| hp.0 < 3).insert(Burning);
/// assert_eq!(lit, 3);
/// assert_eq!(world.select::<With<Burning>>().despawn(), 3);
/// ```
#[derive(Debug)]
#[must_use = "a selection does nothing until it is edited"]
pub struct Select<'w> {
    world: &'w mut World,
}

impl Select<'_> {
    /// Keeps the entities that have `D`, and for whose item `predicate` holds.
    pub fn matching<D: ReadOnlyQueryData>(
        self,
        predicate: impl FnMut(D::Item<'_>) -> bool,
    ) -> Self {
        narrow::<D>(&self.world.store, &mut self.world.edit_buffers.selection, Some(predicate));
        self
    }

    /// The selected entities.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.world.edit_buffers.selection.entities(&self.world.store)
    }

    /// Gives each a clone of `bundle`, overwriting what it has.
    #[track_caller]
    pub fn insert<B: Bundle + Clone>(self, bundle: B) -> usize {
        self.edit(|store, selection| store.insert_selected(selection, bundle))
    }

    /// Gives each that has `D` a bundle made from its item.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// #[derive(Component)]
    /// struct MaxHp(i32);
    ///
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// world.select::<()>().insert_with::<&Hp, _>(|hp| MaxHp(hp.0));
    /// assert_eq!(world.get::<MaxHp>(knight).unwrap().0, 10);
    /// ```
    #[track_caller]
    pub fn insert_with<D: ReadOnlyQueryData, B: Bundle>(
        self,
        make: impl FnMut(D::Item<'_>) -> B,
    ) -> usize {
        self.edit(|store, selection| insert_with::<D, B>(store, selection, make))
    }

    /// Drops whichever components of `B` each has.
    #[track_caller]
    pub fn remove<B: Bundle>(self) -> usize {
        self.edit(Store::remove_selected::<B>)
    }

    /// Removes `R` from each and gives it a clone of `bundle`, in one move.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone)] struct Burning;
    /// #[derive(Component, Clone)]
    /// struct Ash;
    ///
    /// let mut world = World::new();
    /// let log = world.spawn(Burning);
    /// world.select::<With<Burning>>().exchange::<Burning, _>(Ash);
    /// assert!(world.has::<Ash>(log) && !world.has::<Burning>(log));
    /// ```
    #[track_caller]
    pub fn exchange<R: Bundle, B: Bundle + Clone>(self, bundle: B) -> usize {
        self.edit(|store, selection| store.exchange_selected::<R, B>(selection, bundle))
    }

    /// Sorts those that have `D` by `key`, within each archetype, so that queries visit them in
    /// that order. They trade rows among themselves, and equal keys keep their order.
    ///
    /// Handles, values and change stamps stay, and no observer runs. It costs a key for each entity,
    /// a sort of those that are out of place, and a copy of each row that moves.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// world.spawn_batch([Hp(3), Hp(1), Hp(2)]);
    /// world.select::<()>().sort_by_key::<&Hp, _>(|hp| hp.0);
    /// assert!(world.query::<&Hp>().iter().eq(&[Hp(1), Hp(2), Hp(3)]));
    /// ```
    #[track_caller]
    pub fn sort_by_key<D: ReadOnlyQueryData, K: Ord>(
        self,
        key: impl FnMut(D::Item<'_>) -> K,
    ) -> usize {
        self.edit(|store, selection| sort_by_key::<D, K>(store, selection, key))
    }

    /// Despawns them.
    pub fn despawn(self) -> usize {
        if self.world.observers.sees_despawns() {
            let entities: Vec<_> = self.entities().collect();
            // Out of the world, since an observer's parameters may make selections of their own.
            let mut selection = std::mem::take(&mut self.world.edit_buffers.selection);
            return self.world.despawn_observed(&entities, |world| {
                if !selection.is_current(&world.store) {
                    world.store.select_entities(&entities, &mut selection);
                }
                let count = world.relations.despawn_selected(&mut world.store, &mut selection);
                world.edit_buffers.selection = selection;
                count
            });
        }
        let World { relations, store, edit_buffers, .. } = self.world;
        let count = relations.despawn_selected(store, &mut edit_buffers.selection);
        self.world.finish_edit(count)
    }

    /// Gives each the run-time `component` with this value.
    pub fn insert_by_id(
        self,
        component: ComponentId,
        value: &[u8],
    ) -> Result<usize, ComponentError> {
        self.world.check_unmanaged(component)?;
        self.edit(|store, selection| store.insert_selected_by_id(selection, component, value))
    }

    /// Drops `component` from each that has it.
    pub fn remove_by_id(self, component: ComponentId) -> Result<usize, ComponentError> {
        self.world.check_unmanaged(component)?;
        self.edit(|store, selection| store.remove_selected_by_id(selection, component))
    }

    fn edit<R>(self, edit: impl FnOnce(&mut Store, &mut Selection) -> R) -> R {
        let result = edit(&mut self.world.store, &mut self.world.edit_buffers.selection);
        self.world.finish_edit(result)
    }
}
