//! Which scene an entity lives in: tagging those that are spawned, and querying by the tag.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};
use std::{fmt, mem};

use shoal_comp::Descriptor;
use shoal_ids::{ComponentId, Entity};
use shoal_orch::{Context, Setup, SystemParam};
use shoal_query::{InScene, Iter, Query, QueryData, QueryFilter, ReadOnlyQueryData};

use crate::query_param::KeptQuery;
use crate::scenes::{SceneTable, TAG};
use crate::{SceneError, SceneInfo, Select, World};

/// Where new entities go.
#[derive(Debug, Default)]
pub(crate) struct Stage {
    /// The tag of the scene that spawns land in.
    pub(crate) current: Option<ComponentId>,
    /// Whether any scene's tag is registered.
    pub(crate) used: bool,
    /// Handles that the systems of scenes have reserved, each with its system's scope.
    pub(crate) reserved: Mutex<Vec<(Entity, u64)>>,
}

impl World {
    /// Calls `work`, during which every spawn lands in the scene at `path`.
    pub fn in_scene<R>(
        &mut self,
        path: &str,
        work: impl FnOnce(&mut World) -> R,
    ) -> Result<R, SceneError> {
        let tag = self.tag_of(path)?;
        Ok(self.staged(tag, work))
    }

    /// [`query`](Self::query), of one scene's own entities.
    pub fn scene_query<D: ReadOnlyQueryData>(
        &self,
        path: &str,
    ) -> Result<Query<'_, '_, D, ((), InScene)>, SceneError> {
        Ok(self.query().tagged(Some(self.tag_of(path)?)))
    }

    /// [`query_mut`](Self::query_mut), of one scene's own entities.
    #[track_caller]
    pub fn scene_query_mut<D: QueryData>(
        &mut self,
        path: &str,
    ) -> Result<Query<'_, '_, D, ((), InScene)>, SceneError> {
        let tag = self.tag_of(path)?;
        Ok(self.query_mut().tagged(Some(tag)))
    }

    /// The tag for `path`, which is registered if it is new.
    pub(crate) fn scene_tag(&mut self, path: &str) -> ComponentId {
        self.stage.used = true;
        let name = [TAG, path].concat();
        self.component_named(&name).unwrap_or_else(|| {
            self.store.define_component(Descriptor::scene_tag(name)).expect("the name is free")
        })
    }

    /// Registers the tags of the scenes that a load, patch or fork has brought.
    pub(crate) fn tag_scenes(&mut self) {
        let lacks_tag = |scene: &&SceneInfo| self.component_named(&scene.tag).is_none();
        let new: Vec<_> = self.scenes().iter().filter(lacks_tag).cloned().collect();
        new.iter().for_each(|scene| _ = self.scene_tag(scene.path()));
        self.stage.used |= self.has_resource::<SceneTable>();
    }

    /// The path of the scene that spawns land in.
    pub(crate) fn current_scene(&self) -> Option<&str> {
        self.descriptor(self.stage.current?)?.name().strip_prefix(TAG)
    }

