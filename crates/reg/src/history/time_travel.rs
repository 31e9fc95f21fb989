//! The one trait through which a subsystem's state is captured, restored, forked and saved.

use shoal_ent::{SnapshotError, Store};

#[cfg(feature = "persist")]
use super::{Loaded, StateView};

/// How one field of the world takes part in snapshots, forks and saves.
///
/// A restore or load has two halves. Every subsystem first prepares its new state, which may fail
/// or run users' code, and changes nothing that shows. The store's rows are then replaced, and
/// every subsystem commits, which cannot fail.
pub(crate) trait TimeTravel: Sized {
    /// What a snapshot holds.
    type Captured: Send + Sync;
    /// New state that is ready to be committed.
    type Incoming;

    /// Copies the state for a snapshot.
    fn capture(&self) -> Result<Self::Captured, SnapshotError>;

    /// Prepares to go back to what this same world captured.
    fn prepare_restore(&self, captured: &Self::Captured) -> Result<Self::Incoming, SnapshotError>;

    /// Prepares to take on what another world captured. `store` knows all of that world's components.
    fn prepare_foreign(
        &mut self,
        captured: &Self::Captured,
        store: &Store,
    ) -> Result<Self::Incoming, SnapshotError>;

    /// Puts the new state in place, once `store` has its new rows. Users' old values are left in
    /// `incoming`, so that their destructors run when the world is whole again.
    fn commit(&mut self, incoming: &mut Self::Incoming, store: &mut Store);

    /// For state that is derived from rows: notes in `incoming` how the rows of `store` differ from
    /// those of its `snapshot`. It runs between `prepare_restore` and the store's own restore.
    fn compare_rows(
        &self,
        _incoming: &mut Self::Incoming,
        _store: &Store,
        _snapshot: &shoal_ent::Snapshot,
    ) {
    }

    /// The state of a fork, whose store is `store`.
    fn fork(&self, store: &mut Store) -> Result<Self, SnapshotError>;

    /// Adds the state to the view from which saves, checksums and patches are written.
    #[cfg(feature = "persist")]
    fn save<'a>(source: Source<'a, Self>, view: &mut StateView<'a>);

    /// Prepares to take on its part of a save that has been decoded and checked.
    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, loaded: &mut Loaded) -> Self::Incoming;
}

/// A subsystem as it is now, or as a snapshot holds it.
#[cfg(feature = "persist")]
pub(crate) enum Source<'a, T: TimeTravel> {
    Live(&'a T),
    Captured(&'a T::Captured),
}

/// Marks state that time travel leaves alone: nothing captures or saves it, and a fork starts
/// with the default. The simulation must not depend on such state.
pub(crate) trait OutsideHistory: Default {}

impl<T: OutsideHistory> TimeTravel for T {
    type Captured = ();
    type Incoming = ();

    fn capture(&self) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn prepare_restore(&self, (): &()) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn prepare_foreign(&mut self, (): &(), _: &Store) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn commit(&mut self, (): &mut (), _: &mut Store) {}

    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        Ok(Self::default())
    }

    #[cfg(feature = "persist")]
    fn save<'a>(_: Source<'a, Self>, _: &mut StateView<'a>) {}

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, _: &mut Loaded) {}
}
