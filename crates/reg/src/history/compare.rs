//! Checksums, differences and patches, which all concern saved values and not their order.

use shoal_persist::__private::{Sections, hash_values};
use shoal_persist::{Difference, Patch, SaveError};

use super::StateView;
use crate::{Snapshot, World};

/// These cover live ids, saved components and saved resources. They fail if such a value cannot
/// be written, or if two types share a name.
impl World {
    /// A hash of the saved state, the same on every platform and in every row order.
    ///
    /// It encodes every value. All NaNs count as equal, and so do maps in any order. It is no
    /// defence against deliberate collisions.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Gold(u32);
    ///
    /// let mut world = World::new();
    /// let chest = world.spawn(Gold(7));
    /// let before = world.checksum()?;
    /// world.get_mut::<Gold>(chest).unwrap().0 += 1;
    /// assert_ne!(world.checksum()?, before);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn checksum(&self) -> Result<u64, SaveError> {
        let (view, sections) = comparable(StateView::of_world(self)?)?;
        hash_values(&view.contents, &sections)
    }

    /// The first entity and type in which two worlds differ, or `None` if their checksums agree.
    pub fn first_difference(&self, other: &World) -> Result<Option<Difference>, SaveError> {
        let one = comparable(StateView::of_world(self)?)?;
        let other = comparable(StateView::of_world(other)?)?;
        Difference::between((&one.0.contents, &one.1), (&other.0.contents, &other.1))
    }

    /// What has changed since `base`, for a replica that is in that state.
    ///
    /// It costs a checksum of `base`, and a comparison of the pages written since.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Gold(u32);
    ///
    /// let mut server = World::new();
    /// let chest = server.spawn(Gold(7));
    /// let (mut replica, base) = (server.fork()?, server.snapshot()?);
    /// server.get_mut::<Gold>(chest).unwrap().0 = 8;
    /// replica.apply_patch(&server.patch_since(&base)?)?;
    /// assert_eq!(replica.get::<Gold>(chest).unwrap().0, 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn patch_since(&self, base: &Snapshot) -> Result<Patch, SaveError> {
        let now = comparable(StateView::of_world(self)?)?;
        let base = comparable(StateView::of_snapshot(base))?;
        Patch::between((&base.0.contents, &base.1), (&now.0.contents, &now.1))
    }
}

pub(super) fn comparable(view: StateView<'_>) -> Result<(StateView<'_>, Sections), SaveError> {
    let sections = view.with_resources(Sections::for_comparison())?;
    Ok((view, sections))
}
