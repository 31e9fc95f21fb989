//! How far each reader of changes, events and removals has got.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shoal_comp::Descriptor;
use shoal_ids::Tick;
use shoal_orch::Setup;

use crate::World;

/// How the keys of the cursors that hold a tick start. The others hold a place in a queue.
pub(crate) const TICK: &str = "tick\n";

/// The subject of a tick cursor. It lists what is watched, a line each, since a save can keep the
/// cursor's order only against those stamps.
pub(crate) fn watching<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: BTreeSet<&str> = names.into_iter().collect();
    names.into_iter().fold(TICK.to_owned(), |subject, name| subject + name + "\n")
}

/// The name by which a resource is watched.
pub(crate) fn resource_subject(descriptor: &Descriptor) -> String {
    format!("resource:{}", descriptor.name())
}

/// The cursors of simulation systems, keyed `subject|system key`.
///
/// Whoever replaces the table must bump the world's epoch, so that systems find their slots again.
#[derive(Debug, Default)]
pub(crate) struct Cursors {
    /// Shared, since every snapshot clones it and it seldom changes.
    slots: Arc<BTreeMap<String, usize>>,
    values: Vec<AtomicU64>,
    /// The slots of readers that were forgotten.
    free: Vec<usize>,
}

impl Cursors {
    /// The slot of `key`, which starts at `start` if it is new.
    pub(crate) fn slot(&mut self, key: &str, start: u64) -> usize {
        self.slots.get(key).copied().unwrap_or_else(|| {
            let slot = self.free.pop().unwrap_or(self.values.len());
            self.values.resize_with(self.values.len().max(slot + 1), AtomicU64::default);
            *self.values[slot].get_mut() = start;
            Arc::make_mut(&mut self.slots).insert(key.to_owned(), slot);
            slot
        })
    }

    pub(crate) fn set(&mut self, key: &str, value: u64) {
        let slot = self.slot(key, value);
        *self.values[slot].get_mut() = value;
    }

    /// Forgets the readers of a scene that is gone.
    pub(crate) fn forget_scope(&mut self, scope: u64) {
        let mark = format!("@{scope}#");
        self.forget(|reader| reader.contains(&mark));
    }

    /// Forgets the readers of the schedules called `name` whose numbers are `gone`.
    pub(crate) fn forget_schedules(&mut self, name: &str, gone: impl Fn(u32) -> bool) {
        let number = |reader: &str| {
            shoal_orch::ReaderKey::parse(reader)
                .filter(|key| key.schedule == name)
                .map(|key| key.number)
        };
        self.forget(|reader| number(reader).is_some_and(&gone));
    }

    /// Readers that will never run again must hold no event back, and take no room.
    fn forget(&mut self, gone: impl Fn(&str) -> bool) {
        let is_gone = |key: &String| key.rsplit_once('|').is_some_and(|(_, reader)| gone(reader));
        if self.slots.keys().any(is_gone) {
            let removed = Arc::make_mut(&mut self.slots).extract_if(.., |key, _| is_gone(key));
            self.free.extend(removed.map(|(_, slot)| slot));
        }
    }

    /// The keys that start with `prefix`, in order, with their values.
    pub(crate) fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&str, u64)> {
        let from = self.slots.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        let found = from.take_while(move |(key, _)| key.starts_with(prefix));
        found.map(|(key, &slot)| (key.as_str(), self.values[slot].load(Relaxed)))
    }
}

impl Clone for Cursors {
    fn clone(&self) -> Self {
        let values = self.values.iter().map(|value| AtomicU64::new(value.load(Relaxed)));
        Self { slots: self.slots.clone(), values: values.collect(), free: self.free.clone() }
    }
}

/// One parameter's cursor: in the world for a simulation system, else its own.
#[derive(Debug)]
pub struct Cursor {
    key: Option<String>,
    /// The slot if there is a key, else the value.
    place: u64,
}

impl Cursor {
    pub(crate) fn new(cursors: &mut Cursors, setup: &mut Setup, subject: &str, start: u64) -> Self {
        let key = setup.cursor_key::<String>().map(|key| format!("{subject}|{key}"));
        let mut cursor = Self { key, place: 0 };
        cursor.refresh(cursors, start);
        cursor
    }

    /// After a restore or load: finds the slot again, or goes back to `start`.
    pub(crate) fn refresh(&mut self, cursors: &mut Cursors, start: u64) {
        self.place = self.key.as_ref().map_or(start, |key| cursors.slot(key, start) as u64);
    }

    #[inline]
    pub(crate) fn get(&self, cursors: &Cursors) -> u64 {
        match self.key {
            Some(_) => cursors.values[self.place as usize].load(Relaxed),
            None => self.place,
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, cursors: &Cursors, value: u64) {
        match self.key {
            Some(_) => cursors.values[self.place as usize].store(value, Relaxed),
            None => self.place = value,
        }
    }

    /// For a tick cursor: writes stamped later than this are new to the reader.
    #[inline]
    pub(crate) fn since(&self, world: &World) -> Tick {
        Tick::new(self.get(&world.cursors))
    }

    /// For a tick cursor: marks every write so far as seen, the system's own included.
    #[inline]
    pub(crate) fn catch_up(&mut self, world: &World) {
        self.set(&world.cursors, world.store.advance_tick().get());
    }
}
