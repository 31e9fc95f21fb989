//! Applying a patch: the state that it would leave is checked as a save is, before any edit.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use hashbrown::{HashMap, HashSet};
use shoal_ent::OwnedChunk;
use shoal_ids::{ComponentId, Entity, Tick};
use shoal_persist::__private::{CheckedPatch, Loader};
use shoal_persist::{LoadOptions, LoadReport, Patch, SaveError};
use shoal_rel::Relations;

use super::compare::comparable;
use super::{StateView, names};
use crate::World;
use crate::resource::AnyValue;
use crate::scene::{SceneTable, misplaced};

/// By a resource's slot in the root and its scene: its new value, unless it goes.
type Resources<'p> = std::collections::BTreeMap<(usize, Option<&'p str>), Option<AnyValue>>;

impl World {
    /// Makes a patch's edits, all or none. Change filters and observers see them as ordinary ones.
    ///
    /// # Errors
    /// Unless this world's saved values and id pool are those of the patch's base; or if the patch
    /// would leave what [`load`](Self::load) refuses, such as a cycle of parents.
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
        let (view, sections) = comparable(StateView::of_world(self)?)?;
        let mut checked = patch.check(&self.store, &sections, &self.history.hashes, &mut loader)?;
        let mut resources = self.patched_resources(patch, &mut loader)?;
        let new_tags = loader.new_tags().to_vec();
        self.check_patched_links(&view, &mut checked)?;
        self.check_patched_scenes(&view, &checked, &resources, &new_tags)?;
        let report = loader.finish();

