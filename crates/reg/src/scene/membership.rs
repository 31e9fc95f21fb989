//! Which scene an entity lives in: giving each spawn the tag of the current scene.

use std::mem;
use std::sync::{Mutex, PoisonError};

use shoal_comp::Descriptor;
use shoal_ent::{SnapshotError, Store};
use shoal_ids::{ComponentId, Entity};

use super::path::{path_of_tag, tag_name};
use super::table::SceneTable;
use crate::history::TimeTravel;
use crate::{SceneError, SceneInfo, World};

/// Which scene new entities go to.
#[derive(Debug, Default)]
pub(crate) struct Membership {
    /// The tag of the current scene, unless spawns go to the root.
    current: Option<ComponentId>,
    /// Whether any scene's tag is registered.
    has_scenes: bool,
    /// A store, and an edition of the list of scenes whose tags it is known to have.
    tagged: (u64, u64),
    /// Handles that the systems of scenes have reserved, each with its system's scope.
    reserved: Mutex<Vec<(Entity, u64)>>,
}

impl Membership {
    /// Whether any entity could be in a scene.
    #[inline]
    pub(crate) fn has_scenes(&self) -> bool {
        self.has_scenes
    }

    /// Forgets the reserved handles, whose entities will never live.
    pub(crate) fn forget_reserved(&mut self) {
        self.reserved = Mutex::default();
    }

    /// Notes that a system in `scope` has reserved `entity`, which is to live in its scene.
    #[inline]
    pub(crate) fn note_reserved(&self, entity: Entity, scope: u64) {
        if self.has_scenes {
            self.reserved.lock().unwrap_or_else(PoisonError::into_inner).push((entity, scope));
        }
    }
}

/// The tags are components and the scene table is a resource, so nothing here is captured.
impl TimeTravel for Membership {
    type Captured = ();
    type Incoming = ();

    fn capture(&self) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn prepare_restore(&self, (): &()) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn prepare_foreign(&mut self, (): &(), _: &Store) -> Result<(), SnapshotError> {
        Ok(())
    }

    /// The reserved handles were those of the state that is being replaced.
    fn commit(&mut self, (): &mut (), _: &mut Store) {
        self.reserved = Mutex::default();
    }

    fn fork(&self, _: &mut Store) -> Result<Self, SnapshotError> {
        Ok(Self { has_scenes: self.has_scenes, ..Self::default() })
    }

    #[cfg(feature = "persist")]
    fn save<'a>(_: crate::history::Source<'a, Self>, _: &mut crate::history::StateView<'a>) {}

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, _: &mut crate::history::Loaded) {}
}

impl World {
    /// Calls `work`, during which every spawn lands in the scene at `path`.
    pub fn in_scene<R>(
        &mut self,
        path: &str,
        work: impl FnOnce(&mut World) -> R,
    ) -> Result<R, SceneError> {
        let tag = self.tag_of(path)?;
        Ok(self.with_current_scene(tag, work))
    }

    /// The tag for `path`, which is registered if it is new.
    pub(crate) fn scene_tag(&mut self, path: &str) -> ComponentId {
        self.membership.has_scenes = true;
        let name = tag_name(path);
        self.component_named(&name).unwrap_or_else(|| {
            self.store.define_component(Descriptor::scene_tag(name)).expect("the name is free")
        })
    }

    /// Registers the tags of the scenes that a load, patch or fork has brought.
    pub(crate) fn register_scene_tags(&mut self) {
        self.membership.has_scenes |= self.has_resource::<SceneTable>();
        let now = (self.store.id(), self.scenes().edition());
        if self.membership.tagged == now {
            return;
        }
        let lacks_tag = |scene: &&SceneInfo| self.component_named(&scene.tag).is_none();
        let new: Vec<_> = self.scenes().iter().filter(lacks_tag).cloned().collect();
        new.iter().for_each(|scene| _ = self.scene_tag(scene.path()));
        self.membership.tagged = now;
    }

    /// The path of the scene that spawns go to, unless they go to the root.
    pub fn current_scene(&self) -> Option<&str> {
        path_of_tag(self.descriptor(self.membership.current?)?.name())
    }

    /// The scope of the scene that spawns go to. If that has just been unloaded, it is one that no
    /// scene has, so that the handles reserved for it end with its other spawns.
    #[inline]
    pub(crate) fn current_scope(&self) -> Option<u64> {
        self.membership.current?;
        let scene = self.current_scene().and_then(|path| self.scenes().get(path));
        Some(scene.map_or(u64::MAX, SceneInfo::scope))
    }

    /// Whether new entities get a scene's tag.
    pub(crate) fn spawns_into_scene(&self) -> bool {
        self.membership.current.is_some()
    }

    /// Gives new entities the current scene's tag. Every spawn calls this before it is reported.
    #[inline(always)]
    pub(crate) fn add_to_current_scene(&mut self, entities: &[Entity]) {
        if let Some(tag) = self.membership.current {
            self.insert_scene_tag(entities, tag);
        }
    }

    /// Brings reserved handles to life, each in the scene of the system that reserved it.
    #[inline]
    pub(crate) fn spawn_reserved(&mut self) {
        self.store.spawn_reserved();
        let reserved = self.membership.reserved.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !reserved.is_empty() {
            let reserved = mem::take(reserved);
            self.tag_reserved(reserved);
        }
    }

    /// Calls `work` on behalf of a system that has this `scope`.
    pub(crate) fn in_scope(&mut self, scope: u64, work: &mut dyn FnMut(&mut World)) {
        if !self.membership.has_scenes {
            return work(self);
        }
        // If the scene has just been unloaded, its last spawns go where no scene is.
        let tag = self.tag_of_scope(scope).unwrap_or_else(|| self.scene_tag(""));
        self.with_current_scene(tag, work);
    }

    /// Calls `work` with the scene of `tag` current. If `work` unloads that scene, its spawns go too.
    fn with_current_scene<R>(&mut self, tag: ComponentId, work: impl FnOnce(&mut World) -> R) -> R {
        /// Puts the outer scene back, also after a panic, unless the store was swapped.
        struct Guard<'w> {
            world: &'w mut World,
            outer: Option<ComponentId>,
            store: u64,
        }

        impl Drop for Guard<'_> {
            fn drop(&mut self) {
                if self.world.store.id() == self.store {
                    self.world.membership.current = self.outer;
                }
            }
        }

        let (outer, id) = (self.membership.current.replace(tag), self.store.id());
        let guard = Guard { world: self, outer, store: id };
        let result = work(guard.world);
        let world = &*guard.world;
        let unloaded = world.current_scene().is_some_and(|path| world.scenes().get(path).is_none());
        drop(guard);
        if unloaded && self.store.id() == id {
            self.select_tagged(&[tag]).despawn();
        }
        result
    }

    #[inline(never)]
    fn tag_reserved(&mut self, mut reserved: Vec<(Entity, u64)>) {
        for (entity, scope) in reserved.drain(..) {
            match self.tag_of_scope(scope) {
                Some(tag) => _ = self.store.insert_by_id(entity, tag, &[]),
                None => _ = self.despawn(entity),
            }
        }
        self.membership.reserved = Mutex::new(reserved);
    }

    pub(super) fn tag_of(&self, path: &str) -> Result<ComponentId, SceneError> {
        let tag = self.component_named(&self.scene(path)?.tag);
        tag.ok_or_else(|| SceneError::NotLoaded(path.to_owned()))
    }

    pub(super) fn tag_of_scope(&self, scope: u64) -> Option<ComponentId> {
        self.component_named(&self.scenes().with_scope(scope)?.tag)
    }
}
