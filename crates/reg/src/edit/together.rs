//! Several edits that observers hear of at once.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::World;

impl World {
    /// Calls `edit`, and only then reports the components that it added, replaced or removed to
    /// observers, removal logs, indexes and pools.
    ///
    /// Observers of links and of despawns still run at once, though their commands wait. A
    /// [`take`](Self::take) reports all that came before it.
    ///
    /// ```
    /// # use {shoal_macros::*, shoal_reg::*};
    /// # #[derive(Component)] struct Burning;
    /// # #[derive(Component)] struct Wet;
    /// let mut world = World::new();
    /// world.on_add::<Wet>(|log, world, _| assert!(!world.has::<Burning>(log)));
    /// let log = world.spawn(Burning);
    /// world.edit_together(|world| world.insert(log, Wet).and(world.remove::<Burning>(log)))?;
    /// # Ok::<(), shoal_ent::NoSuchEntity>(())
    /// ```
    pub fn edit_together<R>(&mut self, edit: impl FnOnce(&mut World) -> R) -> R {
        let was_holding = mem::replace(&mut self.observers.holds_reports, true);
        let result = catch_unwind(AssertUnwindSafe(|| edit(self)));
        self.observers.holds_reports = was_holding;
        let result = result.unwrap_or_else(|panic| resume_unwind(panic));
        self.report_edits();
        result
    }
}