        self.register_tags(&new_tags);
        // If an old value's destructor panics, the rest must still follow the store.
        let applied = catch_unwind(AssertUnwindSafe(|| checked.apply(&mut self.store)));
        self.relations.rebuild(&mut self.store);
        for (&(root, scene), value) in &mut resources {
            let slot = scene.map_or(root, |path| self.resources.in_scene(root, path));
            *value = self.resources.replace(slot, value.take(), self.store.tick());
        }
        self.register_scene_tags();
        applied.unwrap_or_else(|panic| resume_unwind(panic))?;
        Ok(self.finish_edit(report))
    }

    fn patched_resources<'p>(
        &self,
        patch: &'p Patch,
        loader: &mut Loader<'_>,
    ) -> Result<Resources<'p>, SaveError> {
        let dropped = patch.dropped().iter().map(|(section, name)| (&**section, &**name, None));
        let written = patch.sections().iter();
        let written = written.map(|(section, entry)| (section, entry.name(), Some(entry)));
        let mut resources = Resources::new();
        for (section, name, entry) in dropped.chain(written) {
            let scene = names::scene_of_section(section);
            if section != names::RESOURCES && scene.is_none() {
                loader.unknown(section)?;
            } else if let Some(entry) = entry {
                let read = self.read_resource(entry, loader)?;
                resources.extend(read.map(|(slot, value)| ((slot, scene), Some(value))));
            } else if scene.is_none_or(|path| self.scenes().get(path).is_some()) {
                resources.extend(self.resource_named(name).map(|slot| ((slot, scene), None)));
            } else {
                return Err(misplaced());
            }
        }
        Ok(resources)
    }

    /// Checks the saved links that stay together with those that come.
    fn check_patched_links(
        &self,
        now: &StateView<'_>,
        patch: &mut CheckedPatch<'_>,
    ) -> Result<(), SaveError> {
        let registry = self.store.registry();
        let links = |id| registry.get(id).filter(|&descriptor| Relations::owns(descriptor));
        let written = patch.writes().filter(|&(id, _)| links(id).is_some()).count();
        if written == 0 && !patch.despawns_any() {
            return Ok(());
        }
        let replaced = pairs(patch.writes().chain(patch.removals()), |id| links(id).is_some());
        let mut extras = Vec::new();
        for chunk in now.contents.sparse_sets.iter().flat_map(|set| &set.chunks) {
            let (column, id) = (chunk.columns[0], chunk.columns[0].component());
            if links(id).is_some_and(|descriptor| descriptor.save_name().is_some()) {
                let stays = |source| {
                    patch.leaves_alive(&self.store, source) && !replaced.contains(&(id, source))
                };
                let values = column.clone_where(&|row| stays(chunk.entities[row]));
                let sources = chunk.entities.iter().copied().filter(|&source| stays(source));
                let values = vec![values.map_err(SaveError::damaged)?];
                extras.push(OwnedChunk::new(sources.collect(), values, Tick::ZERO));
            }
        }
        // The check takes the entities that the chunks list to be alive, so list the live targets.
        let mut targets = Vec::new();
        for values in patch.chunks.iter_mut().chain(&mut extras).flat_map(|it| &mut it.columns) {
            if let Some(descriptor) = links(values.component()) {
                values.map_entities(descriptor, &mut |target| {
                    targets.push(target);
                    target
                });
            }
        }
        targets.retain(|&target| patch.leaves_alive(&self.store, target));
        extras.push(OwnedChunk::new(targets, Vec::new(), Tick::ZERO));

        let own = patch.chunks.len();
        patch.chunks.append(&mut extras);
        Relations::check(registry, &mut patch.chunks, true).map_err(SaveError::damaged)?;
        patch.chunks.truncate(own);
        Ok(())
    }

    /// Checks that each entity and saved resource ends up in one listed scene at most.
    fn check_patched_scenes(
        &self,
        now: &StateView<'_>,
        patch: &CheckedPatch<'_>,
        resources: &Resources<'_>,
        new_tags: &[String],
    ) -> Result<(), SaveError> {
        let table_slot = self.resource_named("shoal:scenes");
        let table = match table_slot.and_then(|slot| resources.get(&(slot, None))) {
            Some(new) => new.as_ref().and_then(|value| value.downcast_ref()),
            None => self.get_resource::<SceneTable>(),
        };
        let scenes = table.iter().flat_map(|table| table.scenes());
        let listed: HashSet<&str> = scenes.map(|scene| scene.path()).collect();

        let written = resources.iter().filter(|(_, value)| value.is_some());
        let staying = now.resources.iter().filter(|resource| {
            let root = resource.descriptor.save_name().and_then(|name| self.resource_named(name));
            root.is_some_and(|root| !resources.contains_key(&(root, resource.scene)))
        });
        let scenes_in_use =
            written.map(|(key, _)| key.1).chain(staying.map(|resource| resource.scene));
        let mut sound = scenes_in_use.flatten().all(|path| listed.contains(path));

        let tags = self.tag_paths(new_tags);
        let mut given = HashMap::new();
        for (tag, entity) in pairs(patch.writes(), |id| tags.contains_key(&id)) {
            sound &= listed.contains(&*tags[&tag]) && given.insert(entity, tag).is_none();
        }
        let lost = pairs(patch.removals(), |id| tags.contains_key(&id));
        for table in &now.contents.tables {
            let Some(&tag) = table.components.iter().find(|&id| tags.contains_key(id)) else {
                continue;
            };
            let is_listed = listed.contains(&*tags[&tag]);
            if !is_listed || !given.is_empty() {
                sound &= table.chunks.iter().flat_map(|chunk| chunk.entities).all(|&entity| {
                    (is_listed && given.get(&entity).is_none_or(|&other| other == tag))
                        || lost.contains(&(tag, entity))
                        || !patch.leaves_alive(&self.store, entity)
                });
            }
        }
        if sound { Ok(()) } else { Err(misplaced()) }
    }
}

/// Each wanted component with each of its entities.
fn pairs<'a>(
    lists: impl Iterator<Item = (ComponentId, &'a [Entity])>,
    is_wanted: impl Fn(ComponentId) -> bool,
) -> HashSet<(ComponentId, Entity)> {
    let wanted = lists.filter(|&(id, _)| is_wanted(id));
    wanted.flat_map(|(id, entities)| entities.iter().map(move |&entity| (id, entity))).collect()
}
