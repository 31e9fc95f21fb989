//! Comparing two states: their first difference, and the patch from one to the other.

use hashbrown::HashMap;
use shoal_persist::__private::Sections;
use shoal_persist::{Difference, Patch, SaveError};

use super::hash::Hashed;
use super::{StateView, names};
use crate::{Snapshot, World};

/// These cover live ids, saved components and saved resources. They fail if such a value cannot
/// be written, or if two types share a name.
impl World {
    /// The first entity and type in which two worlds differ, or `None` if their checksums agree.
    pub fn first_difference(&self, other: &World) -> Result<Option<Difference>, SaveError> {
        let one = comparable(StateView::of_world(self)?)?;
        let other = comparable(StateView::of_world(other)?)?;
        Difference::between((&one.0.contents, &one.1), (&other.0.contents, &other.1))
    }

    /// As [`first_difference`](Self::first_difference), and then in visiting order and future ids,
    /// so that it explains two [fingerprints](Self::fingerprint) that differ.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// let (mut one, other) = (World::new(), World::new());
    /// let passer_by = one.spawn(());
    /// one.despawn(passer_by)?;
    /// assert!(one.first_difference(&other)?.is_none());
    /// let difference = one.strict_difference(&other)?.unwrap();
    /// assert_eq!(difference.to_string(), "the ids that later spawns will get differ");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If it finds no difference, but [`strict_fingerprint`](Self::strict_fingerprint) fails on
    /// either world. The error names a type in which the two may still differ.
    pub fn strict_difference(&self, other: &World) -> Result<Option<Difference>, SaveError> {
        let (ours, theirs) = (Hashed::of_world(self)?, Hashed::of_world(other)?);
        let (one, other) = (self.store.contents(), other.store.contents());
        let sections = (ours.fingerprinted_resources()?, theirs.fingerprinted_resources()?);
        let found = Difference::between((&one, &sections.0), (&other, &sections.1))?;
        match found.or_else(|| Difference::in_order_or_ids(&one, &other)) {
            None => ours.check_all_saved().and(theirs.check_all_saved()).map(|()| None),
            found => Ok(found),
        }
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
        let saved = now.0.resources.iter().filter(|it| it.descriptor.save_name().is_some());
        let by_name: HashMap<_, _> =
            saved.map(|it| ((it.scene, it.descriptor.name()), it)).collect();
        let resource = |section: &str, name: &str| {
            let resource = by_name[&(names::scene_of_section(section), name)];
            (resource.descriptor, resource.value)
        };
        let states = [&base, &now].map(|(view, sections)| (&view.contents, sections));
        Patch::between(states[0], states[1], &self.history.hashes, &resource)
    }
}

pub(super) fn comparable(view: StateView<'_>) -> Result<(StateView<'_>, Sections), SaveError> {
    let sections = view.with_resources(Sections::for_comparison())?;
    Ok((view, sections))
}
