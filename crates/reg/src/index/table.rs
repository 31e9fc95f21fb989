//! The entities of one index, by key.

use std::borrow::Borrow;
use std::collections::BTreeSet;
use std::hash::Hash;

use hashbrown::HashMap;
use shoal_ids::Entity;

#[derive(Clone)]
pub(super) struct KeyTable<K> {
    groups: HashMap<K, BTreeSet<Entity>>,
    /// By entity slot: which entity is listed, and under which key.
    keys: Vec<Option<(Entity, K)>>,
}

impl<K: Hash + Eq + Clone> KeyTable<K> {
    /// The entities listed under `key`, in the order of their handles.
    pub(super) fn get<Q: Hash + Eq + ?Sized>(
        &self,
        key: &Q,
    ) -> impl Iterator<Item = Entity> + use<'_, K, Q>
    where
        K: Borrow<Q>,
    {
        self.groups.get(key).into_iter().flatten().copied()
    }

    /// One more than the highest slot that was ever listed.
    pub(super) fn slots(&self) -> usize {
        self.keys.len()
    }

    pub(super) fn contains(&self, entity: Entity) -> bool {
        matches!(self.keys.get(entity.index() as usize), Some(Some((listed, _))) if *listed == entity)
    }

    /// Lists `entity` under `key`, in place of whatever its slot had.
    pub(super) fn insert(&mut self, entity: Entity, key: K) {
        let slot = entity.index() as usize;
        self.keys.resize(self.keys.len().max(slot + 1), None);
        if self.keys[slot].as_ref().is_none_or(|old| old.0 != entity || old.1 != key) {
            self.clear_slot(slot);
            self.groups.entry(key.clone()).or_default().insert(entity);
            self.keys[slot] = Some((entity, key));
        }
    }

    pub(super) fn remove(&mut self, entity: Entity) {
        if self.contains(entity) {
            self.clear_slot(entity.index() as usize);
        }
    }

    fn clear_slot(&mut self, slot: usize) {
        if let Some((entity, key)) = self.keys[slot].take()
            && let Some(group) = self.groups.get_mut(&key)
            && group.remove(&entity)
            && group.is_empty()
        {
            self.groups.remove(&key);
        }
    }
}

impl<K> Default for KeyTable<K> {
    fn default() -> Self {
        Self { groups: HashMap::new(), keys: Vec::new() }
    }
}
