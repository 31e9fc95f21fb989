//! Bringing live entities up to date with an edited level.

mod links;
mod merge;
mod pairing;

use std::fmt;

use shoal_ent::BundleBuilder;
use shoal_ids::Entity;
use shoal_reg::World;

use crate::content::Node;
use crate::level::Shared;
use crate::{Level, LevelInstance, TextError, TextErrorKind};

/// What an [update](LevelInstance::update) did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LevelChanges {
    /// The entities that are new in the level.
    pub spawned: usize,
    /// The entities that are gone from it.
    pub despawned: usize,
    /// The components, resources and links of the others that were written, added or removed.
    pub edited: usize,
    /// The new links that the world refused, since the game has despawned or relinked an end.
    pub refused_links: usize,
}

impl fmt::Display for LevelChanges {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} edited, {} spawned, {} despawned",
            self.edited, self.spawned, self.despawned
        )?;
        if self.refused_links > 0 {
            write!(f, ", {} links refused", self.refused_links)?;
        }
        Ok(())
    }
}

impl LevelInstance {
    /// Reads the level's files again, and [updates](Self::update) the world from them.
    pub fn reload(&mut self, world: &mut World) -> Result<LevelChanges, TextError> {
        self.reload_noting(world, &mut Vec::new())
    }

    /// Adds to `wanted` the path of each file that the level now needs.
    pub(crate) fn reload_noting(
        &mut self,
        world: &mut World,
        wanted: &mut Vec<std::path::PathBuf>,
    ) -> Result<LevelChanges, TextError> {
        let Shared { loader, path, role, .. } = &*self.level.shared;
        let level = loader.read_as(world, path, *role, wanted)?;
        self.update(world, &level)
    }

    /// Applies to the world just what differs between the instance's level and `level`.
    ///
    /// Handles stay, and so does every field that the edit did not touch, whatever the game has
    /// made of it. An entity or component that the game removed stays removed. A resource that is
    /// gone from the level keeps its value.
    ///
    /// An entity is known by its label. Without one, it is known by its parent, its values and its
    /// place among its siblings.
    ///
    /// ```
    /// # use {shoal_reg::*, shoal_text::Loader};
    /// let loader = Loader::from_memory([
    ///     ("before.ron", r#"(entities: [(components: { "Name": "gate" })])"#),
    ///     ("after.ron", r#"(entities: [(components: { "Name": "portal" })])"#),
    /// ]);
    /// let mut world = World::new();
    /// let mut live = loader.read(&mut world, "before.ron")?.spawn(&mut world)?;
    /// let gate = live.entities()[0];
    ///
    /// let after = loader.read(&mut world, "after.ron")?;
    /// assert_eq!(live.update(&mut world, &after)?.edited, 1);
    /// assert_eq!(world.names().get(gate), Some("portal"));
    /// # Ok::<(), shoal_text::TextError>(())
    /// ```
    ///
    /// # Errors
    /// If a level was read for another world, or the instance's scene has been unloaded.
    pub fn update(&mut self, world: &mut World, level: &Level) -> Result<LevelChanges, TextError> {
        self.level.check_world(world).and(level.check_world(world))?;
        let Some((path, scope)) = self.scene.clone() else { return Ok(self.apply(world, level)) };
        let is_loaded = world.scenes().get(&path).is_some_and(|scene| scene.scope() == scope);
        let update =
            is_loaded.then(|| world.in_scene(&path, |world| self.apply(world, level)).ok());
        let gone = || {
            TextError::new(
                TextErrorKind::World,
                format_args!("the level's scene `{path}` has been unloaded"),
            )
        };
        update.flatten().ok_or_else(gone)
    }

