//! What the executor asks of a world, and running one system on it.

use std::any::Any;
use std::sync::Arc;

use shoal_orch::{IntoSystem, RunError, State, SystemWork};

use crate::World;

impl State for World {
    #[inline]
    fn id(&self) -> u64 {
        self.id
    }

    #[inline]
    fn epoch(&self) -> u64 {
        self.store.epoch()
    }

    #[inline]
    fn is_watched(&self) -> bool {
        self.watchers.any()
    }

    fn watch(&self, work: SystemWork<'_>) {
        self.watchers.tell(self, work);
    }

    fn enrol(&mut self, name: &str, alive: &Arc<()>, named: bool) -> u32 {
        self.cursors.schedule_number(name, alive, named)
    }

    fn begin_run(&mut self) {
        self.begin(true);
    }

    fn begin_frame(&mut self) {
        self.begin(false);
    }

    fn abandon_run(&mut self) {
        // The commands that were to fill these entities are dropped.
        let reserved = self.store.reserved().to_vec();
        self.store.spawn_reserved();
        self.membership.forget_reserved();
        reserved.into_iter().for_each(|entity| _ = self.store.despawn(entity));
    }

    fn scoped(&mut self, scope: u64, work: &mut dyn FnMut(&mut Self)) {
        self.in_scope(scope, work);
    }
}

impl World {
    /// Starts a step, or else a run of a schedule that goes by frames.
    fn begin(&mut self, is_step: bool) {
        // An edit that panicked part of the way through has yet to report what it did.
        self.finish_edit(());
        self.queues.begin_run(&self.cursors, is_step);
        self.apply_remote();
    }

    /// Runs one system now, applies its commands, and returns what it returned.
    ///
    /// It keeps nothing between calls: it sees everything as changed, and every buffered event.
    ///
    /// Nothing borrowed from the world can leave it:
    ///
    /// ```compile_fail
    /// # use shoal_reg::World;
    /// let mut world = World::new();
    /// let escaped: &World = world.run_system(|world: &World| world).unwrap();
    /// ```
    ///
    /// # Errors
    /// If a parameter, such as a resource, is not available.
    ///
    /// # Panics
    /// If two of its parameters conflict.
    pub fn run_system<M, F: IntoSystem<World, M, Output: 'static>>(
        &mut self,
        system: F,
    ) -> Result<F::Output, RunError> {
        self.run_system_with(&mut (), system)
    }

    /// As [`run_system`](Self::run_system), with an argument for `Arg` and `ArgMut` parameters.
    pub fn run_system_with<M, F: IntoSystem<World, M, Output: 'static>>(
        &mut self,
        argument: &mut dyn Any,
        system: F,
    ) -> Result<F::Output, RunError> {
        shoal_orch::run_system(self, argument, system)
    }
}
