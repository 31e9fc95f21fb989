//! Running a part of a fixed step again, outside any step.

use std::any::Any;

use crate::app::Finally;
use crate::{App, AppError, Phase};

impl App {
    /// As [`run_phase_with`](Self::run_phase_with), but [`Time`](crate::Time) reads as within the
    /// last fixed step, and does not advance. It is for replaying a [named](Phase::Named) phase that
    /// is part of each step.
    ///
    /// ```
    /// # use {shoal_app::{*, Phase::*}, shoal_reg::*};
    /// let mut app = App::new();
    /// app.add_systems(Named("move"), |time: Res<Time>| assert_eq!(time.delta(), time.step()));
    /// app.rerun_phase_with(Named("move"), &mut ())?;
    /// assert_eq!(app.world().resource::<Time>().steps(), 0);
    /// # Ok::<(), AppError>(())
    /// ```
    pub fn rerun_phase_with(
        &mut self,
        phase: Phase,
        argument: &mut dyn Any,
    ) -> Result<(), AppError> {
        self.prepare(argument)?;
        self.time().in_step = true;
        let Finally(app, _) = &mut Finally(self, |app| app.time().end_step());
        app.phases.run(phase, &mut app.world, argument)
    }
}
