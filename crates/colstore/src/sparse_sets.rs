//! All the sparse sets of one store.

use alloc::boxed::Box;
use alloc::vec::Vec;

use shoal_comp::Registry;
use shoal_ids::{ComponentId, Entity};

use crate::{Arena, Column, SetFinder, SparseSet};

/// The sparse sets of one store, by component.
#[derive(Debug, Default)]
pub struct SparseSets {
    by_component: Vec<Option<Box<SparseSet>>>,
    by_name: Vec<ComponentId>,
    /// By component: its index in `by_name`.
    ranks: Vec<usize>,
    finder: SetFinder,
    /// The finder has just begun to keep masks, and has yet to be told of the values so far.
    finder_is_behind: bool,
}

impl SparseSets {
    /// The set of `component`, if one was made.
    #[inline(always)]
    pub fn get(&self, component: ComponentId) -> Option<&SparseSet> {
        self.by_component.get(component.index())?.as_deref()
    }

    /// The set of `component`, if one was made.
    #[inline(always)]
    pub fn get_mut(&mut self, component: ComponentId) -> Option<&mut SparseSet> {
        self.by_component.get_mut(component.index())?.as_deref_mut()
    }

    /// The set of `component`, which is made if there is none.
    #[inline(always)]
    pub fn open(&mut self, registry: &Registry, component: ComponentId) -> &mut SparseSet {
        if self.get(component).is_none() {
            self.create(registry, component);
        }
        self.get_mut(component).expect("the set was just made")
    }

    /// The components that have a set, in the order of their names.
    #[inline(always)]
    pub fn components(&self) -> &[ComponentId] {
        &self.by_name
    }

    /// Every set, in the order of their components' names.
    pub fn iter(&self) -> impl Iterator<Item = &SparseSet> {
        self.by_name.iter().filter_map(|&component| self.get(component))
    }

    /// Every set, in no promised order.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut SparseSet> {
        self.by_component.iter_mut().filter_map(Option::as_deref_mut)
    }

    /// The set of `component`, for adding rows of `entities`. Only rows that are added through this
    /// are found by [`sets_of`](Self::sets_of).
    #[doc(hidden)]
    #[inline(always)]
    pub fn open_for(
        &mut self,
        registry: &Registry,
        component: ComponentId,
        arena: &Arena,
        entities: &[Entity],
    ) -> &mut SparseSet {
        self.open(registry, component);
        if self.finder.has_masks() {
            self.note_owners(component, arena, entities);
        }
        self.get_mut(component).expect("the set was just opened")
    }

    /// `false` if the entity surely has no sparse component.
    #[doc(hidden)]
    #[inline(always)]
    pub fn may_have_any(&self, entity: Entity) -> bool {
        self.finder.may_be_in_any(entity)
    }

    /// The entity's sparse components, in order, as indexes into [`components`](Self::components).
    #[doc(hidden)]
    #[inline]
    pub fn sets_of(&self, entity: Entity) -> impl Iterator<Item = usize> + use<> {
        debug_assert!(!self.finder_is_behind);
        let contains = |rank: usize| {
            self.get(self.by_name[rank]).is_some_and(|set| set.locate(entity).is_some())
        };
        self.finder.find(entity, contains).into_iter()
    }

    /// Notes that the entity has no sparse component, as before its slot is reused.
    #[doc(hidden)]
    #[inline(always)]
    pub fn forget_owner(&mut self, entity: Entity) {
        self.finder.forget(entity);
    }

    /// Returns spare memory. No row moves.
    #[doc(hidden)]
    pub fn shrink(&mut self, arena: &mut Arena) {
        self.iter_mut().for_each(|set| set.shrink(arena));
        self.finder.shrink();
    }

    #[inline(never)]
    fn note_owners(&mut self, component: ComponentId, arena: &Arena, entities: &[Entity]) {
        if core::mem::take(&mut self.finder_is_behind) {
            for (rank, id) in self.by_name.iter().enumerate() {
                let chunks =
                    self.by_component[id.index()].iter().flat_map(|set| set.table().chunks());
                chunks
                    .flat_map(|&id| arena[id].entities())
                    .for_each(|&owner| self.finder.note(owner, rank));
            }
        }
        entities.iter().for_each(|&entity| self.finder.note(entity, self.ranks[component.index()]));
    }

    #[cold]
    fn create(&mut self, registry: &Registry, component: ComponentId) {
        let set = SparseSet::new(Column::new(component, registry.descriptor(component)));
        if self.by_component.len() <= component.index() {
            self.by_component.resize_with(component.index() + 1, || None);
        }
        self.by_component[component.index()] = Some(Box::new(set));
        let place =
            self.by_name.partition_point(|&other| registry.compare(other, component).is_lt());
        self.by_name.insert(place, component);
        self.ranks.resize(self.by_component.len(), 0);
        (place..).zip(&self.by_name[place..]).for_each(|(rank, id)| self.ranks[id.index()] = rank);
        self.finder_is_behind |= self.finder.insert_set(place);
    }
}
