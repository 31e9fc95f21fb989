//! Rebuilding a store exactly, from parts that are not trusted.

use alloc::vec::Vec;

use hashbrown::HashSet;
use shoal_arch::Catalog;
use shoal_comp::StorageKind;
use shoal_ids::{Entity, IdPool};

use crate::install::{Planned, PlannedPage};
use crate::reserved::IdState;
use crate::{ContentsError, OwnedChunk, Store, Values};

impl Store {
    /// Replaces everything, transient values too, with these chunks, in this order.
    ///
    /// It takes about 12 bytes for each of the pool's slots, so limit those first if they come from
    /// a file. Nothing goes in the journal, and the clock is left alone: see `raise_tick`.
    pub fn load(
        &mut self,
        id_pool: IdPool,
        reserved: Vec<Entity>,
        chunks: Vec<OwnedChunk>,
    ) -> Result<(), ContentsError> {
        self.check_load(&id_pool, &reserved, &chunks)?;
        let pool = self.rows.arena_mut().pool_mut();
        let plan = chunks.into_iter().map(|chunk| {
            let ids = Values::of_entities(&chunk.entities, pool);
            let pages = [ids]
                .into_iter()
                .chain(chunk.columns)
                .map(|values| (PlannedPage::Fresh(values), 0));
            Planned {
                kept: None,
                len: chunk.entities.len(),
                moved: chunk.moved,
                pages: pages.collect(),
            }
        });
        let plan = plan.collect();
        // SAFETY: it was all checked above, and nothing is kept.
        unsafe { self.install(plan, IdState { pool: id_pool, reserved }, false) };
        Ok(())
    }

    /// Replaces the id pool and the reserved handles, and brings `born` to life with no components,
    /// as when following another store. Despawn the entities that have died there first.
    #[doc(hidden)]
    pub fn adopt_ids(
        &mut self,
        id_pool: IdPool,
        reserved: Vec<Entity>,
        born: &[Entity],
    ) -> Result<(), ContentsError> {
        let book = self.rows.book();
        if let Some(beyond) =
            (id_pool.slots()..self.id_pool().slots()).find_map(|slot| book.occupant(slot))
        {
            return Err(ContentsError::Unissued(beyond));
        }
        let mut claimed = HashSet::new();
        for &entity in id_pool.free().iter().chain(&reserved).chain(born) {
            if entity.index() >= id_pool.slots() {
                return Err(ContentsError::Unissued(entity));
            } else if book.occupant(entity.index()).is_some() || !claimed.insert(entity.index()) {
                return Err(ContentsError::Repeated(entity));
            }
        }
        let now = self.begin_change();
        *self.ids.get_mut() = IdState { pool: id_pool, reserved };
        for &entity in born {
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
        let mut sparse = Vec::new();
        // The generation that claims each slot.
        let mut slots = alloc::vec![0u32; id_pool.slots() as usize];
        let claim =
            |slots: &mut [u32], &entity: &Entity| match slots.get_mut(entity.index() as usize) {
                None => Err(ContentsError::Unissued(entity)),
                Some(slot @ 0) => {
                    *slot = entity.generation();
                    Ok(())
                }
                Some(_) => Err(ContentsError::Repeated(entity)),
            };
        for chunk in chunks {
            Values::check(&chunk.columns, chunk.entities.len(), &self.registry)?;
            let storage = |values: &Values| self.registry.descriptor(values.component()).storage();
            match chunk.columns.iter().find(|values| !storage(values).is_table()) {
                None => chunk.entities.iter().try_for_each(|entity| claim(&mut slots, entity))?,
                Some(values)
                    if chunk.columns.len() == 1 && storage(values) == StorageKind::Sparse =>
                {
                    sparse
                        .extend(chunk.entities.iter().map(|&entity| (values.component(), entity)));
                }
                Some(values) => return Err(ContentsError::Column(values.component())),
            }
        }
        let is_live =
            |entity: Entity| slots.get(entity.index() as usize) == Some(&entity.generation());
        if let Some(&(_, dead)) = sparse.iter().find(|&&(_, entity)| !is_live(entity)) {
            return Err(ContentsError::Dead(dead));
        }
        sparse.sort_unstable();
        if let Some(pair) = sparse.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(ContentsError::Repeated(pair[0].1));
        }
        id_pool.free().iter().chain(reserved).try_for_each(|entity| claim(&mut slots, entity))
    }
}
