//! What can go wrong with a history, a session or a recording.

use std::io;
use std::ops::RangeInclusive;

use shoal_app::AppError;
use shoal_ent::SnapshotError;
use shoal_persist::SaveError;

use crate::Desync;
use crate::desync::Plain;

/// Why a history, session, recording or self-check failed.
///
/// From a hook it reaches the caller of `App::tick` as an `AppError`, which converts back.
///
/// ```
/// # use {shoal_app::AppError, shoal_rollback::*};
/// let from_tick = AppError::from(Recording::read(&b"hello, world"[..]).unwrap_err());
/// assert!(matches!(RollbackError::from(from_tick), RollbackError::Foreign));
/// ```
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RollbackError {
    /// Two runs of the game differ.
    #[error(transparent)]
    Desync(Box<Desync>),

    /// The app could not be built, or one of its systems failed.
    #[error(transparent)]
    App(AppError),

    /// The world could not be copied or restored.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),

    /// The world could not be saved, loaded or hashed.
    #[error(transparent)]
    Save(#[from] SaveError),

    /// The history has dropped the step, or has not reached it.
    #[error("the history holds steps {} to {}, and so cannot reach step {step}", held.start(), held.end())]
    #[non_exhaustive]
    NotHeld {
        /// The step that was needed.
        step: u64,
        /// The steps that can be reached.
        held: RangeInclusive<u64>,
    },

    /// A step that is confirmed and in the recording would have been played anew.
    #[error("step {step} is already in the recording, so it cannot change; stop recording first")]
    #[non_exhaustive]
    AlreadyRecorded {
        /// The step.
        step: u64,
    },

    /// Something else has stepped, rewound or reset the app.
    #[error(
        "the app is at step {found}, where step {expected} was expected; take all of its steps \
         through one history, session or playback"
    )]
    #[non_exhaustive]
    OutOfStep {
        /// The step that the app was left at.
        expected: u64,
        /// The step that it is at.
        found: u64,
    },

    /// The app has no edit of that name.
    #[error("the app has no edit called `{}`; add it with `define_edit`", Plain(name))]
    #[non_exhaustive]
    UnknownEdit {
        /// The name.
        name: String,
    },

    /// An edit refused its data.
    #[error("the edit `{}` failed: {}", Plain(name), Plain(reason))]
    #[non_exhaustive]
    EditFailed {
        /// The edit's name.
        name: String,
        /// What it said.
        reason: String,
    },

    /// The game has something that a recording cannot hold.
    #[error("the game cannot be recorded: {reason}")]
    #[non_exhaustive]
    Unrecordable {
        /// What stands in the way, and the remedy.
        reason: String,
    },

    /// The recording's reader or writer failed.
    #[error("the recording could not be read or written: {0}")]
    Io(#[from] io::Error),

    /// The bytes are of another kind of file.
    #[error("the data is not a Shoal recording")]
    Foreign,

    /// A later release wrote the recording.
    #[error(
        "the recording has format {found}, which is newer than this build reads; update the program"
    )]
    #[non_exhaustive]
    NewerFormat {
        /// The format's number.
        found: u16,
    },

    /// The recording fails a checksum, contradicts itself, or ends before its starting save does.
    #[error("the recording is damaged: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// What is wrong, and where.
        reason: String,
    },

    /// The recording has passed the limit of 2 GiB.
    #[error(
        "the recording is larger than the limit of 2 GiB; record in parts, or with less detail"
    )]
    TooLarge,

    /// The recording's inputs are of another type.
    #[error(
        "the inputs of step {step} are not of type `{expected}` ({}); the recording may be of \
         another game",
        Plain(reason)
    )]
    #[non_exhaustive]
    OtherInputs {
        /// The first step whose inputs do not fit.
        step: u64,
        /// The type that was asked for.
        expected: &'static str,
        /// Why they do not fit.
        reason: String,
    },

    /// Two recordings have no step in common.
    #[error("the recordings have no step in common, so they cannot be compared")]
    NoCommonStep,

    /// ggrs refused a call.
    #[cfg(feature = "ggrs")]
    #[error("ggrs: {0}")]
    Ggrs(#[from] ggrs::GgrsError),
}

impl From<Desync> for RollbackError {
    fn from(desync: Desync) -> Self {
        Self::Desync(Box::new(desync))
    }
}

impl From<AppError> for RollbackError {
    fn from(error: AppError) -> Self {
        match error {
            AppError::Hook(cause) => match cause.downcast() {
                Ok(own) => *own,
                Err(other) => Self::App(AppError::Hook(other)),
            },
            other => Self::App(other),
        }
    }
}

impl From<RollbackError> for AppError {
    fn from(error: RollbackError) -> Self {
        match error {
            RollbackError::App(error) => error,
            other => Self::Hook(Box::new(other)),
        }
    }
}
