//! The index of links in snapshots, forks and saves.

use shoal_ent::{SnapshotError, Store};
use shoal_rel::Relations;

use crate::history::TimeTravel;

/// The links themselves are components, which the store captures and saves. The index follows them.
impl TimeTravel for Relations {
    /// The edition of the links, by which a restore knows that none has changed.
    type Captured = u64;
    /// That edition, or `None` for links from a save or from another world.
    type Incoming = Option<u64>;

    fn capture(&self) -> Result<u64, SnapshotError> {
        Ok(self.edition())
    }

    fn prepare_restore(&self, edition: &u64) -> Result<Option<u64>, SnapshotError> {
        Ok(Some(*edition))
    }

    fn prepare_foreign(&mut self, _: &u64, _: &Store) -> Result<Option<u64>, SnapshotError> {
        Ok(None)
    }

    fn commit(&mut self, edition: &mut Option<u64>, store: &mut Store) {
        match *edition {
            Some(edition) => self.restore(store, edition),
            None => self.rebuild(store),
        }
    }

    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        Ok(self.clone())
    }

    #[cfg(feature = "persist")]
    fn save<'a>(_: crate::history::Source<'a, Self>, _: &mut crate::history::StateView<'a>) {}

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, _: &mut crate::history::Loaded) -> Option<u64> {
        None
    }
}
