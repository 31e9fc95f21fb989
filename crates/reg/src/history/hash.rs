//! Checksums and fingerprints, of a world or of a snapshot.

use std::any::Any;

use shoal_ent::PagedContents;
use shoal_persist::__private::{
    AnyValue, PageHashes, Sections, check_all_saved, check_names, fingerprint, fingerprinted_part,
    hash_values,
};
use shoal_persist::SaveError;

use super::{Source, names};
use crate::resource::{ResourceView, Resources};
use crate::{Snapshot, World};

/// These cover live ids, saved components and saved resources, and are the same on every platform.
/// All NaNs count as equal, and so do maps in any order. They are no defence against deliberate
/// collisions. They fail if a value cannot be written, or if two types share a save name.
impl World {
    /// A hash of the saved state that is the same in every row order.
    ///
    /// Of `Copy` components it encodes only the pages written since the last call. It encodes all
    /// other values every time, so it sees writes through `&T`.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone, Copy, serde::Serialize, serde::Deserialize)]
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
        Hashed::of_world(self)?.checksum()
    }

    /// A hash by which peers check that they are in step. It also covers visiting order and the ids
    /// that later spawns will get, and leaves out the part of an app's `Time` that follows frames.
    ///
    /// It encodes the resources, and only the pages written since the last call, whatever their
    /// type. So like a snapshot it misses writes to components through `&T`.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone, Copy, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Gold(u32);
    ///
    /// let mut world = World::new();
    /// let chest = world.spawn(Gold(7));
    /// let before = (world.checksum()?, world.fingerprint()?);
    /// let passer_by = world.spawn(());
    /// world.despawn(passer_by)?;
    /// assert_eq!(world.checksum()?, before.0);
    /// assert_ne!(world.fingerprint()?, before.1); // the next spawn gets another id
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fingerprint(&self) -> Result<u64, SaveError> {
        Hashed::of_world(self)?.fingerprint()
    }

    /// The [`fingerprint`](Self::fingerprint), if it sees every component, link and resource that
    /// is not transient.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component)]
    /// struct Mana(u32);
    ///
    /// let mut world = World::new();
    /// assert_eq!(world.strict_fingerprint()?, world.fingerprint()?);
    /// world.spawn(Mana(3));
    /// assert!(world.strict_fingerprint().unwrap_err().to_string().contains("Mana"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If such a type is stored but not saved, or if two component types have one Rust name.
    pub fn strict_fingerprint(&self) -> Result<u64, SaveError> {
        Hashed::of_world(self)?.strict_fingerprint()
    }
}

/// Each gives what the [`World`] method of the same name gave when the snapshot was taken. A world
/// and its snapshots share the hashes of the pages that they have in common.
impl Snapshot {
    /// See [`World::checksum`].
    pub fn checksum(&self) -> Result<u64, SaveError> {
        Hashed::of_snapshot(self)?.checksum()
    }

    /// See [`World::fingerprint`].
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone, Copy, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Gold(u32);
    ///
    /// let mut world = World::new();
    /// let chest = world.spawn(Gold(7));
    /// let (snapshot, then) = (world.snapshot()?, world.fingerprint()?);
    /// world.despawn(chest)?;
    /// assert_eq!(snapshot.fingerprint()?, then);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fingerprint(&self) -> Result<u64, SaveError> {
        Hashed::of_snapshot(self)?.fingerprint()
    }

    /// See [`World::strict_fingerprint`].
    pub fn strict_fingerprint(&self) -> Result<u64, SaveError> {
        Hashed::of_snapshot(self)?.strict_fingerprint()
    }
}

/// What the hashes read of a world or a snapshot.
pub(super) struct Hashed<'a> {
    contents: PagedContents<'a>,
    resources: Vec<ResourceView<'a>>,
    hashes: &'a PageHashes,
}

impl<'a> Hashed<'a> {
    pub(super) fn of_world(world: &'a World) -> Result<Self, SaveError> {
        world.check_save_names()?;
        let resources = Resources::views(Source::Live(&world.resources));
        Ok(Self {
            contents: world.store.paged_contents(),
            resources,
            hashes: &world.history.hashes,
        })
    }

    fn of_snapshot(snapshot: &'a Snapshot) -> Result<Self, SaveError> {
        let (contents, resources) =
            (snapshot.store.paged_contents(), snapshot.subsystems.resources());
        let components = contents.registry.iter().map(|(_, descriptor)| descriptor);
        check_names(components.chain(resources.iter().map(|resource| resource.descriptor)))?;
        Ok(Self { contents, resources, hashes: &snapshot.hashes })
    }

    fn checksum(&self) -> Result<u64, SaveError> {
        let sections = self.encode_resources(|_| None)?;
        hash_values(self.contents.registry, self.contents.rows(), &sections, self.hashes)
    }

    fn fingerprint(&self) -> Result<u64, SaveError> {
        fingerprint(&self.contents, &self.fingerprinted_resources()?, self.hashes)
    }

    fn strict_fingerprint(&self) -> Result<u64, SaveError> {
        self.check_all_saved()?;
        self.fingerprint()
    }

    pub(super) fn check_all_saved(&self) -> Result<(), SaveError> {
        let resources = self.resources.iter().map(|resource| resource.descriptor);
        check_all_saved(self.contents.registry, self.contents.rows(), resources)
    }

    pub(super) fn fingerprinted_resources(&self) -> Result<Sections, SaveError> {
        self.encode_resources(|resource| fingerprinted_part(resource.descriptor, resource.value))
    }

    /// `part` gives the value to encode in place of a resource's own, if any.
    fn encode_resources(
        &self,
        part: fn(&ResourceView<'_>) -> Option<AnyValue>,
    ) -> Result<Sections, SaveError> {
        let mut sections = Sections::for_comparison();
        for resource in
            self.resources.iter().filter(|resource| resource.descriptor.save_name().is_some())
        {
            let part = part(resource);
            let value = part.as_deref().map_or(resource.value, |part| part as &dyn Any);
            sections.add(&names::resources_of(resource.scene), resource.descriptor, [value])?;
        }
        Ok(sections)
    }
}
