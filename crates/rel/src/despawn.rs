//! What becomes of links when their entities leave the store.

use alloc::vec::Vec;
use core::mem;

use shoal_ent::{NoSuchEntity, OwnedChunk, Selection, Store};
use shoal_ids::Entity;

use crate::Relations;
use crate::graph::{IN, OUT};
use crate::outgoing::CutData;

/// Up to this many entities are despawned one by one, which is quicker than selecting their chunks.
const MAX_ONE_BY_ONE: usize = 16;

impl Relations {
    /// Despawns `entity` and the sources of its cascading links, and cuts every link to them.
    ///
    /// It costs the links that it cuts, and does not recurse.
    ///
    /// ```
    /// # use shoal_ent::Store;
    /// # use shoal_macros::Relation;
    /// # use shoal_rel::Relations;
    /// # let (mut store, mut relations) = (Store::new(), Relations::new());
    /// # #[derive(Relation, Clone, Debug, PartialEq)]
    /// # struct Owes(u32);
    /// let [ann, bob] = [store.spawn(()), store.spawn(())];
    /// relations.link(&mut store, ann, bob, Owes(5)).unwrap();
    /// relations.despawn(&mut store, bob).unwrap();
    /// assert!(store.contains(ann) && relations.is_empty());
    /// ```
    #[inline]
    pub fn despawn(&mut self, store: &mut Store, entity: Entity) -> Result<(), NoSuchEntity> {
        if !self.is_linked(entity) {
            return store.despawn(entity);
        }
        self.despawn_linked(store, entity);
        Ok(())
    }

    /// Apart from [`despawn`](Self::despawn), so that an entity with no links does not pay for it.
    #[inline(never)]
    fn despawn_linked(&mut self, store: &mut Store, entity: Entity) {
        self.to_despawn.clear();
        self.to_despawn.push(entity);
        let (to_despawn, _dropped_last) = self.cut_links(store);
        if to_despawn.len() <= MAX_ONE_BY_ONE {
            store.despawn_one_by_one(&to_despawn);
        } else {
            store.select_entities(&to_despawn, &mut self.selection);
            store.despawn_selected(&mut self.selection);
        }
        self.to_despawn = to_despawn;
    }

    /// As [`despawn`](Self::despawn) for a selection. Gives how many were selected.
    pub fn despawn_selected(&mut self, store: &mut Store, selection: &mut Selection) -> usize {
        if self.is_empty() || !selection.entities(store).any(|entity| self.is_linked(entity)) {
            return store.despawn_selected(selection);
        }
        self.to_despawn.clear();
        self.to_despawn.extend(selection.entities(store));
        let (to_despawn, _dropped_last) = self.cut_links(store);
        // In bulk however few there are, so that the rows end up where they would with no links.
        store.select_entities(&to_despawn, &mut self.selection);
        store.despawn_selected(&mut self.selection);
        self.to_despawn = to_despawn;
        selection.len()
    }

    /// As [`despawn`](Self::despawn) for each entity in turn. Dead ones are passed to `on_dead`.
    #[doc(hidden)]
    pub fn despawn_each(
        &mut self,
        store: &mut Store,
        mut entities: &[Entity],
        on_dead: &mut dyn FnMut(Entity),
    ) {
        while let Some(&first) = entities.first() {
            // Despawns make no links, so an entity that has none now has none by its turn.
            let unlinked = match self.is_empty() {
                true => entities.len(),
                false => entities.iter().take_while(|&&entity| !self.is_linked(entity)).count(),
            };
            match unlinked {
                0 => self.despawn(store, first).unwrap_or_else(|_| on_dead(first)),
                _ => store.despawn_each(&entities[..unlinked], on_dead),
            }
            entities = &entities[unlinked.max(1)..];
        }
    }

    /// Despawns every entity.
    pub fn clear(&mut self, store: &mut Store) {
        self.start_edition();
        self.kinds.iter_mut().for_each(|of_kind| of_kind.graph.clear());
        store.clear();
    }

    /// Takes `entities` out of the store, with all that a despawn would take along, as
    /// [`Store::extract_selected`] does. Links from those that stay are cut.
    pub fn extract(&mut self, store: &mut Store, entities: &[Entity]) -> Vec<OwnedChunk> {
        self.start_edition();
        let leaving = self.with_dependents(entities);
        let mut cut_data = CutData::new();
        for of_kind in &mut self.kinds {
            for &entity in &leaving {
                while let Some(edge) = of_kind.graph.first(entity, OUT) {
                    of_kind.graph.remove(edge);
                }
            }
            for &entity in &leaving {
                while let Some(edge) = of_kind.graph.first(entity, IN) {
                    of_kind.cut(store, edge, &mut cut_data);
                }
            }
        }
        store.select_entities(&leaving, &mut self.selection);
        store.extract_selected(&mut self.selection)
    }

    #[inline(always)]
    fn is_linked(&self, entity: Entity) -> bool {
        !self.kinds.is_empty() && self.is_in_any_kind(entity)
    }

    #[inline(never)]
    fn is_in_any_kind(&self, entity: Entity) -> bool {
        match self.finder.has_masks() {
            true => self.finder.may_be_in_any(entity) && !self.kinds_of(entity).is_empty(),
            false => self.kinds.iter().any(|of_kind| of_kind.graph.is_linked(entity)),
        }
    }

    /// The indexes of the kinds that `entity` is an end of, in order.
    #[inline]
    fn kinds_of(&self, entity: Entity) -> smallvec::SmallVec<[usize; 4]> {
        self.finder.find(entity, |index| self.kinds[index].graph.is_linked(entity))
    }

    /// Cuts every link of `self.to_despawn`. Gives that list, with the sources of cascading links
    /// added, and the data to drop once they are all gone.
    fn cut_links(&mut self, store: &mut Store) -> (Vec<Entity>, CutData) {
        self.start_edition();
        let (mut to_despawn, mut cut_data) = (mem::take(&mut self.to_despawn), CutData::new());
        // An entity can be listed twice, but has no links left the second time.
        let mut next = 0;
        while let Some(&entity) = to_despawn.get(next) {
            next += 1;
            // A few kinds are all tried, which is quicker than listing those that have the entity.
            let listed = self.finder.has_masks().then(|| self.kinds_of(entity));
            self.finder.forget(entity);
            for turn in 0..listed.as_ref().map_or(self.kinds.len(), |listed| listed.len()) {
                let of_kind = &mut self.kinds[listed.as_ref().map_or(turn, |listed| listed[turn])];
                while let Some(edge) = of_kind.graph.first(entity, OUT) {
                    of_kind.graph.remove(edge);
                }
                while let Some(edge) = of_kind.graph.first(entity, IN) {
                    if of_kind.kind.cascade {
                        to_despawn.push(of_kind.graph.ends(edge)[OUT]);
                        of_kind.graph.remove(edge);
                    } else {
                        of_kind.cut(store, edge, &mut cut_data);
                    }
                }
            }
        }
        (to_despawn, cut_data)
    }
}
