//! A level that has been read, and spawning it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use shoal_ent::BundleBuilder;
use shoal_ids::Entity;
use shoal_reflect::{ComponentType, LinkType, ResourceType, Types};
use shoal_reg::World;

use crate::content::{Content, Entry, Link, Node, look_up};
use crate::document::Role;
use crate::{Loader, TextError, TextErrorKind};

/// Entities and resources that have been read and checked. It can be spawned any number of times,
/// and is cheap to clone.
///
/// ```
/// # use {shoal_reg::World, shoal_text::Loader};
/// let loader = Loader::from_memory([("cave.ron", r#"(entities: [(label: "bat")])"#)]);
/// let mut world = World::new();
/// let level = loader.read(&mut world, "cave.ron")?;
///
/// world.load_scene("cave", "room")?;
/// let cave = world.in_scene("cave", |world| level.spawn(world))??;
/// assert_eq!(world.scene_of(cave.entity("bat").unwrap()), Some("cave"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Level {
    pub(crate) shared: Arc<Shared>,
    /// The components that it holds, by position.
    used: Arc<[usize]>,
}

pub(crate) struct Shared {
    pub(crate) content: Content,
    pub(crate) types: Types,
    pub(crate) loader: Loader,
    pub(crate) path: PathBuf,
    pub(crate) role: Role,
}

/// The live entities that came from one spawn of a [`Level`]. Dropping it leaves them alone.
///
/// It keeps the level in memory, to tell later what an [update](Self::update) changes.
#[derive(Clone, Debug)]
pub struct LevelInstance {
    pub(crate) level: Level,
    /// The entity of each node.
    pub(crate) handles: Vec<Entity>,
    /// The path and scope of the scene that it is in.
    pub(crate) scene: Option<(String, u64)>,
}

impl Level {
    pub(crate) fn new(shared: Shared) -> Self {
        let mut is_used = vec![false; shared.types.components().len()];
        let entries = shared.content.nodes.iter().flat_map(|node| &node.components);
        entries.for_each(|entry| is_used[entry.of_type as usize] = true);
        Self { used: (0..is_used.len()).filter(|&at| is_used[at]).collect(), shared: shared.into() }
    }

    /// Adds the entities and resources to `world`, in time that grows with their size.
    ///
    /// Within [`World::in_scene`] or a scene's own system, all go to that scene. Observers hear of
    /// the links first, and then of each entity's components, parents first.
    ///
    /// # Errors
    /// If `world` is neither the one that the level was read for, nor a fork of it.
    pub fn spawn(&self, world: &mut World) -> Result<LevelInstance, TextError> {
        self.check_world(world)?;
        let scene = world.current_scene().and_then(|path| world.scenes().get(path));
        let scene = scene.map(|scene| (scene.path().to_owned(), scene.scope()));
        let Content { nodes, resources, .. } = &self.shared.content;
        let handles = world.spawn_batch(std::iter::repeat_n((), nodes.len())).collect();
        let instance = LevelInstance { level: self.clone(), handles, scene };

        // All was checked, so an edit can only fail if an observer has despawned or relinked.
        let handles = &instance.handles;
        for entry in resources {
            _ = instance
                .resource(self, entry)
                .insert(world, entry.with_handles(handles).into_owned());
        }
        for (node, &entity) in nodes.iter().zip(handles) {
            node.parent
                .into_iter()
                .for_each(|parent| _ = world.set_parent(entity, handles[parent as usize]));
            node.links.iter().for_each(|link| _ = self.link(world, entity, link, handles));
        }
        let mut builder = BundleBuilder::new();
        for (node, &entity) in nodes.iter().zip(handles) {
            self.insert(world, entity, node, handles, &mut builder);
        }
        Ok(instance)
    }

    pub(crate) fn check_world(&self, world: &World) -> Result<(), TextError> {
        let Shared { types, content, .. } = &*self.shared;
        let is_known = |entry: &Entry| {
            let name = types.resources()[entry.of_type as usize].type_name();
            world.resource_types().any(|it| it.type_name() == name)
        };
        if self.used.iter().all(|&at| types.components()[at].is_of(world))
            && content.resources.iter().all(is_known)
        {
            return Ok(());
        }
        Err(TextError::new(
            TextErrorKind::World,
            "the level was read for another world; read it for this one",
        ))
    }

    pub(crate) fn component(&self, entry: &Entry) -> &ComponentType {
        &self.shared.types.components()[entry.of_type as usize]
    }

    pub(crate) fn kind(&self, link: &Link) -> &LinkType {
        &self.shared.types.links()[link.data.of_type as usize]
    }

    /// Tells whether the world allowed the link.
    pub(crate) fn link(
        &self,
        world: &mut World,
        source: Entity,
        link: &Link,
        handles: &[Entity],
    ) -> bool {
        let data = link.data.with_handles(handles).into_owned();
        self.kind(link).link(world, source, look_up(handles, link.target), data).is_ok()
    }

    /// Gives `entity` all the components of `node`, in one move.
    pub(crate) fn insert(
        &self,
        world: &mut World,
        entity: Entity,
        node: &Node,
        handles: &[Entity],
        builder: &mut BundleBuilder,
    ) {
        for entry in &node.components {
            let added = self.component(entry).add_to(builder, &entry.with_handles(handles));
            added.expect("a type took a value when the level was read, and now refuses it");
        }
        if world.insert_built(entity, builder).is_err() {
            builder.clear();
        }
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shared { path, content, .. } = &*self.shared;
        f.debug_struct("Level")
            .field("path", path)
            .field("entities", &content.nodes.len())
            .finish_non_exhaustive()
    }
}

impl LevelInstance {
    /// The entity that has this label. One within a prefab has a path, such as `tank/turret`.
    pub fn entity(&self, label: &str) -> Option<Entity> {
        self.level.shared.content.labels.get(label).map(|&at| self.handles[at as usize])
    }

    /// Every entity, in the order of the files, each before its children. Some may have died since.
    pub fn entities(&self) -> &[Entity] {
        &self.handles
    }

    /// The resource that an entry of `level` is for, in this instance's scene.
    pub(crate) fn resource(&self, level: &Level, entry: &Entry) -> ResourceType {
        let of_root = &level.shared.types.resources()[entry.of_type as usize];
        self.scene.as_ref().map_or_else(|| of_root.clone(), |(path, _)| of_root.in_scene(path))
    }
}
