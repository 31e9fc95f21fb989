//! Cursors in snapshots, forks and saves.

use shoal_ent::{SnapshotError, Store};

use super::{CursorTable, Cursors};
use crate::history::TimeTravel;
#[cfg(feature = "persist")]
use crate::history::{Loaded, Source, StateView};

/// Cursors in transient queues stay, as their queues do.
impl TimeTravel for Cursors {
    type Captured = CursorTable;
    type Incoming = CursorTable;

    fn capture(&self) -> Result<CursorTable, SnapshotError> {
        Ok(self.table(false).clone())
    }

    fn prepare_restore(&self, table: &CursorTable) -> Result<CursorTable, SnapshotError> {
        Ok(table.clone())
    }

    fn prepare_foreign(
        &mut self,
        table: &CursorTable,
        _: &Store,
    ) -> Result<CursorTable, SnapshotError> {
        Ok(table.clone())
    }

    fn commit(&mut self, table: &mut CursorTable, _: &mut Store) {
        std::mem::swap(&mut self.tables[0], table);
    }

    /// A fork's transient queues start empty, and no schedule has run on it.
    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        let tables = [self.table(false).clone(), self.table(true).at_start()];
        Ok(Self { tables, schedules: Default::default() })
    }

    #[cfg(feature = "persist")]
    fn save<'a>(source: Source<'a, Self>, view: &mut StateView<'a>) {
        view.cursors = match source {
            Source::Live(live) => live.table(false).clone(),
            Source::Captured(table) => table.clone(),
        };
    }

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, loaded: &mut Loaded) -> CursorTable {
        std::mem::take(&mut loaded.cursors)
    }
}
