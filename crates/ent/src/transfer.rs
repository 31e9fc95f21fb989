//! Moving type-erased values into and out of a store, as for imports and patches.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use shoal_chunk::{Page, copy_value};
use shoal_comp::BundleId;
use shoal_ids::{ComponentId, Entity};

use crate::edit::RemovedValues;
use crate::{ContentsError, EditKind, OwnedChunk, Selection, Store, Values};

impl Store {
    /// Gives each entity its row of `columns`, overwriting what it has, as `insert` would.
    ///
    /// It is fastest where the entities are in visiting order, as after a batch spawn.
    pub fn insert_values(
        &mut self,
        entities: &[Entity],
        columns: Vec<Values>,
    ) -> Result<(), ContentsError> {
        Values::check(&columns, entities.len(), &self.registry)?;
        if let Some(&dead) = entities.iter().find(|&&entity| !self.contains(entity)) {
            return Err(ContentsError::Dead(dead));
        }
        let parts: Vec<_> = columns.iter().map(|values| (values.component(), 0)).collect();
        let bundle = self.registry.register_parts(&parts);
        let pages: Vec<Page> = columns.into_iter().map(Values::into_page).collect();
        let mut selection = core::mem::take(&mut self.selection);
        // SAFETY: the pages were checked to hold the bundle's values, and each row is moved once,
        // to the entity that is in its place in the selection.
        unsafe {
            if self.select_in_order(entities, &mut selection) {
                self.insert_rows(&mut selection, bundle, &pages, 0);
            } else {
                for (row, &entity) in entities.iter().enumerate() {
                    self.select_entities(&[entity], &mut selection);
                    self.insert_rows(&mut selection, bundle, &pages, row);
                }
            }
        }
        self.selection = selection;
        Ok(())
    }

    /// Despawns the selected entities, and gives their values rather than dropping them.
    ///
    /// First come chunks of table components, which list every entity once, and then those of
    /// sparse ones. The journal records the removals, with no old values.
    #[track_caller]
    pub fn extract_selected(&mut self, selection: &mut Selection) -> Vec<OwnedChunk> {
        let picks = selection.picks(self);
        let now = self.begin_change();
        let (mut chunks, mut sparse_chunks) = (Vec::new(), Vec::new());
        for pick in picks {
            let chunk = &self.rows.arena()[pick.chunk()];
            let entities: Vec<Entity> =
                pick.mask().iter().map(|row| chunk.entities()[row]).collect();
            let components: Vec<_> =
                chunk.pages()[1..].iter().map(|page| page.kind().component()).collect();
            // SAFETY: the entities have these components, and their rows are removed below.
            let columns =
                components.iter().map(|&id| unsafe { self.move_out(&entities, id, true) });
            let columns = columns.collect();
            for &id in &components {
                self.recorder.note(&self.registry, EditKind::Removed, id, entities.iter().copied());
            }
            let ranks = entities.iter().flat_map(|&entity| self.sparse.sets_of(entity));
            for rank in ranks.collect::<BTreeSet<_>>() {
                let component = self.sparse.components()[rank];
                let owners = entities.iter().filter(|&&entity| self.has_by_id(entity, component));
                let owners: Vec<Entity> = owners.copied().collect();
                if !owners.is_empty() {
                    // SAFETY: the owners have the component, and the set forgets their values next.
                    let values = unsafe { self.move_out(&owners, component, false) };
                    owners.iter().for_each(|&owner| {
                        self.remove_sparse(owner, component, RemovedValues::Taken, now)
                    });
                    sparse_chunks.push(OwnedChunk::new(owners, alloc::vec![values], now));
                }
            }
            // SAFETY: the selection was current, and no other pick touches this chunk.
            unsafe { self.rows.remove_pick(pick, now) };
            self.ids.get_mut().release_many(&entities);
            self.len -= entities.len();
            chunks.push(OwnedChunk::new(entities, columns, now));
        }
        // SAFETY: every row left is written.
        unsafe { self.rows.finish(now) };
        chunks.append(&mut sparse_chunks);
        chunks
    }

    /// # Safety
    /// The selection is current. The pages are the bundle's, and from row `first` on hold a value
    /// for each selected entity, which the caller gives up.
    unsafe fn insert_rows(
        &mut self,
        selection: &mut Selection,
        bundle: BundleId,
        pages: &[Page],
        mut first: usize,
    ) {
        let mut new_values = self.new_values_for(selection, bundle);
        for (group, pick) in selection.rows.picks().iter().enumerate() {
            for (new_values, source) in new_values.give_up(group).iter().flatten().zip(pages) {
                // SAFETY: both pages are of one component, and hold or have room for the rows.
                unsafe {
                    new_values.data().copy_from_nonoverlapping(
                        source.row(first),
                        pick.count() * source.kind().size(),
                    )
                };
            }
            first += pick.count();
        }
        // SAFETY: the selection is current, and every group is full.
        unsafe { self.apply_to_selection(selection, BundleId::EMPTY, bundle, new_values) };
    }

    /// # Safety
    /// The entities are distinct and have the component, whose values storage then forgets.
    unsafe fn move_out(
        &self,
        entities: &[Entity],
        component: ComponentId,
        in_table: bool,
    ) -> Values {
        let mut values =
            Values::new(component, self.registry.descriptor(component), entities.len());
        for &entity in entities {
            let found =
                self.locate(entity).ok().and_then(|at| self.find(entity, at, component, in_table));
            if let Some((page, row)) = found {
                // SAFETY: both pages are the component's, and the fresh one has room.
                unsafe {
                    copy_value(page.row(row), values.page.row(values.len), page.kind().size())
                };
                values.len += 1;
            }
        }
        values
    }
}
