//! Checksums, differences and patches, which all concern saved values and not their order.

use shoal_persist::{Difference, LoadOptions, LoadReport, Patch, SaveError, Sections};

use super::moment::Moment;
use super::names;
use super::scenes::scene_of_section;
use crate::scenes::SceneTable;
use crate::{Snapshot, World};

/// These cover live ids, saved components and saved resources. They fail if such a value cannot
/// be written, or if two types share a name.
impl World {
    /// A hash of the saved state, the same on every platform and in every row order.
    ///
    /// It encodes every value. All NaNs count as equal, and so do maps in any order.
    pub fn checksum(&self) -> Result<u64, SaveError> {
        let (moment, sections) = comparable(Moment::of_world(self)?)?;
        shoal_persist::checksum(&moment.contents, &sections)
    }

    /// The first entity and type in which two worlds differ, or `None` if their checksums agree.
    pub fn first_difference(&self, other: &World) -> Result<Option<Difference>, SaveError> {
        let one = comparable(Moment::of_world(self)?)?;
        let other = comparable(Moment::of_world(other)?)?;
        Difference::between((&one.0.contents, &one.1), (&other.0.contents, &other.1))
    }

    /// What has changed since `base`, for a replica that is in that state.
    ///
    /// It costs a checksum of `base`, and a comparison of the pages written since.
    pub fn patch_since(&self, base: &Snapshot) -> Result<Patch, SaveError> {
        let now = comparable(Moment::of_world(self)?)?;
        let base = comparable(Moment::of_snapshot(base))?;
        Patch::between((&base.0.contents, &base.1), (&now.0.contents, &now.1))
    }

    /// Makes a patch's edits, all or none. Change filters and observers see them as ordinary ones.
    ///
    /// It is refused unless this world's saved values and id pool are those of the patch's base.
    pub fn apply_patch(&mut self, patch: &Patch) -> Result<LoadReport, SaveError> {
        self.apply_patch_with(patch, &LoadOptions::new())
    }

    /// [`apply_patch`](Self::apply_patch), with options.
    pub fn apply_patch_with(
        &mut self,
        patch: &Patch,
        options: &LoadOptions,
    ) -> Result<LoadReport, SaveError> {
        self.register_built_in();
        let mut loader = self.loader(options)?;
        let (_, sections) = comparable(Moment::of_world(self)?)?;
        let checked = patch.check(&self.store, &sections, &mut loader)?;
        let mut resources = Vec::new();
        for (section, name) in patch.dropped() {
            resources.extend(
                self.resource_named(name).map(|slot| (slot, scene_of_section(section), None)),
            );
        }
        for (section, entry) in patch.sections().iter() {
            let scene = scene_of_section(section);
            if section != names::RESOURCES && scene.is_none() {
                loader.unknown(section)?;
                continue;
            }
            let is_alive = |entity| checked.leaves_alive(&self.store, entity);
            let read = self.read_resource(entry, &mut loader, &is_alive)?;
            resources.extend(read.map(|(slot, value)| (slot, scene, Some(value))));
        }
        let table = resources.iter().find_map(|(.., value)| value.as_ref()?.downcast_ref());
        let table = table.or(self.get_resource::<SceneTable>());
        let is_listed =
            |path| table.is_some_and(|table| table.scenes.iter().any(|scene| scene.path() == path));
        let is_known = |path| is_listed(path) || self.scenes().get(path).is_some();
        if !resources.iter().filter_map(|(_, scene, _)| *scene).all(is_known) {
            return Err(SaveError::damaged("a resource is in a scene that is not listed"));
        }
        let new_tags = loader.new_tags().to_vec();
        let report = loader.finish();
        self.register_tags(&new_tags);
        checked.apply(&mut self.store)?;
        self.relations.rebuild(&mut self.store);
        for (root, scene, value) in &mut resources {
            let slot = scene.map_or(*root, |path| self.resources.in_scene(*root, path));
            let slot = &mut self.resources.slots[slot];
            std::mem::swap(slot.value.get_mut(), value);
            slot.touch(self.store.tick());
        }
        self.tag_scenes();
        Ok(self.edited(report))
    }
}

fn comparable(moment: Moment<'_>) -> Result<(Moment<'_>, Sections), SaveError> {
    let sections = moment.with_resources(Sections::for_comparison())?;
    Ok((moment, sections))
}
