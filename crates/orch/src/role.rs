//! The part that a schedule plays in a program.

/// What a system's runs mean to the state, which decides where its parameters keep their cursors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Simulation: each run is a step, and cursors are kept in the state.
    Step,
    /// Runs as often as the display asks. Cursors are kept in the state, but no run is a step.
    Frame,
    /// Only shows the state. Its cursors are its own, and do not rewind.
    Presentation,
    /// Simulation that sets something up. Each run starts with new cursors, so it reads the same
    /// in a replay.
    Startup,
    /// One system, run once by itself.
    Once,
}

impl Role {
    /// Whether systems keep their cursors in the state, under keys.
    pub(crate) fn has_keys(self) -> bool {
        matches!(self, Self::Step | Self::Frame)
    }
}
