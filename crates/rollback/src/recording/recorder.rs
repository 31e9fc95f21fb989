//! Writing a recording, frame by frame.

use std::any::type_name;
use std::io::Write;

use serde::Serialize;
use serde::de::DeserializeOwned;
use shoal_app::App;
use shoal_persist::SaveOptions;

use super::format::{self, FRAME_OVERHEAD, MAX_FILE_BYTES, MAX_STEP_BYTES, Start, Step, kind};
use crate::edit::Edit;
use crate::history::steps_of;
use crate::{Inputs, RollbackError, StepChanges};

pub(crate) struct Recorder<T> {
    output: Box<dyn Write + Send>,
    /// Kept as a function, so that a history which does not record needs no serde for `T`.
    to_json: fn(&T) -> Result<String, String>,
    frames: u64,
    bytes: u64,
    /// Whether the last frame is still to be written.
    is_open: bool,
}

impl<T> Recorder<T> {
    /// Writes the header, and a save of the app as it is.
    pub(crate) fn start(app: &App, mut output: Box<dyn Write + Send>) -> Result<Self, RollbackError>
    where
        T: Serialize + DeserializeOwned + PartialEq,
    {
        let world = app.world();
        let mut start =
            format::encode(&Start { step: steps_of(app), fingerprint: world.fingerprint()? });
        // Uncompressed, so that a build without zstd, as for the web, can play it.
        let report = world.save_with(&mut start, &SaveOptions::new().uncompressed())?;
        if let [name, ..] = report.left_out() {
            let reason =
                format!("its starting save would lack `{name}`; mark that `save` or `transient`");
            return Err(RollbackError::Unrecordable { reason });
        }
        output.write_all(&format::header())?;
        let bytes = format::HEADER_LEN as u64;
        let mut recorder = Self { output, to_json: to_json::<T>, frames: 0, bytes, is_open: false };
        recorder.write_frame(kind::START, &start)?;
        recorder.flush()?;
        recorder.is_open = true;
        Ok(recorder)
    }

    pub(crate) fn write_step(
        &mut self,
        number: u64,
        edits: Vec<Edit>,
        inputs: &Inputs<T>,
        fingerprint: u64,
        changes: Option<StepChanges>,
    ) -> Result<(), RollbackError> {
        let refuse = |reason: String| RollbackError::Unrecordable {
            reason: format!("in step {number}, {reason}"),
        };
        let players = inputs.iter().enumerate();
        let inputs = players
            .map(|(player, input)| Ok(((self.to_json)(input)?, inputs.is_connected(player))));
        let inputs = inputs.collect::<Result<_, _>>().map_err(refuse)?;
        let mut step =
            Step { edits, inputs, fingerprint, changes: changes.map(|changes| changes.0) };
        let mut payload = format::encode(&step);
        if payload.len() > MAX_STEP_BYTES {
            // The step can still be played and verified without its changes.
            step.changes = None;
            payload = format::encode(&step);
        }
        if payload.len() > MAX_STEP_BYTES {
            return Err(refuse("the inputs and edits take more than 64 MiB".into()));
        }
        self.write_frame(kind::STEP, &payload)
    }

    pub(crate) fn flush(&mut self) -> Result<(), RollbackError> {
        Ok(self.output.flush()?)
    }

    pub(crate) fn finish(&mut self) -> Result<(), RollbackError> {
        if std::mem::take(&mut self.is_open) {
            self.write_frame(kind::END, &[])?;
            self.flush()?;
        }
        Ok(())
    }

    /// Writes no more, so that the file reads as one that was cut short.
    pub(crate) fn abandon(mut self) {
        self.is_open = false;
    }

    fn write_frame(&mut self, kind: u8, payload: &[u8]) -> Result<(), RollbackError> {
        self.bytes += (FRAME_OVERHEAD + payload.len()) as u64;
        if self.bytes > MAX_FILE_BYTES {
            return Err(RollbackError::TooLarge);
        }
        self.output.write_all(&format::frame(self.frames, kind, payload))?;
        self.frames += 1;
        Ok(())
    }
}

impl<T> Drop for Recorder<T> {
    fn drop(&mut self) {
        // A game that panics has not reached its end, and the file should show that.
        if !std::thread::panicking() {
            _ = self.finish();
        }
    }
}

/// Each input is read back, since a playback with another value would look like a desync.
fn to_json<T: Serialize + DeserializeOwned + PartialEq>(input: &T) -> Result<String, String> {
    let name = type_name::<T>();
    let json = serde_json::to_string(input)
        .map_err(|error| format!("an input of type `{name}` cannot be written as JSON: {error}"))?;
    match serde_json::from_str::<T>(&json) {
        Ok(again) if again == *input => Ok(json),
        _ => Err(format!(
            "the input {json} does not read back as the same `{name}`; look for a NaN or a serde `skip`"
        )),
    }
}
