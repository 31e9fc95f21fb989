//! Sets up and checks the rows for a ggrs SyncTest, which rolls back and replays in every frame.

use super::{SYNC_TEST_2K, SYNC_TEST_20K};
use crate::rollback::{Visit, digest_units};
use crate::route::{Route, Steps};

/// How many steps each frame takes back.
pub const DISTANCE: usize = 7;

/// An app of [`unit`](crate::rollback::unit)s in a session of two players. Each step runs
/// [`advance`](crate::kernel::advance), and each saved state gets a checksum of all four values.
pub trait SyncTest: 'static {
    fn new(count: usize) -> Self;

    /// Runs one frame of the app, in which one step is due. It panics if checksums differ.
    fn frame(&mut self);

    /// Calls `visit` with the four values of every entity.
    fn units(&mut self, visit: Visit<'_>);
}

/// The rows for a frame.
pub fn routes<S: SyncTest>(name: &'static str) -> [Route; 2] {
    [&SYNC_TEST_2K, &SYNC_TEST_20K].map(|row| {
        Route::new(row, name, move || {
            let mut state = S::new(row.count);
            // The first frames have nothing to go back to.
            (0..2 * DISTANCE).for_each(|_| state.frame());
            Steps { state, step: S::frame, checksum: |app| digest_units(|visit| app.units(visit)) }
        })
    })
}
