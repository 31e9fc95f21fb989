//! Reaching single entities through a query.

use core::borrow::Borrow;

use shoal_chunk::Chunk;
use shoal_ent::NoSuchEntity;
use shoal_ids::{ChunkId, Entity, Location};

use crate::query::Whole;
use crate::term::{Lends, Term, View};
use crate::{Query, QueryData, QueryError, QueryFilter};

/// The item of `entity`, if it is alive and matches.
///
/// # Safety
/// As for [`Term::fetch`], but for the row, which is checked here.
#[inline(always)]
pub(crate) unsafe fn seek<'w, T: Term>(
    ids: T::Ids,
    view: View<'w>,
    entity: Entity,
) -> Option<T::Item<'w>> {
    let (at, chunk) = locate(view, entity)?;
    // SAFETY: the cursor is of the entity's chunk, and the caller vouches for the rest.
    unsafe { fetch_if_accepted::<T>(T::enter(ids, view, chunk)?, view, entity, at) }
}

#[inline(always)]
fn locate<'w>(view: View<'w>, entity: Entity) -> Option<(Location, &'w Chunk)> {
    let rows = view.store.rows();
    let at = rows.book().get(entity)?;
    debug_assert_eq!(rows.arena()[at.chunk()].entities()[at.row()], entity);
    // SAFETY: addresses name chunks of the arena.
    Some((at, unsafe { rows.arena().chunks().get_unchecked(at.chunk().index()) }))
}

/// # Safety
/// As for [`seek`]; and `at` is the entity's address, in the cursor's chunk.
#[inline(always)]
unsafe fn fetch_if_accepted<'w, T: Term>(
    cursor: T::Cursor<'w>,
    view: View<'w>,
    entity: Entity,
    at: Location,
) -> Option<T::Item<'w>> {
    if !T::accepts(cursor, view, entity, at.row()) {
        return None;
    }
    T::touch(cursor, view);
    // SAFETY: the row is the entity's and is accepted, and the caller vouches for the rest.
    Some(unsafe { T::fetch(cursor, view, entity, at.row()) })
}

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// Whether `entity` is alive and matches.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.get(entity).is_ok()
    }

    /// The item of `entity`, to read.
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
    #[inline(always)]
    pub fn get_mut(&mut self, entity: Entity) -> Result<D::Item<'_>, QueryError> {
        // SAFETY: the reborrow yields nothing else.
        unsafe { self.reborrow().get_unchecked(entity) }
    }

    /// The items of several distinct entities at once.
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

    /// Reads the listed entities in turn, skipping those that are dead or do not match.
    #[inline]
    pub fn iter_many<'q, 'a, I>(
        &'q self,
        entities: I,
    ) -> impl Iterator<Item = <D::ReadOnly as QueryData>::Item<'a>> + use<'w, 'q, 'a, 's, D, F, I>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
        I: IntoIterator<Item: Borrow<Entity>>,
    {
        let query = self.as_readonly();
        // SAFETY: the read-only query may yield an entity any number of times.
        entities
            .into_iter()
            .filter_map(move |entity| unsafe { query.get_unchecked(*entity.borrow()) }.ok())
    }

    /// A way to seek many entities that is faster where neighbours in the list share a chunk.
    #[inline]
    pub fn into_seeker(self) -> Seeker<'w, 's, D, F> {
        Seeker { query: self, chunk: ChunkId::new(u32::MAX), cursor: None }
    }

    /// [`into_seeker`](Self::into_seeker), for as long as the query is borrowed.
    #[inline]
    pub fn seeker(&mut self) -> Seeker<'_, 's, D, F> {
        self.reborrow().into_seeker()
    }

    /// # Safety
    /// If `D` writes, the query yields `entity` nowhere else during `'w`.
    #[inline(always)]
    unsafe fn get_unchecked(&self, entity: Entity) -> Result<D::Item<'w>, QueryError> {
        // SAFETY: the query has the access, and the caller rules out a second item.
        match unsafe { seek::<Whole<D, F>>(self.ids, self.view, entity) } {
            Some((item, _)) => Ok(D::item(item)),
            None => Err(self.miss(entity)),
        }
    }

    #[inline(always)]
    fn miss(&self, entity: Entity) -> QueryError {
        core::hint::cold_path();
        if self.view.store.contains(entity) {
            QueryError::Mismatch { entity, query: core::any::type_name::<(D, F)>() }
        } else {
            QueryError::NoSuchEntity(NoSuchEntity::new(entity))
        }
    }
}

/// Seeks entities through a query, remembering the last chunk.
pub struct Seeker<'w, 's, D: QueryData, F: QueryFilter = ()> {
    query: Query<'w, 's, D, F>,
    chunk: ChunkId,
    /// `None` if that chunk does not match.
    cursor: Option<<Whole<D, F> as Term>::Cursor<'w>>,
}

impl<'w, D: QueryData, F: QueryFilter> Seeker<'w, '_, D, F> {
    /// The item of `entity`, until the next call.
    #[inline]
    pub fn get<'q>(&'q mut self, entity: Entity) -> Result<D::Item<'q>, QueryError> {
        let view = self.query.view;
        let found = locate(view, entity).and_then(|(at, chunk)| {
            if self.chunk != at.chunk() {
                (self.chunk, self.cursor) =
                    (at.chunk(), <Whole<D, F>>::enter(self.query.ids, view, chunk));
            }
            let cursor = core::ptr::from_ref(self.cursor.as_ref()?);
            // SAFETY: every cursor is made of pointers and shared borrows, so its lifetime can be
            // shortened. It is of the entity's chunk, and the item keeps the seeker borrowed.
            unsafe {
                fetch_if_accepted::<Whole<D, F>>(
                    *cursor.cast::<<Whole<D, F> as Term>::Cursor<'q>>(),
                    view,
                    entity,
                    at,
                )
            }
        });
        found.map(|(item, _)| D::item(item)).ok_or_else(|| self.query.miss(entity))
    }
}
