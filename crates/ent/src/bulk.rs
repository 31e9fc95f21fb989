//! Structural edits of many entities, which mean the same as the steps done one by one.

use shoal_bulk::Pick;
use shoal_chunk::{Page, RowMask, copy_value};
use shoal_colstore::Staged;
use shoal_comp::{Bundle, BundleId};
use shoal_ids::{ChunkId, Entity, Tick};

use crate::edit::Leftovers;
use crate::{EditKind, Selection, Store};

/// Lists shorter than this are not worth selecting.
const WORTH_SELECTING: usize = 32;

/// Each of these gives the number of entities selected, and panics if the selection is stale or
/// a bundle holds a type twice. If making a value panics, no entity has changed.
impl Store {
    /// Gives each selected entity a clone of `bundle`.
    #[track_caller]
    pub fn insert_selected<B: Bundle + Clone>(
        &mut self,
        selection: &mut Selection,
        bundle: B,
    ) -> usize {
        self.exchange_selected::<(), B>(selection, bundle)
    }

    /// Removes `R` from each selected entity and gives it a clone of `bundle`, in one move.
    #[track_caller]
    pub fn exchange_selected<R: Bundle, B: Bundle + Clone>(
        &mut self,
        selection: &mut Selection,
        bundle: B,
    ) -> usize {
        let remove = self.registry.register_bundle::<R>();
        let add = self.registry.register_bundle::<B>();
        let mut staged = self.stage_selected(selection, add);
        for (group, pick) in selection.rows.picks().iter().enumerate() {
            let mut clones = core::iter::repeat_with(|| bundle.clone());
            // SAFETY: the group is staged for `B`, with room for the pick.
            unsafe { staged.fill(group, pick.count(), &mut clones) };
        }
        // SAFETY: the selection is current, and every group is full of `B`s.
        unsafe { self.apply_staged(selection, remove, add, staged) }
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
        let mut staged = self.stage_selected(selection, add);
        for (group, pick) in selection.rows.picks().iter().enumerate() {
            let mut filler = Filler {
                staged: Some(&mut staged),
                group,
                missing: pick.count(),
                of: core::marker::PhantomData,
            };
            values(self, pick.chunk(), pick.mask(), &mut filler);
            assert!(filler.missing == 0, "a bulk insert needs a value for each selected entity");
        }
        // SAFETY: the selection is current, and every group is full of `B`s.
        unsafe { self.apply_staged(selection, BundleId::EMPTY, add, staged) }
    }

    /// Drops whichever components of `B` each selected entity has.
    #[track_caller]
    pub fn remove_selected<B: Bundle>(&mut self, selection: &mut Selection) -> usize {
        let remove = self.registry.register_bundle::<B>();
        self.remove_bundle_selected(selection, remove)
    }

