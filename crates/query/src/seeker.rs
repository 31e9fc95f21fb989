//! Random access that remembers the columns of each chunk that it has met.

use alloc::vec::Vec;
use core::fmt;

use shoal_ids::{ChunkId, Entity};

use crate::data::QueryData;
use crate::error::QueryError;
use crate::filter::QueryFilter;
use crate::query::{Columns, Query, Terms};
use crate::term::Term;

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// The fastest way to seek many entities. It allocates a few bytes for each of the world's chunks.
    #[inline]
    pub fn into_seeker(self) -> Seeker<'w, 's, D, F> {
        Seeker { by_chunk: alloc::vec![None; self.view.chunks.len()], query: self }
    }

    /// [`into_seeker`](Self::into_seeker), for as long as the query is borrowed.
    #[inline]
    pub fn seeker(&mut self) -> Seeker<'_, 's, D, F> {
        self.reborrow().into_seeker()
    }
}

/// Seeks entities through a query, remembering where the columns of each chunk are.
///
/// Making one allocates an entry for each chunk of the world, so it pays only over many lookups.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// # #[derive(Component, Debug, PartialEq)]
/// # struct Hp(u32);
/// # let mut world = World::new();
/// let [a, _, c] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
/// let mut state = QueryState::<&mut Hp>::new(&mut world);
/// let mut query = state.query_mut(&mut world);
///
/// let mut seeker = query.seeker();
/// for target in [c, a, c] {
///     seeker.get(target).unwrap().0 -= 1;
/// }
/// assert!(query.iter().eq(&[Hp(0), Hp(2), Hp(1)]));
/// ```
pub struct Seeker<'w, 's, D: QueryData, F: QueryFilter = ()> {
    query: Query<'w, 's, D, F>,
    /// By chunk id, for the matching chunks that were entered.
    by_chunk: Vec<Option<Columns<'w, D, F>>>,
}

impl<'w, D: QueryData, F: QueryFilter> Seeker<'w, '_, D, F> {
    /// The item of `entity`, until the next call.
    #[inline(always)]
    pub fn get<'q>(&'q mut self, entity: Entity) -> Result<D::Item<'q>, QueryError> {
        let view = self.query.view;
        let Some(at) = view.addresses.get(entity) else { return Err(self.query.not_found(entity)) };
        // SAFETY: there is an entry for each chunk of the arena, which addresses name.
        let columns = match *unsafe { self.by_chunk.get_unchecked(at.chunk().index()) } {
            Some(columns) => columns,
            None => self.enter(at.chunk()).ok_or_else(|| self.query.not_found(entity))?,
        };
        if <Terms<D, F>>::BY_ROW {
            if !<Terms<D, F>>::accepts(columns, view, entity, at.row()) {
                return Err(self.query.not_found(entity));
            }
            <Terms<D, F>>::touch(columns, view);
        }
        // SAFETY: columns are made of pointers and shared borrows, so their lifetime can be
        // shortened. They are those of the entity's chunk, the row is accepted, and the item keeps the
        // seeker borrowed.
        Ok(D::item(unsafe {
            let columns = *(&raw const columns).cast::<Columns<'q, D, F>>();
            D::Term::fetch(columns.0, view, entity, at.row())
        }))
    }

    #[inline(always)]
    fn enter(&mut self, id: ChunkId) -> Option<Columns<'w, D, F>> {
        core::hint::cold_path();
        let (view, chunks) = (self.query.view, self.query.view.store.rows().arena().chunks());
        let columns = <Terms<D, F>>::enter(self.query.ids, view, &chunks[id.index()])?;
        if !<Terms<D, F>>::BY_ROW {
            <Terms<D, F>>::touch(columns, view);
        }
        self.by_chunk[id.index()] = Some(columns);
        Some(columns)
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Seeker<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Seeker").field(&self.query).finish()
    }
}
