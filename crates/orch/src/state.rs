//! What the executor needs to know about the value that systems run on.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use crate::SystemWork;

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

    /// Whether [`watch`](Self::watch) is to be called. If so, systems run one at a time.
    fn is_watched(&self) -> bool {
        false
    }

    /// Called before and after each system runs or has its deferred work applied, while no other runs.
    fn watch(&self, _work: SystemWork<'_>) {}

    /// Called in place of `begin_run` before each run of a schedule that runs once a frame.
    #[doc(hidden)]
    fn begin_frame(&mut self) {
        self.begin_run();
    }

    /// Called while a panic unwinds out of a run, whose deferred work will never be applied.
    #[doc(hidden)]
    fn abandon_run(&mut self) {}

    /// Calls `work`, which has the state to itself on behalf of a system in `scope`: the system
    /// itself, or its deferred work.
    #[doc(hidden)]
    fn scoped(&mut self, _scope: u64, work: &mut dyn FnMut(&mut Self)) {
        work(self);
    }
}

/// Lends the state for one run, and tells it if a panic cuts the run short.
pub(crate) struct AbandonOnPanic<'a, S: State>(pub(crate) &'a mut S);

impl<S: State> Drop for AbandonOnPanic<'_, S> {
    #[inline]
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.abandon_run();
        }
    }
}

impl<S: State> Deref for AbandonOnPanic<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.0
    }
}

impl<S: State> DerefMut for AbandonOnPanic<'_, S> {
    fn deref_mut(&mut self) -> &mut S {
        self.0
    }
}
