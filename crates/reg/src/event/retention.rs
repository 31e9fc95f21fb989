//! How long a queue's entries stay, and for whom.
//!
//! What a step reads must not depend on frames, so a queue has two windows. Steps read one that
//! ages by steps, and that only their cursors hold open. Everything else reads one that ages by
//! steps and frames alike.

/// An entry stays at least this many steps or runs, for readers that the world does not know of.
pub(super) const MIN_AGE: u64 = 8;
/// An unread entry stays at most this many.
pub(super) const MAX_AGE: u64 = 1024;
/// An entry past `MIN_AGE` goes, read or not, once there are this many newer ones.
pub(super) const MAX_BACKLOG: u64 = 1 << 20;
/// The most entries that are kept of those sent between the starts of two runs. It bounds the
/// memory of a world in which no schedule runs.
pub(super) const MAX_BATCH: usize = 1 << 24;

/// How far a world has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Clock {
    /// The runs of simulation schedules that have begun.
    pub(super) steps: u64,
    /// Those, and the runs of schedules that go by frames.
    pub(super) runs: u64,
}

/// The number of the oldest entry in each window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Windows {
    pub(super) steps: u64,
    pub(super) frames: u64,
}

/// What a queue needs to know at the start of a run.
pub(super) struct RunStart<'a> {
    /// The clock until this run, and in it.
    pub(super) before: Clock,
    pub(super) now: Clock,
    /// The count of runs when the app's present tick began. The tick's own entries stay in the
    /// frames' window until it ends, however many steps it takes.
    pub(super) tick_began: Option<u64>,
    /// Whether a snapshot exists that the queue could go back to.
    pub(super) may_rewind: bool,
    /// Gives the place of the slowest cursor: of all, or else of steps' readers alone.
    pub(super) slowest: &'a dyn Fn(bool) -> u64,
}
