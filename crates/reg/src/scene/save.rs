//! Scenes in saves: their table's form, its checks, and saving one scene alone.

use std::io::{Read, Write};

use hashbrown::{HashMap, HashSet};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shoal_comp::Descriptor;
use shoal_ent::OwnedChunk;
use shoal_ids::{ComponentId, Entity, EntityMap};
use shoal_persist::__private::{Archive, Scope, Sections, write_save};
use shoal_persist::{LoadOptions, SaveError, SaveOptions, SaveReport};
use shoal_rel::Relations;

use super::path::{is_path, is_within, outer, path_of_tag, tag_name};
use super::table::SceneTable;
use crate::history::{StateView, names};
use crate::resource::AnyValue;
use crate::{SceneInfo, World};

/// One scene that was saved alone, decoded and checked.
struct SavedScene {
    archive: Archive,
    /// The scene, and then those nested in it.
    scenes: Vec<SceneInfo>,
    /// Each value, after its type's slot in the root and its scene's path.
    resources: Vec<(usize, String, AnyValue)>,
    /// The path of each tag that the archive may hold.
    tags: HashMap<ComponentId, String>,
}

impl World {
    /// Writes one scene and those nested in it, with their entities, links and own resources.
    ///
    /// # Errors
    /// As for [`save`](Self::save); if there is no such scene; or if a saved `#[entity]` field
    /// names a live entity elsewhere. It reads the save back to find those, before writing any.
    pub fn save_scene(&self, path: &str, mut output: impl Write) -> Result<SaveReport, SaveError> {
        self.scene(path).map_err(|error| SaveError::unwritable(path, error))?;
        let is_saved = |entity| self.scene_of(entity).is_some_and(|of| is_within(of, path));
        let (view, options) = (StateView::of_world(self)?, SaveOptions::new());
        let mut sections = Sections::for_save(&options);
        for resource in &view.resources {
            if resource.scene.is_some_and(|of| is_within(of, path)) {
                sections.add(
                    &names::resources_of(resource.scene),
                    resource.descriptor,
                    [resource.value],
                )?;
            }
        }
        view.add_kept_entries(&mut sections, |section| {
            names::scene_of_section(section).is_some_and(|of| is_within(of, path))
        });
        let scenes = self.scenes().iter().filter(|scene| is_within(scene.path(), path));
        sections.add_value(names::SCENE, names::SCENE, &scenes.map(record).collect::<Vec<_>>())?;
        let (mut bytes, scope) = (Vec::new(), Scope::Only(&is_saved));
        let report = write_save(&mut bytes, &view.contents, scope, &sections, &options)?;

        // The only unknown types in it are those that a load kept.
        let mut saved = self.read_scene(&mut &bytes[..], &LoadOptions::new().skip_unknown())?;
        let mut stray = None;
        let mut check = |name: &str, entity| {
            if stray.is_none() && self.contains(entity) && !is_saved(entity) {
                let why =
                    format!("it names entity {entity}, outside scene `{path}`; save the root");
                stray = Some(SaveError::unwritable(name, why));
            }
            entity
        };
        for values in saved.archive.chunks_mut().iter_mut().flat_map(|chunk| &mut chunk.columns) {
            let descriptor = self.store.registry().descriptor(values.component());
            values.map_entities(descriptor, &mut |entity| check(descriptor.name(), entity));
        }
        for (slot, _, value) in &mut saved.resources {
            let descriptor = self.resources.descriptor(*slot);
            map_resource(descriptor, value, &mut |entity| check(descriptor.name(), entity));
        }
        stray.map_or(Ok(()), Err)?;
        output.write_all(&bytes)?;
        output.flush()?;
        Ok(report)
    }

    /// Adds what [`save_scene`](Self::save_scene) wrote as a new scene at `path`, under new ids.
    ///
    /// # Errors
    /// As for [`import`](Self::import), or if no scene can be loaded at `path`.
    pub fn import_scene(
        &mut self,
        path: &str,
        mut input: impl Read,
    ) -> Result<EntityMap, SaveError> {
        self.check_vacant(path).map_err(|error| SaveError::unwritable(path, error))?;
        self.register_built_in();
        let SavedScene { mut archive, scenes, resources, tags } =
            self.read_scene(&mut input, &LoadOptions::new())?;
        let rename = |old: &str| [path, &old[scenes[0].path().len()..]].concat();
        for values in archive.chunks_mut().iter_mut().flat_map(|chunk| &mut chunk.columns) {
            if let Some(old) = tags.get(&values.component()) {
                values.set_component(self.scene_tag(&rename(old)));
            }
        }
        let ids = archive.import(&mut self.store)?;
        self.relations.adopt(&mut self.store, &ids.iter().map(|(_, new)| new).collect::<Vec<_>>());
        for old in &scenes {
            let new = self.push_scene(&rename(old.path()), &old.definition);
            (new.paused, new.started) = (old.paused, old.started);
        }
        self.resource_mut::<SceneTable>().pass_pauses_down();
        for (root, old, mut value) in resources {
            let slot = self.resources.in_scene(root, &rename(&old));
            let mut follow = |old| ids.get(old).unwrap_or(Entity::PLACEHOLDER);
            map_resource(self.resources.descriptor(slot), &mut value, &mut follow);
            self.resources.replace(slot, Some(value), self.store.tick());
        }
        Ok(self.finish_edit(ids))
    }

