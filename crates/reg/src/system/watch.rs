//! Tools that see the world before and after each system.

use std::fmt;
use std::sync::{Arc, Weak};

use shoal_orch::SystemWork;

use crate::World;
use crate::history::OutsideHistory;

type Watcher = dyn Fn(&World, SystemWork<'_>) + Send + Sync;

/// Keeps [`World::watch_systems`] going until it is dropped.
#[must_use = "the watching ends when this is dropped"]
pub struct Watch {
    _watcher: Arc<Watcher>,
}

impl fmt::Debug for Watch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watch").finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(crate) struct Watchers(Vec<Weak<Watcher>>);

impl OutsideHistory for Watchers {}

impl Watchers {
    #[inline]
    pub(super) fn any(&self) -> bool {
        self.0.iter().any(|watcher| watcher.strong_count() > 0)
    }

    pub(super) fn tell(&self, world: &World, work: SystemWork<'_>) {
        self.0.iter().filter_map(Weak::upgrade).for_each(|watcher| watcher(world, work));
    }
}

impl World {
    /// Calls `watcher` before and after each system of any schedule or plan, and before and after that
    /// system's commands apply. It is for tools that ask who wrote what.
    ///
    /// While a world is watched its systems run one at a time, in their fixed order, with the same results.
    /// A world that is not pays one test for each batch of systems.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_orch::IntoSystems, shoal_reg::*};
    /// let (mut world, mut schedule) = (World::new(), Schedule::new());
    /// let (sender, seen) = std::sync::mpsc::channel();
    /// let watch = world.watch_systems(move |world, work| {
    ///     if work.is_done() {
    ///         sender.send((work.name().to_owned(), work.is_deferred(), world.len())).unwrap();
    ///     }
    /// });
    /// schedule.add_systems((|mut commands: Commands| commands.spawn(())).named("hatch"));
    /// schedule.run(&mut world)?;
    /// drop(watch);
    /// schedule.run(&mut world)?;
    /// assert_eq!(Vec::from_iter(seen), [("hatch".into(), false, 0), ("hatch".into(), true, 1)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn watch_systems(
        &mut self,
        watcher: impl Fn(&World, SystemWork<'_>) + Send + Sync + 'static,
    ) -> Watch {
        let watcher: Arc<Watcher> = Arc::new(watcher);
        self.watchers.0.retain(|watcher| watcher.strong_count() > 0);
        self.watchers.0.push(Arc::downgrade(&watcher));
        Watch { _watcher: watcher }
    }
}
