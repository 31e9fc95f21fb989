//! Applying a patch: every check first, and then edits that cannot fail.

use std::collections::{HashMap, HashSet};

use shoal_ent::{ContentsError, OwnedChunk, Store};
use shoal_ids::{ComponentId, Entity, IdPool, Tick};

use crate::checksum::state;
use crate::deferred_panic::DeferredPanic;
use crate::diff::find_unordered;
use crate::loader::Loader;
use crate::read::check_slots;
use crate::sections::Sections;
use crate::{Patch, SaveError};

/// A patch that is decoded, and known to fit the store that it was checked against.
#[derive(Debug)]
#[must_use]
pub struct CheckedPatch<'p> {
    patch: &'p Patch,
    pool: IdPool,
    /// The new occupant of each slot whose occupant changes.
    new_occupants: HashMap<u32, Option<Entity>>,
    removals: Vec<(ComponentId, &'p [Entity])>,
    /// The new values, one column to a chunk.
    pub chunks: Vec<OwnedChunk>,
}

impl Patch {
    /// Decodes the values, and checks that `store` with its `sections` is the patch's base.
    #[doc(hidden)]
    pub fn check(
        &self,
        store: &Store,
        sections: &Sections,
        hashes: &crate::page_hashes::PageHashes,
        loader: &mut Loader<'_>,
    ) -> Result<CheckedPatch<'_>, SaveError> {
        let found = state(&store.contents(), sections, hashes)?;
        if found != self.base {
            let unordered = find_unordered((&store.contents(), sections));
            return Err(SaveError::WrongBase { expected: self.base, found, unordered });
        }
        let old = store.id_pool();
        let listed = self.spawned.len() + self.free_added.len() + self.reserved.len();
        let kept = old.free_list().get(..self.free_kept);
        let kept = kept.filter(|_| self.slots.saturating_sub(old.slots()) as usize <= listed);
        let kept =
            kept.ok_or_else(|| SaveError::damaged("it claims more entity slots than it lists"))?;
        let pool = IdPool::from_parts(self.slots, [kept, &self.free_added].concat());
        let pool = pool.map_err(SaveError::damaged)?;
        let new_occupants = self.new_occupants(store, &pool).map_err(SaveError::damaged)?;
        let live = store.len() - self.despawned.len() + self.spawned.len();
        check_slots(&pool, (live + self.reserved.len()) as u64)?;

        let mut checked = CheckedPatch {
            patch: self,
            pool,
            new_occupants,
            removals: Vec::new(),
            chunks: Vec::new(),
        };
        for changes in &self.columns {
            let Some(column) = loader.column(&changes.name, changes.version)? else {
                loader.unknown(&changes.name)?;
                continue;
            };
            let written = changes.batches.iter().flat_map(|batch| &batch.entities);
            let mut owners = written.chain(&changes.removed);
            if let Some(&dead) = owners.find(|&&owner| !checked.leaves_alive(store, owner)) {
                return Err(SaveError::damaged(ContentsError::Dead(dead)));
            }
            checked.removals.push((column.component, &changes.removed));
            for batch in changes.batches.iter().filter(|batch| !batch.entities.is_empty()) {
                let values = loader.rows(&column, batch.encoded())?;
                checked.chunks.push(OwnedChunk::new(
                    batch.entities.clone(),
                    vec![values],
                    Tick::ZERO,
                ));
            }
        }
        Ok(checked)
    }

    /// The slots whose occupant changes. No slot may end up in two of: live, free and reserved.
    fn new_occupants(
        &self,
        store: &Store,
        pool: &IdPool,
    ) -> Result<HashMap<u32, Option<Entity>>, ContentsError> {
        let mut new_occupants = HashMap::new();
        for &entity in &self.despawned {
            if !store.contains(entity) || new_occupants.insert(entity.index(), None).is_some() {
                return Err(ContentsError::Repeated(entity));
            }
        }
        let survivor = |slot| {
            store.rows().book().occupant(slot).filter(|_| !new_occupants.contains_key(&slot))
        };
        if let Some(beyond) = (pool.slots()..store.id_pool().slots()).find_map(survivor) {
            return Err(ContentsError::Unissued(beyond));
        }
        let mut claimed = HashSet::new();
        for &entity in pool.free_list().iter().chain(&self.reserved).chain(&self.spawned) {
            if entity.index() >= pool.slots() {
                return Err(ContentsError::Unissued(entity));
            } else if survivor(entity.index()).is_some() || !claimed.insert(entity.index()) {
                return Err(ContentsError::Repeated(entity));
            }
        }
        new_occupants.extend(self.spawned.iter().map(|&entity| (entity.index(), Some(entity))));
        Ok(new_occupants)
    }
}

impl CheckedPatch<'_> {
    /// Whether `entity` is alive once the patch is applied to `store`.
    pub fn leaves_alive(&self, store: &Store, entity: Entity) -> bool {
        let occupant = self.new_occupants.get(&entity.index());
        occupant.map_or_else(|| store.contains(entity), |&occupant| occupant == Some(entity))
    }

    /// Whether any entity dies.
    pub fn despawns_any(&self) -> bool {
        !self.patch.despawned.is_empty()
    }

    /// Components, with entities that lose them.
    pub fn removals(&self) -> impl Iterator<Item = (ComponentId, &[Entity])> {
        self.removals.iter().copied()
    }

    /// Components, with entities that then get a new value.
    pub fn writes(&self) -> impl Iterator<Item = (ComponentId, &[Entity])> {
        self.chunks.iter().map(|chunk| (chunk.columns[0].component(), &chunk.entities[..]))
    }

    /// Makes the edits. It fails only if `store` has changed since the check.
    pub fn apply(self, store: &mut Store) -> Result<(), SaveError> {
        let Patch { despawned, reserved, spawned, .. } = self.patch;
        let mut panics = DeferredPanic::default();
        despawned.iter().try_for_each(|&entity| panics.step(|| store.despawn(entity)))?;
        store.adopt_ids(self.pool, reserved.clone(), spawned).map_err(SaveError::damaged)?;
        for (component, entities) in self.removals {
            for &entity in entities {
                panics.step(|| store.remove_by_id(entity, component).map(drop))?;
            }
        }
        for chunk in self.chunks {
            panics.step(|| store.insert_values(&chunk.entities, chunk.columns))?;
        }
        panics.resume();
        Ok(())
    }
}
