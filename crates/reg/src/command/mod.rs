//! Commands: edits that are recorded now and made later.
//!
//! A command reaches storage in four steps:
//!
//! 1. A method of [`CommandBuffer`], in `record` or `select`, pushes the command's value. Commands
//!    of one kind that follow each other form a *run*, in `buffer`.
//! 2. At a sync point the schedule has each system's [`Commands`](crate::Commands) pass its buffer
//!    to [`World::apply`](crate::World::apply), which replays the runs in order. An observer's
//!    buffer first waits until all observers of the operation have run.
//! 3. Each kind's [`Command::apply`], in `apply`, makes its run's edits through the world's own
//!    methods, in `edit`, or hands a long run to the store whole.
//! 4. Either way, `finish_edit` then passes the store's journal to whatever watches those edits.
//!
//! Commands that cannot be applied are counted in a [`CommandReport`].

mod apply;
mod buffer;
mod record;
mod remote;
mod report;
mod select;

pub use buffer::CommandBuffer;
pub(crate) use buffer::{Command, Target, Values};
pub use remote::{RemoteCommands, WorldDropped};
pub use report::CommandReport;
pub use select::DeferredSelect;
pub(crate) use select::{Chooser, chooser};

use crate::history::OutsideHistory;

/// What a world keeps about commands.
#[derive(Default)]
pub(crate) struct CommandState {
    /// Commands from other threads, once anyone has asked for a handle to send them by.
    inbox: Option<remote::Inbox>,
    /// What was skipped of the commands that have no caller to report to.
    report: CommandReport,
}

impl OutsideHistory for CommandState {}
