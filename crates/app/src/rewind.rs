//! Snapshots of a whole app.

use shoal_reg::{Snapshot, World};

use crate::{App, AppError, Time};

impl App {
    /// Builds and starts the app if that is still to come, and takes a [snapshot](World::snapshot).
    /// So one that is taken before the first step is of step 0, with all that startup made.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_reg::*};
    /// let mut app = App::new();
    /// app.add_systems(FixedUpdate, |mut commands: Commands| commands.spawn(()));
    /// let start = app.snapshot()?;
    /// app.step()?;
    /// app.restore(&start)?;
    /// assert_eq!((app.world().len(), app.world().resource::<Time>().steps()), (0, 0));
    /// # Ok::<(), AppError>(())
    /// ```
    ///
    /// # Errors
    /// If the app cannot be built or started, or a stored type is neither `Clone` nor `transient`.
    pub fn snapshot(&mut self) -> Result<Snapshot, AppError> {
        self.start(&mut ())?;
        Ok(self.world.snapshot()?)
    }

    /// Takes the simulation back to a snapshot, as [`World::restore`] does, but leaves the frame
    /// clock alone: this tick's time, the time left over, and whether the app is paused.
    ///
    /// # Errors
    /// If the snapshot is of another app, which takes [`load_snapshot`](Self::load_snapshot).
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), AppError> {
        self.keeping_frame_clock(|world| world.restore(snapshot))
    }

    /// Builds the app, and gives it the state of a snapshot of any app, as [`World::load_snapshot`]
    /// does. The frame clock is left alone. An app with the same systems goes on as the other would.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_reg::*};
    /// let game = || {
    ///     let mut app = App::new();
    ///     app.add_systems(FixedUpdate, |mut commands: Commands| commands.spawn(()));
    ///     app
    /// };
    /// let (mut live, mut guess) = (game(), game());
    /// live.step()?;
    /// guess.load_snapshot(&live.snapshot()?)?;
    /// guess.step()?;
    /// assert_eq!((live.world().len(), guess.world().len()), (1, 2));
    /// # Ok::<(), AppError>(())
    /// ```
    ///
    /// # Errors
    /// If the app cannot be built, or the two define one run-time component in different ways.
    pub fn load_snapshot(&mut self, snapshot: &Snapshot) -> Result<(), AppError> {
        self.build()?;
        self.keeping_frame_clock(|world| world.load_snapshot(snapshot))
    }

    fn keeping_frame_clock(
        &mut self,
        replace: impl FnOnce(&mut World) -> Result<(), shoal_ent::SnapshotError>,
    ) -> Result<(), AppError> {
        let before = *self.world.init_resource::<Time>();
        replace(&mut self.world)?;
        let mut time = *self.world.init_resource::<Time>();
        time.set_frame_time(before.frame_time());
        time.set_paused(before.is_paused());
        // Written only if it differs, so that a peer with no frames sees no change that it lacked.
        if time != *self.world.resource::<Time>() {
            *self.time() = time;
        }
        Ok(())
    }
}
