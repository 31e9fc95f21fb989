//! Copies of a whole world in memory: snapshots to go back to, and forks.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, MutexGuard, PoisonError};
use std::{fmt, mem};

use shoal_ent::{Journal, SnapshotError, SnapshotLinks};

use super::History;
use super::subsystems::{Captured, Incoming};
use crate::World;

/// A world at one moment, which [`World::restore`] goes back to as often as needed.
///
/// A snapshot shares the pages and resources that were not written with the snapshot before it.
/// Cloning one copies nothing.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) store: shoal_ent::Snapshot,
    pub(super) subsystems: Arc<Captured>,
    #[cfg(feature = "persist")]
    pub(super) hashes: Arc<shoal_persist::__private::PageHashes>,
}

impl Snapshot {
    /// The bytes of the component pages that it holds and `other` does not share.
    pub fn bytes_apart_from(&self, other: Option<&Snapshot>) -> usize {
        self.store.bytes_apart_from(other.map(|other| &other.store))
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").finish_non_exhaustive()
    }
}

impl World {
    /// Copies all that a replay needs: entities, the id pool, components, resources, pending
    /// events, and how far each simulation system has read. Transient types are left out.
    ///
    /// It copies only the pages and resources written since the last snapshot or restore.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// let before = world.snapshot()?;
    /// world.despawn(knight)?;
    /// world.restore(&before)?;
    /// assert_eq!(world.get::<Hp>(knight), Some(&Hp(10)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a stored type is neither `Clone` nor `transient`.
    pub fn snapshot(&self) -> Result<Snapshot, SnapshotError> {
        let subsystems = Arc::new(self.capture_subsystems()?);
        // The list is taken out, since no lock may be held while users' `Clone`s run. A snapshot
        // that is taken meanwhile finds an empty list, and only shares less.
        let mut shared = mem::take(&mut *self.history.shared_pages());
        let store = self.store.snapshot(&mut shared);
        mem::swap(&mut *self.history.shared_pages(), &mut shared);
        Ok(Snapshot {
            store: store?,
            subsystems,
            #[cfg(feature = "persist")]
            hashes: self.history.hashes.clone(),
        })
    }

    /// Goes back to a snapshot, copying only what differs. Call it between runs of schedules.
    ///
    /// Transient resources stay, and so do transient components on entities that are alive both
    /// before and after. No observer fires. Presentation readers are told just what differs.
    ///
    /// # Errors
    /// If the snapshot is of another world, which takes [`load_snapshot`](Self::load_snapshot).
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        if !snapshot.store.is_of(&self.store) {
            return Err(SnapshotError::OtherWorld);
        }
        let mut incoming = self.prepare_restore(&snapshot.subsystems)?;
        self.compare_rows(&mut incoming, &snapshot.store);
        self.replace_state(incoming, |World { store, history, .. }| {
            let shared = history.shared_pages.get_mut().unwrap_or_else(PoisonError::into_inner);
            store.restore(&snapshot.store, shared)
        })
    }

    /// Replaces the world's state with that of a snapshot of any world. Call it between runs of
    /// schedules. It clones every value, and registers the types that are new here.
    ///
    /// Observers and transient resources stay. As after a load, transient components go, and
    /// presentation readers see everything as new.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let (mut game, mut replay) = (World::new(), World::new());
    /// let knight = game.spawn(Hp(10));
    /// replay.load_snapshot(&game.snapshot()?)?;
    /// assert_eq!(replay.get::<Hp>(knight), Some(&Hp(10)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the worlds define one run-time component in different ways.
    pub fn load_snapshot(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        let ids = self.store.register_components_of(&snapshot.store)?;
        let incoming = self.prepare_foreign(&snapshot.subsystems)?;
        self.replace_state(incoming, |world| world.store.load_snapshot(&snapshot.store, &ids))
    }

    /// Says that no rollback will go back past `snapshot`, which releases the events up to it to
    /// [`Confirmed`](crate::Confirmed) readers. From the first call on, later events wait for the next.
    ///
    /// # Errors
    /// If the snapshot is of another world.
    pub fn confirm(&mut self, snapshot: &Snapshot) -> Result<(), SnapshotError> {
        if !snapshot.store.is_of(&self.store) {
            return Err(SnapshotError::OtherWorld);
        }
        self.queues.confirm(Some(&snapshot.subsystems.queues));
        Ok(())
    }

    /// Counts every step as confirmed, later ones too, as a new world does. It suits the end of a match.
    pub fn confirm_all(&mut self) {
        self.queues.confirm(None);
    }

    /// An independent world that goes on as this one would, given the same schedules.
    ///
    /// Transient values and observers are not copied. Every other value is cloned.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// let knight = world.spawn(Hp(10));
    /// let mut guess = world.fork()?;
    /// guess.despawn(knight)?;
    /// assert!(world.contains(knight));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a stored type is neither `Clone` nor `transient`.
    pub fn fork(&self) -> Result<World, SnapshotError> {
        self.fork_around(self.store.fork()?)
    }

    /// Ends a restore or load: has `replace_rows` replace the store's rows, and commits `incoming`.
    ///
    /// The store raises its epoch as it starts to change. So a panic with the epoch unchanged, as of
    /// a `Clone`, has changed nothing. A later one is of an old value's destructor, and the
    /// subsystems then still commit before the panic goes on.
    pub(super) fn replace_state<E>(
        &mut self,
        mut incoming: Incoming,
        replace_rows: impl FnOnce(&mut World) -> Result<(), E>,
    ) -> Result<(), E> {
        let epoch = self.store.epoch();
        let panic = match catch_unwind(AssertUnwindSafe(|| replace_rows(self))) {
            Ok(result) => result.map(|()| None)?,
            Err(panic) if self.store.epoch() == epoch => resume_unwind(panic),
            Err(panic) => Some(panic),
        };
        // Edits that an earlier panic left unreported belong to the state that is gone.
        let mut unreported = Journal::default();
        self.store.swap_journal(&mut unreported);
        self.commit_subsystems(&mut incoming);
        self.register_scene_tags();
        drop((incoming, unreported));
        panic.map_or(Ok(()), |panic| resume_unwind(panic))
    }
}

impl History {
    fn shared_pages(&self) -> MutexGuard<'_, SnapshotLinks> {
        self.shared_pages.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
