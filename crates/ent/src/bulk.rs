//! Structural edits of many entities, which mean the same as the steps done one by one.

use alloc::vec::Vec;

use shoal_bulk::Pick;
use shoal_chunk::{Page, RowMask};
use shoal_colstore::NewValues;
use shoal_comp::{Bundle, BundleId};
use shoal_ids::{ChunkId, Tick};

use crate::edit::RemovedValues;
use crate::insert::{Destination, Insert};
use crate::required::Completion;
use crate::{EditKind, Selection, Store};

/// Each of these gives the number of entities selected, and panics if the selection is stale or
/// a bundle holds a type twice. If making a value panics, no entity has changed.
impl Store {
    /// Gives each selected entity a clone of `bundle`.
    ///
    /// A chunk that is selected whole changes table with no value copied.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # #[derive(Component, Clone)]
    /// # struct Frozen;
    /// # let mut store = Store::new();
    /// let (entities, mut selection) = ([store.spawn(Hp(1)), store.spawn(Hp(2))], Selection::new());
    /// store.select_entities(&entities, &mut selection);
    /// assert_eq!(store.insert_selected(&mut selection, Frozen), 2);
    /// assert!(store.has::<Frozen>(entities[1]));
    /// ```
    #[track_caller]
    pub fn insert_selected<B: Bundle + Clone>(
        &mut self,
        selection: &mut Selection,
        bundle: B,
    ) -> usize {
        self.exchange_selected::<(), B>(selection, bundle)
    }

    /// Removes `R` from each selected entity and gives it a clone of `bundle`, in one move.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # #[derive(Component, Clone)]
    /// # struct Frozen;
    /// # let mut store = Store::new();
    /// let (entities, mut selection) = ([store.spawn(Hp(1)), store.spawn(Hp(2))], Selection::new());
    /// store.select_entities(&entities, &mut selection);
    /// store.exchange_selected::<Hp, _>(&mut selection, Frozen);
    /// assert!(store.has::<Frozen>(entities[0]) && !store.has::<Hp>(entities[0]));
    /// ```
    #[track_caller]
    pub fn exchange_selected<R: Bundle, B: Bundle + Clone>(
        &mut self,
        selection: &mut Selection,
        bundle: B,
    ) -> usize {
        let remove = self.registry.register_bundle::<R>();
        let add = self.registry.register_bundle::<B>();
        let mut new_values = self.new_values_for(selection, add);
        for (group, pick) in selection.rows.picks().iter().enumerate() {
            let mut clones = core::iter::repeat_with(|| bundle.clone());
            // SAFETY: the group was made for `B`, with room for the pick.
            unsafe { new_values.fill(group, pick.count(), &mut clones) };
        }
        let required = self.complete_selection(selection, remove, add);
        // SAFETY: the selection is current, every group is full of `B`s, and `required` is for it.
        unsafe { self.apply_completed(selection, [remove, add], new_values, required) }
    }

