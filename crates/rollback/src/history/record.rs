//! Writing a history's confirmed steps to a recording.

use std::io::Write;
use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shoal_app::App;

use super::{History, check_at};
use crate::recording::Recorder;
use crate::trace::{Trace, Tracer};
use crate::{Detail, RollbackError};

impl<T: Clone + Send + Sync + 'static> History<T> {
    /// Writes a [`Recording`](crate::Recording) to `output`: a save of the last confirmed step now,
    /// and each later step as it is confirmed. Each call of `confirm` ends in a flush, so a crash
    /// loses no confirmed step. An earlier recording is ended first.
    ///
    /// # Errors
    /// If a type with values is neither saved nor transient, or `output` fails.
    pub fn record(
        &mut self,
        app: &mut App,
        output: impl Write + Send + 'static,
        detail: Detail,
    ) -> Result<(), RollbackError>
    where
        T: Serialize + DeserializeOwned + PartialEq,
    {
        check_at(app, self.present)?;
        self.stop_recording()?;
        let index = self.index(self.confirmed);
        let recorder = if self.confirmed == self.present {
            // What was written since the step, by edits or not, is part of the start.
            let moment = &mut self.moments[index];
            (moment.end, moment.edits) = (app.snapshot()?, Vec::new());
            Recorder::start(app, Box::new(output))
        } else {
            let present = app.snapshot()?;
            app.restore(&self.moments[index].end)?;
            let recorder = Recorder::start(app, Box::new(output));
            app.restore(&present)?;
            recorder
        };
        self.recorder = Some(recorder?);
        self.tracer =
            (detail == Detail::Changes).then(|| Tracer::new(app.world_mut())).transpose()?;
        Ok(())
    }

    /// Ends the recording, if there is one, after the last confirmed step. Dropping the history does
    /// the same, but cannot report an error.
    pub fn stop_recording(&mut self) -> Result<(), RollbackError> {
        self.tracer = None;
        self.moments.iter_mut().for_each(|moment| moment.trace = None);
        self.recorder.take().map_or(Ok(()), |mut recorder| recorder.finish())
    }

    pub(super) fn write_steps(&mut self, steps: RangeInclusive<u64>) -> Result<(), RollbackError> {
        let Some(mut recorder) = self.recorder.take() else { return Ok(()) };
        let written = steps.into_iter().try_for_each(|step| {
            let index = self.index(step);
            let changes =
                self.moments[index].trace.take().as_ref().map(Trace::changes).transpose()?;
            let edits =
                self.moments[index - 1].edits.iter().map(|made| made.edit.clone()).collect();
            let moment = &self.moments[index];
            recorder.write_step(step, edits, &moment.inputs, moment.end.fingerprint()?, changes)
        });
        if let Err(error) = written.and_then(|()| recorder.flush()) {
            recorder.abandon();
            return self.stop_recording().and(Err(error));
        }
        self.recorder = Some(recorder);
        Ok(())
    }
}
