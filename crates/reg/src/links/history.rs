//! The index of links in snapshots, forks and saves.

use shoal_ent::{SnapshotError, Store};
use shoal_rel::__private::LinkChanges;
use shoal_rel::Relations;

use crate::history::TimeTravel;

/// The links themselves are components, which the store captures and saves. The index follows them.
impl TimeTravel for Relations {
    /// The edition of the links, by which a restore knows that none has changed.
    type Captured = u64;
    /// That edition and the links that differ, or `None` for links from a save or from another world.
    type Incoming = Option<(u64, LinkChanges)>;

    fn capture(&self) -> Result<u64, SnapshotError> {
        Ok(self.edition())
    }

    fn prepare_restore(&self, edition: &u64) -> Result<Self::Incoming, SnapshotError> {
        Ok(Some((*edition, LinkChanges::default())))
    }

    fn prepare_foreign(&mut self, _: &u64, _: &Store) -> Result<Self::Incoming, SnapshotError> {
        Ok(None)
    }

    fn compare_rows(
        &self,
        incoming: &mut Self::Incoming,
        store: &Store,
        snapshot: &shoal_ent::Snapshot,
    ) {
        if let Some((edition, changes)) = incoming {
            *changes = self.changes_to(store, snapshot, *edition);
        }
    }

    fn commit(&mut self, incoming: &mut Self::Incoming, store: &mut Store) {
        match incoming {
            Some((edition, changes)) => self.restore_by(changes, *edition),
            None => self.rebuild(store),
        }
    }

    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        Ok(self.clone())
    }

    #[cfg(feature = "persist")]
    fn save<'a>(_: crate::history::Source<'a, Self>, _: &mut crate::history::StateView<'a>) {}

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, _: &mut crate::history::Loaded) -> Self::Incoming {
        None
    }
}
