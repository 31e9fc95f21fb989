//! What became of entities that got new handles.

use alloc::vec::Vec;
use core::ops::Index;

use crate::Entity;

/// The new handle of each entity that was imported, or moved to another world.
///
/// A lookup is a binary search.
///
/// ```
/// # use shoal_ids::{Entity, EntityMap};
/// # let [old, new] = [1 << 32, 5 << 32].map(|bits| Entity::from_bits(bits).unwrap());
/// let map: EntityMap = [(old, new)].into_iter().collect();
/// assert_eq!(map[&old], new);
/// assert_eq!(map.get(new), None);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntityMap {
    /// Sorted.
    pairs: Vec<(Entity, Entity)>,
}

impl EntityMap {
    /// The new handle of the entity that was `old`.
    pub fn get(&self, old: Entity) -> Option<Entity> {
        self.find(old).copied()
    }

    /// Each old handle with its new one, in the order of the old.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Entity, Entity)> {
        self.pairs.iter().copied()
    }

    /// How many entities there are.
    pub fn len(&self) -> usize {
        self.pairs.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    fn find(&self, old: Entity) -> Option<&Entity> {
        let found = self.pairs.binary_search_by_key(&old, |pair| pair.0);
        found.ok().map(|at| &self.pairs[at].1)
    }
}

/// Collects pairs of an old handle and its new one. Each old handle should come once.
impl FromIterator<(Entity, Entity)> for EntityMap {
    fn from_iter<I: IntoIterator<Item = (Entity, Entity)>>(pairs: I) -> Self {
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        Self { pairs }
    }
}

/// As [`get`](EntityMap::get), but it panics if `old` is not in the map.
impl Index<&Entity> for EntityMap {
    type Output = Entity;

    #[track_caller]
    fn index(&self, old: &Entity) -> &Entity {
        let Some(new) = self.find(*old) else {
            panic!("entity {old} was not imported or moved; test for it with `get`")
        };
        new
    }
}