    /// Gives each selected entity a value of its own. `values` is called once for each chunk, with
    /// the selected rows, and must yield a value for each.
    #[doc(hidden)]
    #[track_caller]
    pub fn insert_selected_with<B: Bundle>(
        &mut self,
        selection: &mut Selection,
        mut values: impl FnMut(&Store, ChunkId, &RowMask, &mut Filler<'_, B>),
    ) -> usize {
        let add = self.registry.register_bundle::<B>();
        let mut new_values = self.new_values_for(selection, add);
        for (group, pick) in selection.rows.picks().iter().enumerate() {
            let mut filler = Filler {
                new_values: Some(&mut new_values),
                group,
                missing: pick.count(),
                of: core::marker::PhantomData,
            };
            values(self, pick.chunk(), pick.mask(), &mut filler);
            assert!(filler.missing == 0, "a bulk insert needs a value for each selected entity");
        }
        let required = self.complete_selection(selection, BundleId::EMPTY, add);
        // SAFETY: the selection is current, every group is full of `B`s, and `required` is for it.
        unsafe { self.apply_completed(selection, [BundleId::EMPTY, add], new_values, required) }
    }

    /// Drops whichever components of `B` each selected entity has.
    #[track_caller]
    pub fn remove_selected<B: Bundle>(&mut self, selection: &mut Selection) -> usize {
        let remove = self.registry.register_bundle::<B>();
        self.remove_bundle_selected(selection, remove)
    }

    /// Despawns the selected entities.
    ///
    /// Each chunk is compacted once, however many of its rows go.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// let (entities, mut selection) = ([store.spawn(Hp(1)), store.spawn(Hp(2))], Selection::new());
    /// store.select_entities(&entities, &mut selection);
    /// assert_eq!(store.despawn_selected(&mut selection), 2);
    /// assert!(store.is_empty());
    /// ```
    #[track_caller]
    pub fn despawn_selected(&mut self, selection: &mut Selection) -> usize {
        let count = selection.picks(self).iter().map(Pick::count).sum();
        let now = self.begin_change();
        self.remove_sparse_of_all(now, &|rows, visit| {
            selection
                .rows
                .picks()
                .iter()
                .for_each(|pick| pick.for_each_run(rows.arena(), &mut *visit));
        });
        for pick in selection.rows.picks() {
            let chunk = &self.rows.arena()[pick.chunk()];
            let columns = self.rows.catalog()[chunk.table()].columns();
            for (page, column) in chunk.pages()[1..].iter().zip(columns) {
                // SAFETY: the page is the column's, and the picked rows are forgotten below.
                unsafe { self.recorder.discard_pick(&self.registry, column, (chunk, page), pick) };
            }
            let pool = self.ids.get_mut();
            if pick.count() == chunk.len() {
                pool.release_many(chunk.entities());
            } else {
                pick.mask().iter().for_each(|row| pool.release(chunk.entities()[row]));
            }
            // SAFETY: the selection was current, and no other pick touches this chunk.
            unsafe { self.rows.remove_pick(pick, now) };
        }
        self.len -= count;
        // SAFETY: every row left is written.
        unsafe { self.rows.finish(now) };
        self.recorder.to_drop.drop_all();
        count
    }

    #[track_caller]
    pub(crate) fn remove_bundle_selected(
        &mut self,
        selection: &mut Selection,
        remove: BundleId,
    ) -> usize {
        let new_values = self.new_values_for(selection, BundleId::EMPTY);
        // SAFETY: the selection is current, and the empty bundle needs no values.
        unsafe { self.apply_to_selection(selection, remove, BundleId::EMPTY, new_values) }
    }

    /// Makes an empty group of new values for each pick of a current selection.
    #[track_caller]
    pub(crate) fn new_values_for(&mut self, selection: &Selection, bundle: BundleId) -> NewValues {
        let picks = selection.picks(self);
        let mut new_values = self.take_new_values(bundle);
        for pick in picks {
            new_values.add_group(pick.count(), self.rows.arena_mut().pool_mut());
        }
        new_values
    }

    /// # Safety
    /// The selection is current, and each pick's group has a value of `add` for each of its rows.
    pub(crate) unsafe fn apply_to_selection(
        &mut self,
        selection: &mut Selection,
        remove: BundleId,
        add: BundleId,
        new_values: NewValues,
    ) -> usize {
        // SAFETY: passed on from the caller.
        unsafe { self.apply_completed(selection, [remove, add], new_values, Vec::new()) }
    }

    /// # Safety
    /// As for [`Self::apply_to_selection`]; and `required` is empty, or was made for this edit.
    unsafe fn apply_completed(
        &mut self,
        selection: &mut Selection,
        [remove, add]: [BundleId; 2],
        mut new_values: NewValues,
        mut required: Vec<Completion>,
    ) -> usize {
        let now = self.begin_change();
        for index in 0..self.registry.bundle(remove).parts.len() {
            self.remove_sparse_selected(
                selection,
                self.registry.bundle(remove).parts[index].component,
                now,
            );
        }
        for (group, pick) in selection.rows.picks().iter().enumerate() {
            let own = new_values.give_up(group);
            let mut completed = required.get_mut(group).map(|it| (it.bundle, it.pages(own)));
            let (add, added) = completed.as_mut().map_or((add, own), |(add, pages)| (*add, pages));
            // SAFETY: no pick's rows have moved yet, as a table that rows leave gets none: the
            // same edit leads from its own target to that target.
            unsafe { self.apply_pick(pick, remove, add, added, now) };
            completed.into_iter().for_each(|(_, pages)| self.pool_pages(pages));
        }
        // SAFETY: every row is written.
        unsafe { self.rows.finish(now) };
        for completion in required {
            // SAFETY: this edit despawns nothing.
            unsafe { self.insert_required_sparse(completion, now) };
        }
        new_values.forget(self.rows.arena_mut().pool_mut());
        self.new_values = new_values;
        self.recorder.to_drop.drop_all();
        selection.len()
    }

    /// # Safety
    /// The pick is of rows in use, and `added` has a value of each part of `add` for each, given up.
    unsafe fn apply_pick(
        &mut self,
        pick: &Pick,
        remove: BundleId,
        add: BundleId,
        added: &mut [Option<Page>],
        now: Tick,
    ) {
        let table = self.rows.arena()[pick.chunk()].table();
        let edge = self.rows.catalog_mut().edge(&self.registry, table, remove, add);
        for page in self.rows.catalog().transition(edge).removed() {
            let chunk = &self.rows.arena()[pick.chunk()];
            let column = &self.rows.catalog()[table].columns()[page - 1];
            let place = (chunk, &chunk.pages()[page]);
            // SAFETY: the page is the column's, and the move below leaves the values behind.
            unsafe { self.recorder.discard_pick(&self.registry, column, place, pick) };
        }
        for (part, values) in added.iter().flatten().enumerate() {
            let placement = self.rows.catalog().transition(edge).placements()[part];
            let (component, size) = (placement.component, values.kind().size());
            if placement.page.is_none() {
                for (index, row) in pick.mask().iter().enumerate() {
                    let entity = self.rows.arena()[pick.chunk()].entities()[row];
                    // SAFETY: the entity is alive, and the caller gives up its new value.
                    unsafe { self.insert_sparse(entity, component, values.row(index), size, now) };
                }
                continue;
            }
            let (chunk, table) = (&self.rows.arena()[pick.chunk()], &self.rows.catalog()[table]);
            let rows = pick.mask().iter().enumerate();
            let rows = rows
                .map(|(index, row)| (chunk.entities()[row], row, values.row(index).cast_const()));
            let Some(number) = placement.replaces.then(|| table.page_of(component)).flatten()
            else {
                self.recorder.note_added(
                    &self.registry,
                    component,
                    rows.map(|(entity, ..)| entity),
                );
                continue;
            };
            let mut removed = self.registry.bundle(remove).parts.iter().map(|part| part.component);
            let case = if removed.any(|id| id == component) {
                Insert::Exchange
            } else {
                Insert::Overwrite
            };
            let to = Destination {
                column: &table.columns()[number - 1],
                page: &chunk.pages()[number],
                size,
            };
            // SAFETY: the picked rows hold values of the column, and the caller gives up the new ones.
            unsafe { self.recorder.insert(&self.registry, case, to, rows, now) };
        }
        if self.rows.catalog().transition(edge).target() != table {
            // SAFETY: the edge starts at the pick's table, which no row has entered.
            unsafe { self.rows.move_pick(pick, edge, added, now) };
        }
    }

    /// Takes `component` from the selected entities, if it is sparse. No table row moves.
    fn remove_sparse_selected(
        &mut self,
        selection: &Selection,
        component: shoal_ids::ComponentId,
        now: Tick,
    ) {
        let Some(set) = self.sparse.get_mut(component) else { return };
        // A set that loses every value, with nothing to drop or report, is simply emptied.
        if selection.len() >= set.table().len()
            && !set.column().needs_drop()
            && !self.recorder.watches(component, EditKind::Removed)
        {
            let mut owners = 0;
            for pick in selection.rows.picks() {
                pick.for_each_run(self.rows.arena(), |run| {
                    owners += run.iter().filter(|&&entity| set.locate(entity).is_some()).count()
                });
            }
            if owners == set.table().len() {
                // SAFETY: the arena is the set's own.
                return unsafe { set.clear(self.rows.arena_mut(), now) };
            }
        }
        for pick in selection.rows.picks() {
            if self.sparse.get(component).is_none_or(|set| set.table().is_empty()) {
                return;
            }
            for row in pick.mask().iter() {
                let entity = self.rows.arena()[pick.chunk()].entities()[row];
                self.remove_sparse(entity, component, RemovedValues::Drop, now);
            }
        }
    }
}

/// Takes the new values of one chunk's selected rows.
#[doc(hidden)]
#[derive(Debug)]
pub struct Filler<'a, B> {
    /// Pages made for `B`, until the group is filled.
    new_values: Option<&'a mut NewValues>,
    group: usize,
    missing: usize,
    of: core::marker::PhantomData<fn(B) -> B>,
}

impl<B: Bundle> Filler<'_, B> {
    /// Takes a value for each row from `values`. Only the first call does anything.
    #[inline]
    pub fn fill(&mut self, values: &mut impl Iterator<Item = B>) {
        if let Some(new_values) = self.new_values.take() {
            // SAFETY: the group was made for `B`, empty, and has room for the missing rows.
            self.missing -= unsafe { new_values.fill(self.group, self.missing, values) };
        }
    }
}
