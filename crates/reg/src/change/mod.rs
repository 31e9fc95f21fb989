//! Cursors: how far each reader of changes, events and removals has got.
//!
//! A simulation system's cursors are in the world, so that they rewind and are saved with it. Any
//! other system keeps its own.

mod cursor;
mod history;
mod key;
#[cfg(feature = "persist")]
mod moved;
mod schedules;
mod table;

pub(crate) use cursor::Cursor;
#[cfg(feature = "persist")]
pub(crate) use key::CursorKey;
pub(crate) use key::Subject;
pub(crate) use table::CursorTable;

/// The cursors of a world's simulation systems.
#[derive(Default)]
pub(crate) struct Cursors {
    /// The cursors that rewind, and then the cursors in transient queues, which do not. Whoever
    /// replaces a table must raise the store's epoch, so that systems find their slots again.
    tables: [CursorTable; 2],
    schedules: schedules::ScheduleNumbers,
}

impl Cursors {
    /// The cursors in transient queues, or else all the others.
    #[inline]
    pub(crate) fn table(&self, transient: bool) -> &CursorTable {
        &self.tables[usize::from(transient)]
    }

    pub(crate) fn table_mut(&mut self, transient: bool) -> &mut CursorTable {
        &mut self.tables[usize::from(transient)]
    }

    /// Forgets the readers of a scene that is gone. Later scenes of its `definition` go on from
    /// their places in events, so that an event which reloads a scene does so once.
    pub(crate) fn end_scope(&mut self, scope: u64, definition: &str) {
        for table in &mut self.tables {
            let own = table.iter().filter(|(_, reader, _)| reader.scope == Some(scope));
            let left = own.filter_map(|(subject, reader, at)| {
                let key = key::CursorKey { subject: subject.clone(), reader: reader.clone() };
                Some((key.left_by(definition)?, at))
            });
            for (key, at) in left.collect::<Vec<_>>() {
                table.set(&key, table.get(&key).map_or(at, |earlier| at.max(earlier)));
            }
            table.forget(|reader| reader.scope == Some(scope));
        }
    }
}