    fn read_scene(
        &self,
        input: &mut dyn Read,
        options: &LoadOptions,
    ) -> Result<SavedScene, SaveError> {
        let mut loader = self.loader(options)?;
        let mut archive = Archive::read(input, &mut loader)?;
        let (mut records, mut resources) = (Vec::<Record>::new(), Vec::new());
        for (section, entry) in archive.sections().iter() {
            if section == names::SCENE {
                records = loader.value(entry)?;
            } else if let Some(path) = names::scene_of_section(section) {
                let read = self.read_resource(entry, &mut loader)?;
                resources.extend(read.map(|(slot, value)| (slot, path.to_owned(), value)));
            }
        }
        let scenes: Vec<_> = records.into_iter().map(scene).collect();
        let Some(first) = scenes.first() else {
            return Err(SaveError::damaged(
                "it is not of one scene; read it with `load` or `import`",
            ));
        };
        check_paths(&scenes, outer(first.path())).map_err(SaveError::damaged)?;
        if !scenes.iter().all(|scene| is_within(scene.path(), first.path())) {
            return Err(SaveError::damaged("it lists a scene outside the one saved"));
        }
        let tags = self.tag_paths(loader.new_tags());
        check_members(&scenes, archive.chunks_mut(), &tags, resources.iter().map(|it| &*it.1))?;
        Relations::check(self.store.registry(), archive.chunks_mut(), false)
            .map_err(SaveError::damaged)?;
        Ok(SavedScene { archive, scenes, resources, tags })
    }

    /// The path of each scene's tag, with those that a loader has numbered after the known ones.
    pub(crate) fn tag_paths(&self, new: &[String]) -> HashMap<ComponentId, String> {
        let known = self.store.registry().iter().map(|(_, descriptor)| descriptor.name());
        let names = known.chain(new.iter().map(String::as_str)).zip(0..);
        let path = |(name, id): (&str, _)| Some((ComponentId::new(id), path_of_tag(name)?.into()));
        names.filter_map(path).collect()
    }

    /// Registers the tags that a loader has met, under the ids that it gave them.
    pub(crate) fn register_tags(&mut self, new: &[String]) {
        new.iter().filter_map(|name| path_of_tag(name)).for_each(|path| _ = self.scene_tag(path));
    }
}

/// Checks that every entity is in at most one scene, and that all scenes named are listed.
pub(crate) fn check_members<'a>(
    scenes: &[SceneInfo],
    chunks: &[OwnedChunk],
    tags: &HashMap<ComponentId, String>,
    mut scenes_of_resources: impl Iterator<Item = &'a str>,
) -> Result<(), SaveError> {
    let listed: HashSet<&str> = scenes.iter().map(SceneInfo::path).collect();
    let fits = |chunk: &OwnedChunk| {
        let mut paths = chunk.columns.iter().filter_map(|values| tags.get(&values.component()));
        paths.next().is_none_or(|path| listed.contains(&**path)) && paths.next().is_none()
    };
    if chunks.iter().all(fits) && scenes_of_resources.all(|path| listed.contains(path)) {
        return Ok(());
    }
    Err(misplaced())
}

pub(crate) fn misplaced() -> SaveError {
    SaveError::damaged("an entity or resource is in two scenes, or in one that is not listed")
}

/// Checks that each path is new, and is directly within `root` or a scene before it.
fn check_paths(scenes: &[SceneInfo], root: Option<&str>) -> Result<(), &'static str> {
    let mut seen = HashSet::new();
    let sound = scenes.iter().map(SceneInfo::path).all(|path| {
        let placed = outer(path) == root || outer(path).is_some_and(|outer| seen.contains(outer));
        is_path(path) && placed && seen.insert(path)
    });
    if sound { Ok(()) } else { Err("a scene's path is malformed, repeated, or within no scene") }
}

fn map_resource(
    descriptor: &Descriptor,
    value: &mut AnyValue,
    map: &mut dyn FnMut(Entity) -> Entity,
) {
    assert_eq!(descriptor.type_id(), Some(std::any::Any::type_id(&**value)));
    // SAFETY: the value is of the descriptor's type, and is borrowed exclusively.
    unsafe { descriptor.map_entities((&raw mut **value).cast(), map) };
}

/// A scene's path, definition and scope, and whether it is paused and started.
type Record = (String, String, u64, bool, bool);

fn record(scene: &SceneInfo) -> Record {
    (scene.path().into(), scene.definition.clone(), scene.scope, scene.paused, scene.started)
}

fn scene((path, definition, scope, paused, started): Record) -> SceneInfo {
    SceneInfo { tag: tag_name(&path), definition, scope, paused, halted: paused, started }
}

impl Serialize for SceneTable {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.loads, self.scenes().iter().map(record).collect::<Vec<_>>()).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for SceneTable {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (loads, records) = <(u64, Vec<Record>)>::deserialize(deserializer)?;
        let scenes: Vec<_> = records.into_iter().map(scene).collect();
        check_paths(&scenes, None).map_err(D::Error::custom)?;
        let scopes = scenes.iter().map(SceneInfo::scope).chain([loads.saturating_add(1), 1 << 62]);
        if !scopes.is_sorted_by(|a, b| a < b) {
            return Err(D::Error::custom("the scenes' numbers are out of order"));
        }
        let mut table = Self::default();
        (*table.scenes_mut(), table.loads) = (scenes, loads);
        table.pass_pauses_down();
        Ok(table)
    }
}
