//! Loading and importing: all is decoded and checked before the world changes.

use std::fs::File;
use std::io::{BufReader, Read};
use std::panic::resume_unwind;
use std::path::Path;

use hashbrown::HashMap;
use shoal_comp::Descriptor;
use shoal_ids::{ComponentId, EntityMap};
use shoal_persist::__private::{AnyValue, Archive, Entry, Loader, save_names};
use shoal_persist::{LoadOptions, LoadReport, SaveError};
use shoal_rel::Relations;

use super::moment::{prefix, stamp_name};
use super::scenes::{arrivals, check_members, scene_of_section};
use super::{Progress, names};
use crate::World;
use crate::cursors::{Cursors, TICK};
use crate::queue::{Ages, MAX_LEN, Subject};
use crate::scenes::{SceneTable, TAG};
use crate::snapshot::replace_rows;

/// Counters this large can go on counting for ever.
const MOST: u64 = 1 << 62;

/// A queue that may have no slot yet.
enum Target {
    Events(usize),
    Removals(ComponentId),
}

/// A save's types must be [registered](crate::Register), or met already. The input is read to its
/// end. On any error the world is as it was.
impl World {
    /// Replaces the world's contents with a save's. Call it between runs of schedules.
    ///
    /// Resources that do not opt in to saves stay, as do observers, which do not fire. Kept queries
    /// and schedules go on working.
    pub fn load(&mut self, input: impl Read) -> Result<LoadReport, SaveError> {
        self.load_with(input, &LoadOptions::new())
    }

    /// [`load`](Self::load), from a file.
    pub fn load_file(&mut self, path: impl AsRef<Path>) -> Result<LoadReport, SaveError> {
        self.load(BufReader::new(File::open(path)?))
    }

    /// [`load`](Self::load), with options.
    pub fn load_with(
        &mut self,
        mut input: impl Read,
        options: &LoadOptions,
    ) -> Result<LoadReport, SaveError> {
        self.load_from(&mut input, options)
    }

    /// Adds a save's entities under new ids, and tells which. It counts as spawning them.
    ///
    /// An `#[entity]` field follows its entity, or becomes `Entity::PLACEHOLDER` if that is not in
    /// the save. Resources, events and scenes are not imported, and nor are links that leave it.
    pub fn import(&mut self, input: impl Read) -> Result<EntityMap, SaveError> {
        self.import_with(input, &LoadOptions::new()).map(|(ids, _)| ids)
    }

    /// [`import`](Self::import), with options.
    pub fn import_with(
        &mut self,
        mut input: impl Read,
        options: &LoadOptions,
    ) -> Result<(EntityMap, LoadReport), SaveError> {
        self.import_from(&mut input, options)
    }

    fn load_from(
        &mut self,
        input: &mut dyn Read,
        options: &LoadOptions,
    ) -> Result<LoadReport, SaveError> {
        self.register_built_in();
        let mut loader = self.loader(options)?;
        let mut archive = Archive::read(input, &mut loader)?;
        Relations::check(self.store.registry(), archive.chunks_mut(), true)
            .map_err(SaveError::damaged)?;
        let mut of_scenes = Vec::new();
        let (mut values, mut events, mut progress) =
            (HashMap::new(), HashMap::new(), Progress::default());
        for (section, entry) in archive.sections().iter() {
            match (section, entry.name()) {
                (names::RESOURCES, _) => {
                    values.extend(self.read_resource(entry, &mut loader)?);
                }
                (names::EVENTS, name) => match self.events_named(name) {
                    Some(slot) => {
                        events.insert(
                            slot,
                            loader.values(entry, &self.queues.slots[slot].descriptor)?,
                        );
                    }
                    None => loader.unknown(name)?,
                },
                (names::READERS, names::PROGRESS) => progress = loader.value(entry)?,
                _ => match scene_of_section(section) {
                    Some(path) => {
                        let read = self.read_resource(entry, &mut loader)?;
                        of_scenes.extend(read.map(|(slot, value)| (slot, path.to_owned(), value)));
                    }
                    None => loader.unknown(section)?,
                },
            }
        }
        let table = values.values().find_map(|value| value.downcast_ref::<SceneTable>());
        let (scenes, new_tags) =
            (table.map_or(&[][..], |table| &table.scenes), loader.new_tags().to_vec());
        check_members(scenes, archive.chunks_mut(), &self.tag_paths(&new_tags), &of_scenes)?;

        let (runs, keys, stamps, saved_queues) = progress;
        let cursors = self.read_cursors(keys)?;
        let mut queues = Vec::new();
        for (is_log, name, first, marks, removed) in saved_queues {
            let (target, items) = match (is_log, loader.component(&name), self.events_named(&name))
            {
                (true, Some(component), _) => (
                    Target::Removals(component),
                    removed.into_iter().map(|id| Box::new(id) as _).collect(),
                ),
                (false, _, Some(slot)) => {
                    (Target::Events(slot), events.remove(&slot).unwrap_or_default())
                }
                // No value of that type is left to read, or it has been reported.
                _ => continue,
            };
            queues.push((target, items, Ages { first, marks: marks.into() }));
        }
        let is_sane = |(_, items, ages): &(_, Vec<AnyValue>, Ages)| {
            items.len() <= MAX_LEN && ages.first < MOST
        };
        if runs >= MOST || !queues.iter().all(is_sane) || !events.is_empty() {
            return Err(SaveError::damaged("its queues of events are inconsistent"));
        }
        let report = loader.finish();
        self.register_tags(&new_tags);
        for (root, path, value) in of_scenes {
            values.insert(self.resources.in_scene(root, &path), value);
        }
        let (mut resources, stamps) = (Vec::new(), HashMap::<_, _>::from_iter(stamps));
        for (index, slot) in self.resources.slots.iter().enumerate() {
            if slot.descriptor.save_name().is_some() {
                let mut names = save_names(&slot.descriptor)
                    .map(|name| stamp_name(name, slot.scene.as_deref()));
                let stamp = names.find_map(|name| stamps.get(&name).copied());
                let value = values.remove(&index);
                let changed = value.as_ref().map_or(0, |_| stamp.unwrap_or(1).max(1));
                resources.push((index, value, changed.into()));
            }
        }

        let panic = replace_rows(&mut self.store, |store| archive.load(store))?;
        self.relations.rebuild(&mut self.store);
        // Removals are recorded from now on, though their readers may not have run here yet.
        let is_read = |name| cursors.starting_with(&prefix(true, name)).next().is_some();
        let logged =
            self.store.registry().iter().filter(|(_, descriptor)| is_read(descriptor.name()));
        for component in logged.map(|(id, _)| id).collect::<Vec<_>>() {
            self.removal_slot(component);
        }
        let queues = queues.into_iter().map(|(target, items, ages)| {
            let slot = match target {
                Target::Events(slot) => slot,
                Target::Removals(component) => self.removal_slot(component),
            };
            (slot, self.queues.slots[slot].queue.get_mut().with(items, ages))
        });
        let queues = queues.collect();
        self.travel(resources, queues, cursors, runs);
        panic.map_or(Ok(report), |panic| resume_unwind(panic))
    }

