//! One parameter's hold on its cursor.

use std::sync::atomic::Ordering::Relaxed;

use shoal_ids::Tick;
use shoal_orch::Setup;

use super::Cursors;
use super::key::{CursorKey, Subject};
use crate::World;

/// One parameter's cursor: in the world for a simulation system, else its own.
#[derive(Debug)]
pub struct Cursor {
    key: Option<Box<CursorKey>>,
    transient: bool,
    /// The slot in the world's table if there is a key, else the cursor itself.
    place: u64,
}

impl Cursor {
    /// A cursor that rewinds with the world, and starts at `start` if the world has none for it.
    pub(crate) fn new(
        cursors: &mut Cursors,
        setup: &mut Setup,
        subject: Subject,
        start: u64,
    ) -> Self {
        Self::in_queue(cursors, setup, subject, false, start)
    }

    /// As [`new`](Self::new), but a cursor in a `transient` queue does not rewind.
    pub(crate) fn in_queue(
        cursors: &mut Cursors,
        setup: &mut Setup,
        subject: Subject,
        transient: bool,
        start: u64,
    ) -> Self {
        let key = setup.cursor_key().map(|reader| Box::new(CursorKey::new(subject, reader)));
        let mut cursor = Self { key, transient, place: 0 };
        cursor.refresh(cursors, start);
        cursor
    }

    /// After a restore or load: finds the slot again, or goes back to `start`.
    pub(crate) fn refresh(&mut self, cursors: &mut Cursors, start: u64) {
        let table = &mut cursors.tables[usize::from(self.transient)];
        self.place = self.key.as_ref().map_or(start, |key| table.slot(key, start) as u64);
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
