//! Cursors by key, each in a slot that its system reaches with no lookup.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shoal_orch::ReaderKey;

use super::key::{self, CursorKey, Subject};

/// A set of cursors.
#[derive(Debug, Default)]
pub(crate) struct CursorTable {
    /// Shared, since every snapshot clones the table and the keys seldom change.
    slots: Arc<BTreeMap<Subject, BTreeMap<ReaderKey, usize>>>,
    values: Vec<AtomicU64>,
    /// The slots of readers that were forgotten.
    free: Vec<usize>,
    #[cfg(feature = "persist")]
    pub(super) unclaimed: super::moved::Unclaimed,
}

impl CursorTable {
    /// The slot of `key`, whose cursor starts at `start` if it is new.
    pub(super) fn slot(&mut self, key: &CursorKey, start: u64) -> usize {
        let known = self.slots.get(&key.subject).and_then(|readers| readers.get(&key.reader));
        known.copied().unwrap_or_else(|| {
            let slot = self.free.pop().unwrap_or(self.values.len());
            self.values.resize_with(self.values.len().max(slot + 1), AtomicU64::default);
            *self.values[slot].get_mut() = start;
            let readers = Arc::make_mut(&mut self.slots).entry(key.subject.clone()).or_default();
            readers.insert(key.reader.clone(), slot);
            slot
        })
    }

    #[inline]
    pub(super) fn value(&self, slot: usize) -> &AtomicU64 {
        &self.values[slot]
    }

    pub(super) fn get(&self, key: &CursorKey) -> Option<u64> {
        Some(self.values[*self.slots.get(&key.subject)?.get(&key.reader)?].load(Relaxed))
    }

    /// The least of the cursors in `subject` that hold entries back, or `u64::MAX` if there is none.
    /// Those of readers that run once a frame count only if `frames_too`.
    pub(crate) fn slowest(&self, subject: &Subject, frames_too: bool) -> u64 {
        let holding = self.readers(subject).filter(|(reader, _)| {
            !key::is_left_behind(reader) && (frames_too || !key::runs_by_frames(reader))
        });
        holding.map(|(_, at)| at).min().unwrap_or(u64::MAX)
    }

    /// Sets a cursor, which is added if it is new.
    pub(crate) fn set(&mut self, key: &CursorKey, value: u64) {
        let slot = self.slot(key, value);
        *self.values[slot].get_mut() = value;
    }

    #[cfg(feature = "persist")]
    pub(super) fn remove(&mut self, key: &CursorKey) {
        let readers = Arc::make_mut(&mut self.slots).get_mut(&key.subject);
        self.free.extend(readers.and_then(|readers| readers.remove(&key.reader)));
    }

    /// Moves each cursor in `subject` to where `place` says.
    pub(crate) fn update(&mut self, subject: &Subject, place: impl Fn(u64) -> u64) {
        for &slot in self.slots.get(subject).into_iter().flat_map(BTreeMap::values) {
            let value = self.values[slot].get_mut();
            *value = place(*value);
        }
    }

    /// The readers of `subject`, with their cursors.
    pub(crate) fn readers(&self, subject: &Subject) -> impl Iterator<Item = (&ReaderKey, u64)> {
        let readers = self.slots.get(subject).into_iter().flatten();
        readers.map(|(reader, &slot)| (reader, self.values[slot].load(Relaxed)))
    }

    /// Every cursor, after its subject and its reader.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Subject, &ReaderKey, u64)> {
        let of =
            move |subject| self.readers(subject).map(move |(reader, at)| (subject, reader, at));
        self.slots.keys().flat_map(of)
    }

    /// Removes the readers that will never run again, so that they hold no event back.
    pub(super) fn forget(&mut self, is_gone: impl Fn(&ReaderKey) -> bool) {
        if self.slots.values().flat_map(BTreeMap::keys).any(&is_gone) {
            Arc::make_mut(&mut self.slots).retain(|_, readers| {
                self.free
                    .extend(readers.extract_if(.., |reader, _| is_gone(reader)).map(|it| it.1));
                !readers.is_empty()
            });
        }
    }

    /// The same readers, with every cursor at zero.
    pub(super) fn at_start(&self) -> Self {
        let mut table = self.clone();
        table.values.fill_with(AtomicU64::default);
        table
    }
}

impl Clone for CursorTable {
    fn clone(&self) -> Self {
        let values = self.values.iter().map(|value| AtomicU64::new(value.load(Relaxed)));
        Self {
            slots: self.slots.clone(),
            values: values.collect(),
            free: self.free.clone(),
            #[cfg(feature = "persist")]
            unclaimed: self.unclaimed.clone(),
        }
    }
}