    fn import_from(
        &mut self,
        input: &mut dyn Read,
        options: &LoadOptions,
    ) -> Result<(EntityMap, LoadReport), SaveError> {
        self.register_built_in();
        let mut loader = self.loader(options)?;
        let mut archive = Archive::read(input, &mut loader)?;
        Relations::check(self.store.registry(), archive.chunks_mut(), false)
            .map_err(SaveError::damaged)?;
        let tags = self.tag_paths(loader.new_tags());
        for chunk in archive.chunks_mut() {
            chunk.columns.retain(|values| !tags.contains_key(&values.component()));
        }
        let report = loader.finish();
        let ids = archive.import(&mut self.store)?;
        let arrivals = arrivals(&ids);
        self.land(&arrivals);
        self.relations.adopt(&mut self.store, &arrivals);
        Ok(self.edited((ids, report)))
    }

    pub(super) fn loader(&self, options: &LoadOptions) -> Result<Loader<'_>, SaveError> {
        self.check_save_names()?;
        Ok(Loader::new(self.store.registry(), &self.saves.migrations, options)?.with_tags(TAG))
    }

    /// A resource's slot and value, unless it is unknown and to be skipped.
    pub(super) fn read_resource(
        &self,
        entry: &Entry,
        loader: &mut Loader<'_>,
    ) -> Result<Option<(usize, AnyValue)>, SaveError> {
        let Some(slot) = self.resource_named(entry.name()) else {
            return loader.unknown(entry.name()).map(|()| None);
        };
        let values = loader.values(entry, &self.resources.slots[slot].descriptor)?;
        let Ok([value]) = <[_; 1]>::try_from(values) else {
            return Err(SaveError::damaged(format_args!("`{}` is not one value", entry.name())));
        };
        // Slots are read with no check of their type, so that must not rest on a migration's word.
        let expected = Descriptor::type_id(&self.resources.slots[slot].descriptor);
        assert_eq!(Some(std::any::Any::type_id(&*value)), expected, "`{}`", entry.name());
        Ok(Some((slot, value)))
    }

    pub(super) fn resource_named(&self, name: &str) -> Option<usize> {
        self.resources.slots.iter().position(|slot| is_named(&slot.descriptor, name))
    }

    fn events_named(&self, name: &str) -> Option<usize> {
        let slot = |descriptor: &Descriptor| {
            self.queues.by_subject.get(&Subject::Event(descriptor.type_id()?))
        };
        let mut named = self.queues.slots.iter().filter(|slot| is_named(&slot.descriptor, name));
        slot(&named.next()?.descriptor).copied()
    }

    /// Builds the table, with the present names of types that have been renamed.
    fn read_cursors(&self, keys: Vec<(String, u64)>) -> Result<Cursors, SaveError> {
        let renames: Vec<_> = self
            .all_types()
            .flat_map(|descriptor| {
                save_names(descriptor).skip(1).map(|old| (old, descriptor.name()))
            })
            .collect();
        let mut cursors = Cursors::default();
        for (mut key, at) in keys {
            if at >= if key.starts_with(TICK) { 1 << 32 } else { MOST } {
                return Err(SaveError::damaged("a reader's cursor is out of range"));
            }
            for (old, new) in &renames {
                for is_log in [false, true] {
                    if let Some(system) = key.strip_prefix(&prefix(is_log, old)) {
                        key = prefix(is_log, new) + system;
                    }
                }
            }
            cursors.set(&key, at);
        }
        Ok(cursors)
    }
}

fn is_named(descriptor: &Descriptor, name: &str) -> bool {
    save_names(descriptor).any(|known| known == name)
}
