//! What becomes of links when their entities leave the store.

use alloc::vec::Vec;
use core::mem;

use hashbrown::HashSet;
use shoal_ent::{NoSuchEntity, OwnedChunk, Selection, Store};
use shoal_ids::Entity;

use crate::graph::{IN, OUT};
use crate::outgoing::Trash;
use crate::{Neighbors, Relations};

/// Up to this many deaths go one by one, which is quicker than selecting their chunks.
const FEW: usize = 16;

impl Relations {
    /// Despawns `entity` and all that its death takes along, and cuts every link to them.
    #[inline]
    pub fn despawn(&mut self, store: &mut Store, entity: Entity) -> Result<(), NoSuchEntity> {
        if !self.touches(entity) {
            return store.despawn(entity);
        }
        self.doomed.clear();
        self.doomed.push(entity);
        self.despawn_doomed(store);
        Ok(())
    }

    /// As [`despawn`](Self::despawn) for a selection. Gives how many were selected.
    pub fn despawn_selected(&mut self, store: &mut Store, selection: &mut Selection) -> usize {
        if self.is_empty() || !selection.entities(store).any(|entity| self.touches(entity)) {
            return store.despawn_selected(selection);
        }
        self.doomed.clear();
        self.doomed.extend(selection.entities(store));
        self.despawn_doomed(store);
        selection.len()
    }

    /// Despawns every entity.
    pub fn clear(&mut self, store: &mut Store) {
        self.revise();
        self.kinds.iter_mut().for_each(|indexed| indexed.graph.clear());
        store.clear();
    }

    /// Takes `entities` out of the store, with all that their deaths would take along, as
    /// [`Store::extract_selected`] does. Links from those that stay are cut.
    pub fn extract(&mut self, store: &mut Store, entities: &[Entity]) -> Vec<OwnedChunk> {
        self.revise();
        let mut leaving = entities.to_vec();
        let mut seen: HashSet<Entity> = entities.iter().copied().collect();
        let mut next = 0;
        while let Some(&entity) = leaving.get(next) {
            next += 1;
            for indexed in self.kinds.iter().filter(|indexed| indexed.kind.cascade) {
                let sources = Neighbors::new(Some(&indexed.graph), entity, IN);
                leaving.extend(sources.filter(|&source| seen.insert(source)));
            }
        }
        let mut trash = Trash::new();
        for indexed in &mut self.kinds {
            for &entity in &leaving {
                while let Some(edge) = indexed.graph.first(entity, OUT) {
                    indexed.graph.remove(edge);
                }
            }
            for &entity in &leaving {
                while let Some(edge) = indexed.graph.first(entity, IN) {
                    indexed.cut(store, edge, &mut trash);
                }
            }
        }
        store.select_entities(&leaving, &mut self.selection);
        store.extract_selected(&mut self.selection)
    }

    #[inline]
    fn touches(&self, entity: Entity) -> bool {
        self.kinds.iter().any(|indexed| indexed.graph.touches(entity))
    }

    fn despawn_doomed(&mut self, store: &mut Store) {
        self.revise();
        let (mut doomed, mut trash) = (mem::take(&mut self.doomed), Trash::new());
        // An entity can be listed twice, but has no links left the second time.
        let mut next = 0;
        while let Some(&entity) = doomed.get(next) {
            next += 1;
            for indexed in &mut self.kinds {
                while let Some(edge) = indexed.graph.first(entity, OUT) {
                    indexed.graph.remove(edge);
                }
                while let Some(edge) = indexed.graph.first(entity, IN) {
                    if indexed.kind.cascade {
                        doomed.push(indexed.graph.ends(edge)[OUT]);
                        indexed.graph.remove(edge);
                    } else {
                        indexed.cut(store, edge, &mut trash);
                    }
                }
            }
        }
        if doomed.len() <= FEW {
            store.despawn_few(&doomed);
        } else {
            store.select_entities(&doomed, &mut self.selection);
            store.despawn_selected(&mut self.selection);
        }
        self.doomed = doomed;
    }
}
