//! Queries of one scene's own entities.

use std::fmt;
use std::ops::{Deref, DerefMut};

use shoal_ids::ComponentId;
use shoal_orch::{Context, Setup, SystemParam};
use shoal_query::{InScene, Iter, Query, QueryData, QueryFilter, ReadOnlyQueryData};

use crate::system::KeptQuery;
use crate::{SceneError, World};

impl World {
    /// [`query`](Self::query), of one scene's own entities.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// world.load_scene("cellar", "room")?;
    /// world.spawn(Hp(10));
    /// world.in_scene("cellar", |world| world.spawn(Hp(1)))?;
    /// assert_eq!(world.scene_query::<&Hp>("cellar")?.single()?, &Hp(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

// SAFETY: `Query<D, F>` declares the access for every scene, and the scene's tag only narrows the
// rows that this parameter reaches.
unsafe impl<D: QueryData + 'static, F: QueryFilter + 'static> SystemParam<World>
    for SceneQuery<'_, D, F>
{
    #[doc(hidden)]
    type Cache = (KeptQuery<D::Term, F::Term>, Option<ComponentId>);
    type Item<'w> = SceneQuery<'w, D, F>;

    fn init(world: &mut World, setup: &mut Setup) -> Self::Cache {
        let tag = |scope| world.tag_of_scope(scope).unwrap_or(ComponentId::UNREGISTERED);
        let tag = setup.scope().map(tag);
        let mut kept = Query::<D, F>::init(world, setup);
        tag.into_iter().for_each(|tag| kept.keep_to_tag(tag));
        (kept, tag)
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