    pub(crate) fn select_tagged(&mut self, tags: &[ComponentId]) -> Select<'_> {
        let (catalog, registry) = (self.store.rows().catalog(), self.store.registry());
        let mut tables: Vec<_> = tags.iter().flat_map(|&tag| catalog.tables_with(tag)).collect();
        tables.sort_by(|&&a, &&b| catalog.compare(registry, a, b));
        self.store.start_selection(&mut self.selection);
        tables.into_iter().for_each(|&table| self.store.select_table(table, &mut self.selection));
        Select { world: self }
    }

    /// Ends a spawn, before anything hears of it.
    #[inline(always)]
    pub(crate) fn land(&mut self, entities: &[Entity]) {
        if let Some(tag) = self.stage.current {
            self.tag(entities, tag);
        }
    }

    /// Brings reserved handles to life, each in the scene of the system that reserved it.
    #[inline]
    pub(crate) fn spawn_reserved(&mut self) {
        self.store.spawn_reserved();
        let reserved = self.stage.reserved.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !reserved.is_empty() {
            let reserved = mem::take(reserved);
            self.land_reserved(reserved);
        }
    }

    /// Calls `work` on behalf of a system that has this `scope`.
    pub(crate) fn in_scope(&mut self, scope: u64, work: &mut dyn FnMut(&mut World)) {
        if !self.stage.used {
            return work(self);
        }
        // If the scene has just been unloaded, its last spawns go where no scene is.
        let tag = self.tag_of_scope(scope).unwrap_or_else(|| self.scene_tag(""));
        self.staged(tag, work);
    }

    fn staged<R>(&mut self, tag: ComponentId, work: impl FnOnce(&mut World) -> R) -> R {
        struct Staged<'w>(&'w mut World, Option<ComponentId>, u64);

        impl Drop for Staged<'_> {
            fn drop(&mut self) {
                if self.0.store.id() == self.2 {
                    self.0.stage.current = self.1;
                }
            }
        }

        let (outer, id) = (self.stage.current.replace(tag), self.store.id());
        let staged = Staged(self, outer, id);
        let result = work(staged.0);
        let world = &*staged.0;
        let unloaded = world.current_scene().is_some_and(|path| world.scenes().get(path).is_none());
        drop(staged);
        if unloaded && self.store.id() == id {
            self.select_tagged(&[tag]).despawn();
        }
        result
    }

    #[inline(never)]
    fn tag(&mut self, entities: &[Entity], tag: ComponentId) {
        let tagged = if let [entity] = entities {
            self.store.insert_by_id(*entity, tag, &[])
        } else {
            self.store.select_entities(entities, &mut self.selection);
            self.store.insert_selected_by_id(&mut self.selection, tag, &[]).map(drop)
        };
        tagged.expect("the entities are new, and a scene's tag has no bytes");
    }

    #[inline(never)]
    fn land_reserved(&mut self, mut reserved: Vec<(Entity, u64)>) {
        for (entity, scope) in reserved.drain(..) {
            match self.tag_of_scope(scope) {
                Some(tag) => _ = self.store.insert_by_id(entity, tag, &[]),
                None => _ = self.despawn(entity),
            }
        }
        self.stage.reserved = Mutex::new(reserved);
    }

    fn tag_of(&self, path: &str) -> Result<ComponentId, SceneError> {
        let tag = self.component_named(&self.scene(path)?.tag);
        tag.ok_or_else(|| SceneError::NotLoaded(path.to_owned()))
    }

    fn tag_of_scope(&self, scope: u64) -> Option<ComponentId> {
        self.component_named(&self.scenes().with_scope(scope)?.tag)
    }
}

/// A [`Query`] of only the entities of the system's own scene, without those of scenes within it.
///
/// For a system of the root it spans the whole family, as a plain query does.
pub struct SceneQuery<'w, D: QueryData, F: QueryFilter = ()>(Query<'w, 'w, D, (F, InScene)>);

impl<'w, D: QueryData, F: QueryFilter> Deref for SceneQuery<'w, D, F> {
    type Target = Query<'w, 'w, D, (F, InScene)>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<D: QueryData, F: QueryFilter> DerefMut for SceneQuery<'_, D, F> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'w, D: QueryData, F: QueryFilter> IntoIterator for SceneQuery<'w, D, F> {
    type Item = D::Item<'w>;
    type IntoIter = Iter<'w, 'w, D, (F, InScene)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'q, 'w, D: QueryData, F: QueryFilter> IntoIterator for &'q SceneQuery<'w, D, F> {
    type Item = <D::ReadOnly as QueryData>::Item<'q>;
    type IntoIter = Iter<'q, 'w, D::ReadOnly, (F, InScene)>;

    fn into_iter(self) -> Self::IntoIter {
        (&self.0).into_iter()
    }
}

impl<'q, 'w, D: QueryData, F: QueryFilter> IntoIterator for &'q mut SceneQuery<'w, D, F> {
    type Item = D::Item<'q>;
    type IntoIter = Iter<'q, 'w, D, (F, InScene)>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter_mut()
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for SceneQuery<'_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SceneQuery").field(&self.0).finish()
    }
}

// SAFETY: it does less than its query does.
unsafe impl<D: QueryData + 'static, F: QueryFilter + 'static> SystemParam<World>
    for SceneQuery<'_, D, F>
{
    #[doc(hidden)]
    type Cache = (KeptQuery<D::Term, F::Term>, Option<ComponentId>);
    type Item<'w> = SceneQuery<'w, D, F>;

    fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
        let tag = |scope| world.tag_of_scope(scope).unwrap_or(ComponentId::UNREGISTERED);
        let tag = setup.scope().map(tag);
        (Query::<D, F>::init(world, setup), tag)
    }

    fn refresh(cache: &mut Self::Cache, world: &mut World) {
        Query::<D, F>::refresh(&mut cache.0, world);
    }

    #[inline]
    unsafe fn fetch<'w>(cache: &'w mut Self::Cache, context: Context<'w, World>) -> Self::Item<'w> {
        // SAFETY: passed on from the caller.
        SceneQuery(unsafe { Query::<D, F>::fetch(&mut cache.0, context) }.tagged(cache.1))
    }

    #[inline]
    unsafe fn finish(cache: &mut Self::Cache, context: Context<'_, World>) {
        // SAFETY: passed on from the caller.
        unsafe { Query::<D, F>::finish(&mut cache.0, context) }
    }
}
