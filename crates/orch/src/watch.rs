//! Telling a state that is being watched about each system's work.

use crate::State;

/// The start or the end of one system's run, or of the work that it deferred.
///
/// A run includes the system's conditions, so it is also reported when they skip the system. The work
/// of systems that an exclusive one runs lies between that one's start and end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SystemWork<'a> {
    name: &'a str,
    is_deferred: bool,
    is_done: bool,
}

impl<'a> SystemWork<'a> {
    /// The system's name.
    pub fn name(&self) -> &'a str {
        self.name
    }

    /// Whether this is the applying of what the system deferred, such as its commands.
    pub fn is_deferred(&self) -> bool {
        self.is_deferred
    }

    /// Whether the work has just ended. Otherwise it is about to start.
    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Reports the start of a system's work, and gives what is to report its end.
    #[cold]
    pub(crate) fn start(state: &impl State, name: &'a str, is_deferred: bool) -> Self {
        state.watch(Self { name, is_deferred, is_done: false });
        Self { name, is_deferred, is_done: true }
    }
}
