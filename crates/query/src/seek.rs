//! Reaching single entities through a query.

use alloc::vec::Vec;
use core::borrow::Borrow;
use core::fmt;

use shoal_addr::Addresses;
use shoal_chunk::{Chunk, prefetch};
use shoal_ent::NoSuchEntity;
use shoal_ids::{ChunkId, Entity, Location};

use crate::many::Many;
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

/// Starts loading what finds the entity's rows. It is the first of a [`seek`]'s two cache misses.
#[inline(always)]
pub(crate) fn prefetch_address<T: Term>(ids: T::Ids, view: View<'_>, entity: Entity) {
    prefetch(view.store.rows().book().entry(entity));
    T::prefetch_index(ids, view, entity);
}

/// Starts loading the entity's values, which is the second.
#[inline(always)]
pub(crate) fn prefetch_item<T: Term>(ids: T::Ids, view: View<'_>, entity: Entity) {
    if let Some((at, chunk)) = locate(view, entity)
        && let Some(cursor) = T::enter(ids, view, chunk)
    {
        T::prefetch(cursor, at.row()..at.row() + 1);
    }
}

#[inline(always)]
fn locate<'w>(view: View<'w>, entity: Entity) -> Option<(Location, &'w Chunk)> {
    let rows = view.store.rows();
    let at = rows.book().get(entity)?;
    debug_assert!(at.row() < rows.arena()[at.chunk()].len());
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
        Many { query: self.as_readonly(), entities: entities.into_iter() }
    }

    /// Starts loading what [`get`](Self::get) will read first.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch_address(&self, entity: Entity) {
        prefetch_address::<Whole<D, F>>(self.ids, self.view, entity);
    }

    /// Starts loading what [`get`](Self::get) will give.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch_item(&self, entity: Entity) {
        prefetch_item::<Whole<D, F>>(self.ids, self.view, entity);
    }

    /// The fastest way to seek many entities. It allocates a few bytes for each of the world's chunks.
    #[inline]
    pub fn into_seeker(self) -> Seeker<'w, 's, D, F> {
        let rows = self.view.store.rows();
        let cursors = alloc::vec![None; rows.arena().chunks().len()];
        Seeker { book: rows.book().view(), query: self, cursors }
    }

    /// [`into_seeker`](Self::into_seeker), for as long as the query is borrowed.
    #[inline]
    pub fn seeker(&mut self) -> Seeker<'_, 's, D, F> {
        self.reborrow().into_seeker()
    }

    /// # Safety
    /// If `D` writes, the query yields `entity` nowhere else during `'w`.
    #[inline(always)]
    pub(crate) unsafe fn get_unchecked(&self, entity: Entity) -> Result<D::Item<'w>, QueryError> {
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

/// Seeks entities through a query, remembering where the columns of each chunk are.
pub struct Seeker<'w, 's, D: QueryData, F: QueryFilter = ()> {
    query: Query<'w, 's, D, F>,
    book: Addresses<'w>,
    /// By chunk id, for the matching chunks that were entered.
    cursors: Vec<Option<Cursor<'w, D, F>>>,
}

type Cursor<'w, D, F> = <Whole<D, F> as Term>::Cursor<'w>;

impl<'w, D: QueryData, F: QueryFilter> Seeker<'w, '_, D, F> {
    /// The item of `entity`, until the next call.
    #[inline(always)]
    pub fn get<'q>(&'q mut self, entity: Entity) -> Result<D::Item<'q>, QueryError> {
        let view = self.query.view;
        let Some(at) = self.book.get(entity) else { return Err(self.query.miss(entity)) };
        // SAFETY: there is an entry for each chunk of the arena, which addresses name.
        let cursor = match *unsafe { self.cursors.get_unchecked(at.chunk().index()) } {
            Some(cursor) => cursor,
            None => self.enter(at.chunk()).ok_or_else(|| self.query.miss(entity))?,
        };
        if <Whole<D, F>>::BY_ROW {
            if !<Whole<D, F>>::accepts(cursor, view, entity, at.row()) {
                return Err(self.query.miss(entity));
            }
            <Whole<D, F>>::touch(cursor, view);
        }
        // SAFETY: every cursor is made of pointers and shared borrows, so its lifetime can be
        // shortened. It is of the entity's chunk, the row is accepted, and the item keeps the
        // seeker borrowed.
        Ok(D::item(unsafe {
            let cursor = *(&raw const cursor).cast::<Cursor<'q, D, F>>();
            D::Term::fetch(cursor.0, view, entity, at.row())
        }))
    }

    #[inline(always)]
    fn enter(&mut self, id: ChunkId) -> Option<Cursor<'w, D, F>> {
        core::hint::cold_path();
        let (view, chunks) = (self.query.view, self.query.view.store.rows().arena().chunks());
        let cursor = <Whole<D, F>>::enter(self.query.ids, view, &chunks[id.index()])?;
        if !<Whole<D, F>>::BY_ROW {
            <Whole<D, F>>::touch(cursor, view);
        }
        self.cursors[id.index()] = Some(cursor);
        Some(cursor)
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Seeker<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Seeker").field(&self.query).finish()
    }
}