    /// Despawns the selected entities.
    #[track_caller]
    pub fn despawn_selected(&mut self, selection: &mut Selection) -> usize {
        let count = selection.picks(self).iter().map(Pick::count).sum();
        let now = self.begin_change();
        for index in 0..self.sparse.components().len() {
            self.remove_sparse_selected(selection, self.sparse.components()[index], now);
        }
        for pick in selection.rows.picks() {
            let chunk = &self.rows.arena()[pick.chunk()];
            let columns = self.rows.catalog()[chunk.table()].columns();
            for (page, column) in chunk.pages()[1..].iter().zip(columns) {
                // SAFETY: the page is the column's, and the picked rows are forgotten below.
                unsafe {
                    self.outbox.discard_pick(
                        &self.registry,
                        EditKind::Removed,
                        column,
                        (chunk, page),
                        pick,
                    )
                };
            }
            let pool = &mut self.ids.get_mut().pool;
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
        self.outbox.trash.empty();
        count
    }

    /// Inserts each value into its entity, in bulk, if that is sure to mean the same as one by one.
    ///
    /// It is if the list is long, all alive and in visiting order, as a query's loop records it, and
    /// nothing in `B` is watched. Otherwise this gives `false`, and has taken no value.
    ///
    /// # Panics
    /// If `values` runs out first.
    #[track_caller]
    #[doc(hidden)]
    pub fn insert_each<B: Bundle>(
        &mut self,
        entities: &[Entity],
        values: &mut impl Iterator<Item = B>,
    ) -> bool {
        let bundle = self.registry.register_bundle::<B>();
        self.edit_each(entities, Some(bundle), &mut |store, selection| {
            store.insert_selected_with(selection, |_, _, _, filler| filler.fill(values))
        })
    }

    /// Removes `B` from each entity, in bulk, on the terms of [`insert_each`](Self::insert_each).
    #[track_caller]
    #[doc(hidden)]
    pub fn remove_each<B: Bundle>(&mut self, entities: &[Entity]) -> bool {
        let bundle = self.registry.register_bundle::<B>();
        self.edit_each(entities, Some(bundle), &mut |store, selection| {
            store.remove_bundle_selected(selection, bundle)
        })
    }

    /// Despawns each entity, in bulk, on the terms of [`insert_each`](Self::insert_each), except
    /// that watched components are allowed: their edits are in the journal by component.
    #[doc(hidden)]
    pub fn despawn_each(&mut self, entities: &[Entity]) -> bool {
        self.edit_each(entities, None, &mut Store::despawn_selected)
    }

    fn edit_each(
        &mut self,
        entities: &[Entity],
        bundle: Option<BundleId>,
        edit: &mut dyn FnMut(&mut Store, &mut Selection) -> usize,
    ) -> bool {
        let parts = &self.registry.bundle(bundle.unwrap_or(BundleId::EMPTY)).parts;
        if entities.len() < WORTH_SELECTING
            || parts.iter().any(|part| self.outbox.watches_component(part.component))
        {
            return false;
        }
        let mut selection = core::mem::take(&mut self.selection);
        let in_order = self.select_in_order(entities, &mut selection);
        if in_order {
            edit(self, &mut selection);
        }
        self.selection = selection;
        in_order
    }

    #[track_caller]
    pub(crate) fn remove_bundle_selected(
        &mut self,
        selection: &mut Selection,
        remove: BundleId,
    ) -> usize {
        let staged = self.stage_selected(selection, BundleId::EMPTY);
        // SAFETY: the selection is current, and the empty bundle needs no values.
        unsafe { self.apply_staged(selection, remove, BundleId::EMPTY, staged) }
    }

    /// Stages an empty group for each pick of a current selection.
    #[track_caller]
    pub(crate) fn stage_selected(&mut self, selection: &Selection, bundle: BundleId) -> Staged {
        let picks = selection.picks(self);
        let mut staged = self.stage(bundle);
        for pick in picks {
            staged.add_group(pick.count(), self.rows.arena_mut().pool_mut());
        }
        staged
    }

    /// # Safety
    /// The selection is current, and each pick's group has a value of `add` for each of its rows.
    pub(crate) unsafe fn apply_staged(
        &mut self,
        selection: &mut Selection,
        remove: BundleId,
        add: BundleId,
        mut staged: Staged,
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
            // SAFETY: no pick's rows have moved yet, as a table that rows leave gets none: the
            // same edit leads from its own target to that target.
            unsafe { self.apply_pick(pick, remove, add, staged.disown(group), now) };
        }
        // SAFETY: every row is written.
        unsafe { self.rows.finish(now) };
        staged.forget(self.rows.arena_mut().pool_mut());
        self.staged = staged;
        self.outbox.trash.empty();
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
            unsafe {
                self.outbox.discard_pick(&self.registry, EditKind::Removed, column, place, pick)
            };
        }
        for (part, staged) in added.iter().flatten().enumerate() {
            let placement = self.rows.catalog().transition(edge).placements()[part];
            let component = placement.component;
            let mut gains = !placement.replaces;
            if placement.page.is_none() {
                for (index, row) in pick.mask().iter().enumerate() {
                    let entity = self.rows.arena()[pick.chunk()].entities()[row];
                    // SAFETY: the entity is alive, and the caller gives up its staged value.
                    unsafe {
                        self.put_sparse(
                            entity,
                            component,
                            staged.row(index),
                            staged.kind().size(),
                            now,
                        )
                    };
                }
                continue;
            } else if placement.replaces {
                gains = self
                    .registry
                    .bundle(remove)
                    .parts
                    .iter()
                    .any(|part| part.component == component);
                // SAFETY: the chunk has this component, and the caller gives up the staged values.
                unsafe { self.overwrite_pick(pick, staged, gains, now) };
            }
            if gains && self.outbox.watches(component, EditKind::Added) {
                for row in pick.mask().iter() {
                    let entity = self.rows.arena()[pick.chunk()].entities()[row];
                    self.outbox.note(&self.registry, EditKind::Added, component, entity);
                }
            }
        }
        if self.rows.catalog().transition(edge).target() != table {
            // SAFETY: the edge starts at the pick's table, which no row has entered.
            unsafe { self.rows.move_pick(pick, edge, added, now) };
        }
    }

    /// Overwrites the picked rows of one column: `anew` if that counts as a removal and an add.
    ///
    /// # Safety
    /// The pick's chunk has the component of `staged`, which has a value for each row, given up.
    unsafe fn overwrite_pick(&mut self, pick: &Pick, staged: &Page, anew: bool, now: Tick) {
        let chunk = &self.rows.arena()[pick.chunk()];
        let table = &self.rows.catalog()[chunk.table()];
        let number = table.page_of(staged.kind().component()).expect("the chunk has the component");
        let (page, column) = (&chunk.pages()[number], &table.columns()[number - 1]);
        let kind = if anew { EditKind::Removed } else { EditKind::Replaced };
        // SAFETY: the page is the column's, and each old value is taken out before the write.
        unsafe {
            self.outbox.discard_pick(&self.registry, kind, column, (chunk, page), pick);
            for (index, row) in pick.mask().iter().enumerate() {
                copy_value(staged.row(index), page.row(row), page.kind().size());
                if anew { page.mark_added(row..row + 1, now) } else { page.mark_changed(row, now) }
            }
        }
    }

    /// Takes `component` from the selected entities, if it is sparse. No table row moves.
    fn remove_sparse_selected(
        &mut self,
        selection: &Selection,
        component: shoal_ids::ComponentId,
        now: Tick,
    ) {
        for pick in selection.rows.picks() {
            if self.sparse.get(component).is_none_or(|set| set.table().is_empty()) {
                return;
            }
            for row in pick.mask().iter() {
                let entity = self.rows.arena()[pick.chunk()].entities()[row];
                self.remove_sparse(entity, component, Leftovers::Discard, now);
            }
        }
    }
}

/// Takes the new values of one chunk's selected rows.
#[doc(hidden)]
#[derive(Debug)]
pub struct Filler<'a, B> {
    /// Staged for `B`, until the group is filled.
    staged: Option<&'a mut Staged>,
    group: usize,
    missing: usize,
    of: core::marker::PhantomData<fn(B) -> B>,
}

impl<B: Bundle> Filler<'_, B> {
    /// Takes a value for each row from `values`. Only the first call does anything.
    #[inline]
    pub fn fill(&mut self, values: &mut impl Iterator<Item = B>) {
        if let Some(staged) = self.staged.take() {
            // SAFETY: the group is staged for `B`, empty, and has room for the missing rows.
            self.missing -= unsafe { staged.fill(self.group, self.missing, values) };
        }
    }
}
