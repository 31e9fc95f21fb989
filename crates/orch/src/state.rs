//! What the executor needs to know about the value that systems run on.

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

    /// Counts a simulation schedule or plan at its first run, and returns how many of that name
    /// came before it. The number goes into its systems' [keys](crate::Setup::key).
    fn enrol(&mut self, _name: &str) -> u32 {
        0
    }

    /// Called before each run of a simulation schedule or plan.
    fn begin_run(&mut self) {}
}
