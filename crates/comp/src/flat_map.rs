//! A map whose usual lookup is one load and one comparison.
//!
//! A type lookup sits in front of every `get`, `insert` and `remove`. With a constant key the hash
//! folds away here, where a general map would still probe a group of control bytes.

use alloc::vec;
use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

/// An insert-only map from small keys to indexes.
#[derive(Clone, Debug)]
pub struct FlatMap<K> {
    /// A power of two of slots, at most half of them in use.
    slots: Vec<(K, u32)>,
    len: usize,
    vacant: K,
}

impl<K: Copy + Eq + Hash> FlatMap<K> {
    /// An empty map. `vacant` is a key that is never inserted or looked up.
    pub fn new(vacant: K) -> Self {
        Self { slots: vec![(vacant, 0); 16], len: 0, vacant }
    }

    /// The index stored under `key`.
    #[inline(always)]
    pub fn get(&self, key: K) -> Option<u32> {
        let mask = self.slots.len() - 1;
        let mut slot = hash(key) & mask;
        loop {
            // SAFETY: `slots` is never empty, so the masked index is below its length.
            let (found, value) = unsafe { self.slots.get_unchecked(slot) };
            if *found == key {
                return Some(*value);
            }
            core::hint::cold_path();
            if *found == self.vacant {
                return None;
            }
            slot = (slot + 1) & mask;
        }
    }

    /// Stores `value` under `key`.
    pub fn insert(&mut self, key: K, value: u32) {
        // Small maps are kept emptier, as they are the ones that stay in cache.
        if (self.len + 1) * if self.len < 1024 { 4 } else { 2 } > self.slots.len() {
            let grown = vec![(self.vacant, 0); self.slots.len() * 2];
            for entry in core::mem::replace(&mut self.slots, grown) {
                if entry.0 != self.vacant {
                    let slot = self.probe(entry.0);
                    self.slots[slot] = entry;
                }
            }
        }
        let slot = self.probe(key);
        self.len += usize::from(self.slots[slot].0 != key);
        self.slots[slot] = (key, value);
    }

    fn probe(&self, key: K) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = hash(key) & mask;
        while self.slots[slot].0 != key && self.slots[slot].0 != self.vacant {
            slot = (slot + 1) & mask;
        }
        slot
    }
}

#[inline(always)]
fn hash(key: impl Hash) -> usize {
    let mut hasher = Multiply(0);
    key.hash(&mut hasher);
    hasher.finish() as usize
}

struct Multiply(u64);

impl Hasher for Multiply {
    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0 >> 32
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline(always)]
    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    #[inline(always)]
    fn write_u64(&mut self, word: u64) {
        self.0 = (self.0.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_survives_growth() {
        let mut map = FlatMap::new(u64::MAX);
        (0..5000).for_each(|n| map.insert(u64::from(n) << 20, n));
        assert!((0..5000).all(|n| map.get(u64::from(n) << 20) == Some(n)));
        assert_eq!(map.get(1), None);
    }
}
