//! What the executor needs to know about the value that systems run on.

use std::sync::Arc;

/// The value that systems run on. Every method has a default, which suits a plain struct.
pub trait State: Send + Sync + 'static {
    /// Tells this value from every other one that parameters' caches are not valid for.
    ///
    /// A schedule that meets a new id initialises its systems again.
    fn id(&self) -> u64 {
        0
    }

    /// Changes when the contents are replaced, as by a load. Parameters are then
    /// [refreshed](crate::SystemParam::refresh).
    fn epoch(&self) -> u64 {
        0
    }

    /// Gives a simulation schedule or plan a number that no other of that name holds, and the
    /// same one whenever it asks again. The number goes into its systems' keys.
    ///
    /// It lives as long as `alive` does. If it is `named` by its user, its number is then free, so
    /// that a schedule built in its place goes on with its cursors.
    #[doc(hidden)]
    fn enrol(&mut self, _name: &str, _alive: &Arc<()>, _named: bool) -> u32 {
        0
    }

    /// Called before each run of a simulation schedule or plan.
    fn begin_run(&mut self) {}

    /// Called in place of `begin_run` before each run of a schedule that runs once a frame.
    #[doc(hidden)]
    fn begin_frame(&mut self) {
        self.begin_run();
    }

    /// Calls `work`, which has the state to itself on behalf of a system in `scope`: the system
    /// itself, or its deferred work.
    #[doc(hidden)]
    fn scoped(&mut self, _scope: u64, work: &mut dyn FnMut(&mut Self)) {
        work(self);
    }
}
