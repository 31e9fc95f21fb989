//! Rebuilding a store exactly, from parts that are not trusted.

use alloc::vec::Vec;

use hashbrown::HashSet;
use shoal_arch::Catalog;
use shoal_comp::StorageKind;
use shoal_ids::{ComponentId, Entity, IdPool};

use crate::id_state::IdState;
use crate::install::{PlannedChunk, PlannedPage, Transients};
use crate::{ColumnView, ContentsError, OwnedChunk, Store, Values};

impl Store {
    /// Replaces everything, transient values too, with these chunks, in this order.
    ///
    /// It takes up to 17 bytes for each of the pool's slots, so limit those first if they come from
    /// a file. Nothing goes in the journal, and the clock is left alone: see `raise_tick`.
    pub fn load(
        &mut self,
        id_pool: IdPool,
        reserved: Vec<Entity>,
        chunks: Vec<OwnedChunk>,
    ) -> Result<(), ContentsError> {
        self.check_load(&id_pool, &reserved, &chunks)?;
        self.rows.parts_mut().0.reserve(id_pool.slots() as usize);
        let plan = chunks.into_iter().map(|OwnedChunk { entities, columns, moved }| {
            let len = entities.len();
            let columns = columns.into_iter().map(PlannedPage::Fresh);
            let pages = [PlannedPage::Ids(entities)].into_iter().chain(columns);
            PlannedChunk { kept: None, len, moved, pages: pages.map(|page| (page, 0)).collect() }
        });
        let plan = plan.collect();
        *self.ids.get_mut() = IdState::new(id_pool, reserved);
        self.restore_marks.note_load();
        // SAFETY: the chunks and the ids were checked above, and no chunk is kept.
        unsafe { self.install(plan, &[], Transients::Drop) };
        Ok(())
    }

    /// Replaces the id pool and the reserved handles, and gives `spawned` rows with no components,
    /// as when following another store. Despawn the entities that have died there first.
    #[doc(hidden)]
    pub fn adopt_ids(
        &mut self,
        id_pool: IdPool,
        reserved: Vec<Entity>,
        spawned: &[Entity],
    ) -> Result<(), ContentsError> {
        let book = self.rows.book();
        if let Some(beyond) =
            (id_pool.slots()..self.id_pool().slots()).find_map(|slot| book.occupant(slot))
        {
            return Err(ContentsError::Unissued(beyond));
        }
        let mut claimed = HashSet::new();
        for &entity in id_pool.free_list().iter().chain(&reserved).chain(spawned) {
            if entity.index() >= id_pool.slots() {
                return Err(ContentsError::Unissued(entity));
            } else if book.occupant(entity.index()).is_some() || !claimed.insert(entity.index()) {
                return Err(ContentsError::Repeated(entity));
            }
        }
        let now = self.begin_change();
        let ids = self.ids.get_mut();
        let mut timelines = core::mem::take(&mut ids.timelines);
        timelines.note_issued(spawned);
        timelines.note_issued(&reserved);
        *ids = IdState::new(id_pool, reserved);
        ids.timelines = timelines;
        for &entity in spawned {
            // SAFETY: the slot has no row, and the root table has no columns to write.
            unsafe { self.rows.push_row(Catalog::ROOT, entity, now) };
            self.len += 1;
        }
        Ok(())
    }

    fn check_load(
        &self,
        id_pool: &IdPool,
        reserved: &[Entity],
        chunks: &[OwnedChunk],
    ) -> Result<(), ContentsError> {
        let mut claimed = alloc::vec![false; id_pool.slots() as usize];
        let (mut tables, mut sparse) = (Vec::new(), Vec::new());
        for chunk in chunks {
            Values::check(&chunk.columns, chunk.entities.len(), &self.registry)?;
            let storage = |values: &Values| self.registry.descriptor(values.component()).storage();
            match chunk.columns.iter().find(|values| !storage(values).is_table()) {
                None => {
                    claim(&mut claimed, &chunk.entities)?;
                    tables.push(&chunk.entities[..]);
                }
                Some(values)
                    if chunk.columns.len() == 1 && storage(values) == StorageKind::Sparse =>
                {
                    sparse.push((values.component(), &chunk.entities[..]));
                }
                Some(values) => return Err(ContentsError::Column(values.component())),
            }
        }
        if !sparse.is_empty() {
            check_owners(claimed.len(), &tables, sparse)?;
        }
        claim(&mut claimed, id_pool.free_list())?;
        claim(&mut claimed, reserved)
    }
}

/// Marks each entity's slot, which must exist and be unmarked.
fn claim(claimed: &mut [bool], entities: &[Entity]) -> Result<(), ContentsError> {
    for block in entities.chunks(64) {
        block.iter().step_by(8).for_each(|entity| ColumnView::prefetch_past(entity));
        // Most slots are consecutive, and these tests of them vectorise.
        let first = block[0].index();
        let steps = block.iter().zip(0..).map(|(entity, step)| entity.index().wrapping_sub(step));
        if steps.fold(0, |differing, start| differing | (start ^ first)) == 0
            && let Some(run) = claimed.get_mut(first as usize..)
            && let Some(run) = run.get_mut(..block.len())
            && !run.iter().fold(false, |any, &slot| any | slot)
        {
            run.fill(true);
            continue;
        }
        for &entity in block {
            match claimed.get_mut(entity.index() as usize) {
                None => return Err(ContentsError::Unissued(entity)),
                Some(true) => return Err(ContentsError::Repeated(entity)),
                Some(slot) => *slot = true,
            }
        }
    }
    Ok(())
}

/// Checks that the owners of each sparse component are distinct, and are in the `tables`, all of
/// whose indices are below `slots`.
fn check_owners(
    slots: usize,
    tables: &[&[Entity]],
    mut sparse: Vec<(ComponentId, &[Entity])>,
) -> Result<(), ContentsError> {
    // By slot: the live generation, and the number of the last set to list it.
    let mut seen = alloc::vec![[0u32; 2]; slots];
    for entity in tables.iter().copied().flatten() {
        seen[entity.index() as usize][0] = entity.generation();
    }
    sparse.sort_by_key(|&(component, _)| component);
    for (chunks, set) in sparse.chunk_by(|a, b| a.0 == b.0).zip(1..) {
        for &owner in chunks.iter().flat_map(|&(_, owners)| owners) {
            let slot = seen.get_mut(owner.index() as usize);
            match slot.filter(|[generation, _]| *generation == owner.generation()) {
                None => return Err(ContentsError::Dead(owner)),
                Some([_, last]) if *last == set => return Err(ContentsError::Repeated(owner)),
                Some([_, last]) => *last = set,
            }
        }
    }
    Ok(())
}
