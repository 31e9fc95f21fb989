//! Reaching single entities through a query.

use shoal_ent::NoSuchEntity;
use shoal_ids::Entity;

use crate::data::QueryData;
use crate::error::QueryError;
use crate::filter::QueryFilter;
use crate::query::{Query, Terms};
use crate::seek::{prefetch_address, prefetch_item, seek};
use crate::term::Lends;

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// Whether `entity` is alive and matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_ok()
    }

    /// The item of `entity`, to read.
    ///
    /// It costs one address lookup, and one page lookup for each term. It fails if the entity is
    /// dead or does not match.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [_, b, _] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<&Hp>::new(&mut world);
    /// let query = state.query(&world);
    ///
    /// assert_eq!(query.get(b), Ok(&Hp(2)));
    /// assert!(matches!(query.get(Entity::PLACEHOLDER), Err(QueryError::NoSuchEntity(_))));
    /// ```
    #[inline(always)]
    pub fn get<'q, 'a>(
        &'q self,
        entity: Entity,
    ) -> Result<<D::ReadOnly as QueryData>::Item<'a>, QueryError>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
    {
        // SAFETY: the read-only query may yield an entity any number of times.
        unsafe { self.as_readonly().get_unchecked(entity) }
    }

    /// The item of `entity`, to read and write.
    ///
    /// It costs and fails as [`get`](Self::get) does.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [a, ..] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<&mut Hp>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// query.get_mut(a).unwrap().0 += 10;
    /// assert_eq!(query.get(a), Ok(&Hp(11)));
    /// ```
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Result<D::Item<'_>, QueryError> {
        // SAFETY: the reborrow yields nothing else.
        unsafe { self.reborrow().get_unchecked(entity) }
    }

    /// The items of several distinct entities at once.
    ///
    /// It fails, and marks nothing as written, if an entity is dead, does not match or is repeated.
    /// Looking for repeats takes `N²` comparisons.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [a, b, c] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<&mut Hp>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// let [vampire, victim] = query.get_many_mut([a, c]).unwrap();
    /// vampire.0 += std::mem::take(&mut victim.0);
    /// assert_eq!(query.get(a), Ok(&Hp(4)));
    /// assert!(matches!(query.get_many_mut([b, b]), Err(QueryError::Repeated { .. })));
    /// ```
    pub fn get_many_mut<const N: usize>(
        &mut self,
        entities: [Entity; N],
    ) -> Result<[D::Item<'_>; N], QueryError> {
        for (index, &entity) in entities.iter().enumerate() {
            self.get(entity)?;
            if entities[..index].contains(&entity) {
                return Err(QueryError::Repeated { entity });
            }
        }
        let query = self.reborrow();
        // SAFETY: the entities are distinct, and the reborrow yields nothing else.
        Ok(entities
            .map(|entity| unsafe { query.get_unchecked(entity) }.expect("each was found above")))
    }

    /// Prefetches the address that [`get`](Self::get) will read first.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch_address(&self, entity: Entity) {
        prefetch_address::<Terms<D, F>>(self.ids, self.view, entity);
    }

    /// Prefetches the values that [`get`](Self::get) will give.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch_item(&self, entity: Entity) {
        prefetch_item::<Terms<D, F>>(self.ids, self.view, entity);
    }

    /// # Safety
    /// If `D` writes, the query yields `entity` nowhere else during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked(&self, entity: Entity) -> Result<D::Item<'w>, QueryError> {
        // SAFETY: the query has the access, and the caller rules out a second item.
        match unsafe { seek::<Terms<D, F>>(self.ids, self.view, entity) } {
            Some((item, _)) => Ok(D::item(item)),
            None => Err(self.not_found(entity)),
        }
    }

    #[inline(always)]
    pub(crate) fn not_found(&self, entity: Entity) -> QueryError {
        core::hint::cold_path();
        if self.view.store.contains(entity) {
            QueryError::Mismatch { entity, query: core::any::type_name::<(D, F)>() }
        } else {
            QueryError::NoSuchEntity(NoSuchEntity::new(entity))
        }
    }
}
