//! One parameter's hold on its cursor.

use std::sync::atomic::Ordering::Relaxed;

use shoal_ids::Tick;
use shoal_orch::{Role, Setup};

use super::Cursors;
use super::key::{CursorKey, Subject};
use crate::World;

/// One parameter's cursor: in the world for a simulation system, else its own.
#[derive(Debug)]
pub struct Cursor {
    key: Option<Box<CursorKey>>,
    /// For a reader of events in a scene: where unloaded scenes of its definition left its place.
    inherited: Option<Box<CursorKey>>,
    transient: bool,
    /// The slot in the world's table if there is a key, else the cursor itself.
    place: u64,
    /// For a presentation system's cursor in changes: the store's count of loads when it was set.
    loads: Option<u64>,
}

impl Cursor {
    /// A cursor in the changes to `subject`, to which everything is new at first.
    pub(crate) fn in_changes(world: &mut World, setup: &mut Setup, subject: Subject) -> Self {
        let loads = (setup.role() == Role::Presentation).then(|| world.store.loads());
        let mut cursor = Self { loads, ..Self::in_queue(setup, subject, false, None) };
        cursor.find(&mut world.cursors, 0);
        cursor
    }

    /// A cursor in a queue, which rewinds unless that is `transient`. It has no place until it is
    /// [found](Self::find). `definition` is that of the system's scene.
    pub(crate) fn in_queue(
        setup: &mut Setup,
        subject: Subject,
        transient: bool,
        definition: Option<&str>,
    ) -> Self {
        let key = setup.cursor_key().map(|reader| Box::new(CursorKey::new(subject, reader)));
        let inherited =
            key.as_ref().zip(definition).and_then(|(key, of)| key.left_by(of)).map(Box::new);
        Self { key, inherited, transient, place: 0, loads: None }
    }

    /// Finds the cursor's slot, as is needed after a restore or load. A cursor that the world does
    /// not have starts at `start`.
    pub(crate) fn find(&mut self, cursors: &mut Cursors, start: u64) {
        let table = cursors.table_mut(self.transient);
        let start = self
            .inherited
            .as_ref()
            .and_then(|key| table.get(key))
            .map_or(start, |at| at.max(start));
        #[cfg(feature = "persist")]
        self.key.iter().for_each(|key| table.claim(key, start));
        self.place = self.key.as_ref().map_or(start, |key| table.slot(key, start) as u64);
    }

    /// Brings a cursor in changes up to date after a restore or load. A presentation system's stays
    /// through a restore, which marks what differs, and starts over after a load.
    pub(crate) fn refresh(&mut self, world: &mut World) {
        let loads = world.store.loads();
        if self.loads.as_mut().is_none_or(|seen| std::mem::replace(seen, loads) != loads) {
            self.find(&mut world.cursors, 0);
        }
    }

    /// Whether the reader is to see what restores changed, since its cursor does not go back.
    #[inline]
    pub(crate) fn sees_restores(&self) -> bool {
        self.loads.is_some()
    }

    #[inline]
    pub(crate) fn get(&self, cursors: &Cursors) -> u64 {
        match self.key {
            Some(_) => cursors.table(self.transient).value(self.place as usize).load(Relaxed),
            None => self.place,
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, cursors: &Cursors, value: u64) {
        match self.key {
            Some(_) => {
                cursors.table(self.transient).value(self.place as usize).store(value, Relaxed)
            }
            None => self.place = value,
        }
    }

    /// For a cursor in changes: writes stamped later than this are new to the reader.
    #[inline]
    pub(crate) fn since(&self, world: &World) -> Tick {
        Tick::new(self.get(&world.cursors))
    }

    /// For a cursor in changes: marks every write so far as seen, the system's own included.
    #[inline]
    pub(crate) fn catch_up(&mut self, world: &World) {
        self.set(&world.cursors, world.store.advance_tick().get());
    }
}