    fn apply(&mut self, world: &mut World, level: &Level) -> LevelChanges {
        let (old_of, mut update) = (pairing::pair(&self.level, level), LevelChanges::default());
        let mut handles: Vec<Entity> = Vec::with_capacity(old_of.len());
        for (node, old) in level.shared.content.nodes.iter().zip(&old_of) {
            let has_dead_parent =
                node.parent.is_some_and(|parent| !world.contains(handles[parent as usize]));
            handles.push(match old {
                Some(old) => self.handles[*old],
                // It gets a dead handle of its own, since references to it may be the keys of a map.
                None if has_dead_parent => {
                    let dead = world.spawn(());
                    _ = world.despawn(dead);
                    dead
                }
                None => {
                    update.spawned += 1;
                    world.spawn(())
                }
            });
        }
        let new = Self { level: level.clone(), handles, scene: self.scene.clone() };
        let mut edit = Edit { world, old: self, new: &new, old_of: &old_of, update };
        edit.resources();
        edit.links();
        edit.components();
        edit.despawns();
        let update = edit.update;
        *self = new;
        update
    }
}

/// One update in progress. Both levels were checked, so a write fails only if its entity is dead.
struct Edit<'a> {
    world: &'a mut World,
    old: &'a LevelInstance,
    new: &'a LevelInstance,
    /// For each new node, its position in the old level.
    old_of: &'a [Option<usize>],
    update: LevelChanges,
}

impl LevelInstance {
    fn nodes(&self) -> &[Node] {
        &self.level.shared.content.nodes
    }
}

impl Edit<'_> {
    fn resources(&mut self) {
        let (old, new) = (self.old, self.new);
        for entry in &new.level.shared.content.resources {
            let (resource, value) =
                (new.resource(&new.level, entry), entry.with_handles(&new.handles));
            let mut before = old.level.shared.content.resources.iter();
            let value = match before
                .find(|it| old.resource(&old.level, it).type_name() == resource.type_name())
            {
                Some(before) => {
                    merge::edited(&resource, &before.with_handles(&old.handles), &value, || {
                        resource.get(self.world, "").ok()
                    })
                }
                None => Some(value.into_owned()),
            };
            self.update.edited +=
                usize::from(value.is_some_and(|it| resource.insert(self.world, it).is_ok()));
        }
    }

    fn components(&mut self) {
        let (old, new, mut builder) = (self.old, self.new, BundleBuilder::new());
        for ((node, &entity), before) in new.nodes().iter().zip(&new.handles).zip(self.old_of) {
            match before {
                Some(before) => self.edit_components(entity, &old.nodes()[*before], node),
                None => new.level.insert(self.world, entity, node, &new.handles, &mut builder),
            }
        }
    }

    fn edit_components(&mut self, entity: Entity, before: &Node, after: &Node) {
        let (old, new) = (self.old, self.new);
        for gone in before.components.iter().map(|entry| old.level.component(entry)) {
            let stays = after.components.iter().any(|it| new.level.component(it).id() == gone.id());
            if !stays && self.world.has_by_id(entity, gone.id()) {
                self.update.edited += usize::from(gone.remove(self.world, entity).is_ok());
            }
        }
        for entry in &after.components {
            let (component, value) = (new.level.component(entry), entry.with_handles(&new.handles));
            let live = || component.get(&*self.world, entity, "").ok();
            let value = match before
                .components
                .iter()
                .find(|it| old.level.component(it).id() == component.id())
            {
                Some(before) => {
                    merge::edited(component, &before.with_handles(&old.handles), &value, live)
                }
                None => Some(value.into_owned()),
            };
            self.update.edited += usize::from(
                value.is_some_and(|it| component.insert(self.world, entity, it).is_ok()),
            );
        }
    }

    /// It comes last, when the children that stay have left their old parents.
    fn despawns(&mut self) {
        let mut stays = vec![false; self.old.handles.len()];
        self.old_of.iter().flatten().for_each(|&at| stays[at] = true);
        let gone = self
            .old
            .handles
            .iter()
            .zip(stays)
            .filter(|&(&entity, stays)| !stays && self.world.contains(entity));
        let gone: Vec<Entity> = gone.map(|(&entity, _)| entity).collect();
        self.update.despawned = gone.len();
        gone.into_iter().for_each(|entity| _ = self.world.despawn(entity));
    }
}
