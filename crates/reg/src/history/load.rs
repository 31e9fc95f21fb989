//! Loading and importing: all is decoded and checked before the world changes.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use hashbrown::HashMap;
use shoal_ids::EntityMap;
use shoal_persist::__private::{Archive, Entry, Loader, prepare_to_keep, save_names};
use shoal_persist::{LoadOptions, LoadReport, Readable, SaveError};
use shoal_rel::Relations;

use super::progress::Progress;
use super::{KeptEntries, names};
use crate::change::CursorTable;
use crate::event::{Delayed, LoadedQueues};
use crate::resource::{AnyValue, LoadedResources};
use crate::scene::{SceneTable, TAG_PREFIX, check_members};
use crate::{ChildOf, World};

/// What a save holds besides its rows, decoded and checked. Each subsystem takes its own part.
pub(crate) struct Loaded {
    pub(crate) resources: LoadedResources,
    pub(crate) queues: LoadedQueues,
    pub(crate) cursors: CursorTable,
    pub(crate) kept: KeptEntries,
}

impl World {
    /// As [`migrate`](crate::Register::migrate), by save name, which is how one field of a
    /// `Fields` struct is migrated: `"particle.x"`.
    pub fn migrate_named<Old: Readable, New: Send + Sync + 'static>(
        &mut self,
        name: &str,
        from: u32,
        convert: impl Fn(Old) -> New + Send + Sync + 'static,
    ) {
        // If the name is an event's, a save may also hold one that waits in a delayed command.
        let (convert, migrations) = (Arc::new(convert), &mut self.history.migrations);
        let shared = convert.clone();
        let delayed = move |old: Delayed<Old>| Delayed(shared(old.0));
        migrations.add(&format!("shoal:delayed/{name}"), from, delayed);
        migrations.add(name, from, move |old| convert(old));
    }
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
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    /// #[component(save)]
    /// struct Gold(u32);
    ///
    /// let (mut world, mut file) = (World::new(), Vec::new());
    /// let chest = world.spawn(Gold(7));
    /// world.save(&mut file)?;
    /// let copy = world.import(&file[..])?.get(chest).unwrap();
    /// assert_eq!((world.len(), world.get::<Gold>(copy).unwrap().0), (2, 7));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
        prepare_to_keep(&mut self.store, options);
        let mut loader = self.loader(options)?;
        let mut archive = Archive::read(input, &mut loader)?;
        Relations::check(self.store.registry(), archive.chunks_mut(), true)
            .map_err(SaveError::damaged)?;
        let (mut values, mut events, mut progress) =
            (Vec::new(), HashMap::new(), Progress::default());
        for (section, entry) in archive.sections().iter() {
            let scene = names::scene_of_section(section);
            match (section, entry.name()) {
                (_, name) if section == names::RESOURCES || scene.is_some() => {
                    if self.resource_named(name).is_none() {
                        loader.keep_or_skip(name, section, entry)?;
                        continue;
                    }
                    let read = self.read_resource(entry, &mut loader)?;
                    values
                        .extend(read.map(|(slot, value)| (slot, scene.map(str::to_owned), value)));
                }
                (names::EVENTS, name) => match self.queues.events_named(name) {
                    Some(slot) => {
                        _ = events.insert(slot, loader.values(entry, self.queues.descriptor(slot))?)
                    }
                    None => loader.keep_or_skip(name, section, entry)?,
                },
                (names::READERS, names::PROGRESS) => progress = loader.value(entry)?,
                // What is in these would be stale by the next save.
                (names::READERS | names::SCENE, _) => loader.unknown(section)?,
                _ => loader.keep_or_skip(section, section, entry)?,
            }
        }
        let in_root = values.iter().filter(|(_, scene, _)| scene.is_none());
        let scenes = in_root
            .filter_map(|(.., value)| value.downcast_ref())
            .next_back()
            .map_or(&[][..], SceneTable::scenes);
        let new_tags = loader.new_tags().to_vec();
        let scenes_in_use = values.iter().filter_map(|(_, scene, _)| scene.as_deref());
        check_members(scenes, archive.chunks_mut(), &self.tag_paths(&new_tags), scenes_in_use)?;

        let (runs, cursors, stamps, queues) = progress;
        let cursors = self.read_cursors(cursors)?;
        let kept_entries = loader.take_kept();
        let is_unknown =
            |name| loader.component(name).is_none() && self.queues.events_named(name).is_none();
        let kept_queues =
            queues.iter().filter(|queue| loader.keeps_unknown() && is_unknown(&queue.1));
        let kept = KeptEntries::new(kept_entries, kept_queues.cloned().collect(), scenes);
        let queues = self.queues.check_saved(
            (runs, queues),
            events,
            &cursors,
            self.store.registry(),
            &loader,
        )?;
        // The library's own resources come and go as a game runs, and need no attention.
        for (slot, name) in self.resources.saved_in_root().filter(|it| !it.1.starts_with("shoal:"))
        {
            if !values.iter().any(|(loaded, scene, _)| *loaded == slot && scene.is_none()) {
                loader.note_removed_resource(name);
            }
        }
        let report = loader.finish();

        self.register_tags(&new_tags);
        let resources = LoadedResources { values, stamps };
        let incoming = self.prepare_load(&mut Loaded { resources, queues, cursors, kept });
        self.replace_state(incoming, |world| archive.load(&mut world.store))?;
        Ok(report)
    }

    fn import_from(
        &mut self,
        input: &mut dyn Read,
        options: &LoadOptions,
    ) -> Result<(EntityMap, LoadReport), SaveError> {
        self.register_built_in();
        prepare_to_keep(&mut self.store, options);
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
        let arrivals = ids.iter().map(|(_, new)| new).collect::<Vec<_>>();
        self.add_to_current_scene(&arrivals);
        self.relations.adopt(&mut self.store, &arrivals);
        Ok(self.finish_edit((ids, report)))
    }

    pub(crate) fn loader(&self, options: &LoadOptions) -> Result<Loader<'_>, SaveError> {
        self.check_save_names()?;
        Ok(Loader::new(self.store.registry(), &self.history.migrations, options)?
            .with_tags(TAG_PREFIX))
    }

    /// A resource's slot and value, unless it is unknown and to be skipped.
    pub(crate) fn read_resource(
        &self,
        entry: &Entry,
        loader: &mut Loader<'_>,
    ) -> Result<Option<(usize, AnyValue)>, SaveError> {
        let Some(slot) = self.resource_named(entry.name()) else {
            return loader.unknown(entry.name()).map(|()| None);
        };
        let values = loader.values(entry, self.resources.descriptor(slot))?;
        let Ok([value]) = <[_; 1]>::try_from(values) else {
            return Err(SaveError::damaged(format_args!("`{}` is not one value", entry.name())));
        };
        // Slots are read with no check of their type, so that must not rest on a migration's word.
        let expected = self.resources.descriptor(slot).type_id();
        assert_eq!(Some(std::any::Any::type_id(&*value)), expected, "`{}`", entry.name());
        Ok(Some((slot, value)))
    }

    /// The root's slot of the resource that has, or once had, this save name.
    pub(super) fn resource_named(&self, name: &str) -> Option<usize> {
        self.resources.descriptors().position(|it| save_names(it).any(|known| known == name))
    }

    /// Registers the types that any save may hold.
    pub(crate) fn register_built_in(&mut self) {
        Relations::register::<ChildOf>(&mut self.store);
        self.resources.register::<SceneTable>();
        self.resources.register::<crate::system::Once>();
        crate::Register::register::<(crate::Name, crate::Disabled, crate::ObservedBy)>(self);
    }
}
