//! Reading a list of entities through a query.

use core::borrow::Borrow;
use core::mem::MaybeUninit;

use shoal_ids::Entity;

use crate::data::QueryData;
use crate::filter::QueryFilter;
use crate::query::{Query, Terms};
use crate::seek::seek;
use crate::term::{Lends, Term};

/// A fold keeps the columns of each chunk on the stack, if the world has no more than this.
const MAX_CHUNKS: usize = 512;

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// Reads the listed entities in turn, skipping those that are dead or do not match.
    ///
    /// On a long list, `for_each`, `fold` and `sum` are quicker than a `for` loop: they find each
    /// chunk's pages once.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// let [a, _, c] = [1, 2, 3].map(|n| world.spawn(Hp(n)));
    /// let mut state = QueryState::<&Hp>::new(&mut world);
    /// let query = state.query(&world);
    ///
    /// assert!(query.iter_many([c, Entity::PLACEHOLDER, a]).eq(&[Hp(3), Hp(1)]));
    /// ```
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
        IterMany { query: self.as_readonly(), entities: entities.into_iter() }
    }
}

/// What [`Query::iter_many`] gives. `D` writes nothing, so an entity may come up any number of times.
struct IterMany<'w, 's, D: QueryData, F: QueryFilter, I> {
    query: Query<'w, 's, D, F>,
    entities: I,
}

impl<'w, D, F, I> Iterator for IterMany<'w, '_, D, F, I>
where
    D: QueryData,
    F: QueryFilter,
    I: Iterator<Item: Borrow<Entity>>,
{
    type Item = D::Item<'w>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        const { assert!(!D::Term::WRITES) };
        let Query { ids, view, .. } = self.query;
        loop {
            let entity = *self.entities.next()?.borrow();
            // SAFETY: the query only reads.
            if let Some((item, _)) = unsafe { seek::<Terms<D, F>>(ids, view, entity) } {
                return Some(D::item(item));
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.entities.size_hint().1)
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut state: B, mut step: G) -> B {
        // Entering every chunk has to cost less than it saves, and the entries must be small.
        let max_chunks = (self.entities.size_hint().0 / 4).min(MAX_CHUNKS);
        if self.query.view.store.rows().arena().chunks().len() <= max_chunks
            && size_of::<<Terms<D, F> as Term>::Columns<'w>>() <= 64
        {
            return self.fold_with_cached_columns(state, step);
        }
        for item in self.by_ref() {
            state = step(state, item);
        }
        state
    }
}

impl<'w, D, F, I> IterMany<'w, '_, D, F, I>
where
    D: QueryData,
    F: QueryFilter,
    I: Iterator<Item: Borrow<Entity>>,
{
    #[inline]
    fn fold_with_cached_columns<B>(self, state: B, mut step: impl FnMut(B, D::Item<'w>) -> B) -> B {
        let Query { ids, view, .. } = self.query;
        let (book, chunks) = (view.addresses, view.chunks);
        assert!(chunks.len() <= MAX_CHUNKS);
        let mut by_chunk = [const { MaybeUninit::uninit() }; MAX_CHUNKS];
        for (columns, chunk) in by_chunk.iter_mut().zip(chunks) {
            columns.write(<Terms<D, F>>::enter(ids, view, chunk));
        }
        self.entities.fold(state, |state, entity| {
            let entity = *entity.borrow();
            let Some(at) = book.get(entity) else { return state };
            // SAFETY: addresses name chunks of the arena, and each has an entry.
            match unsafe { by_chunk.get_unchecked(at.chunk().index()).assume_init() } {
                Some(columns) if <Terms<D, F>>::accepts(columns, view, entity, at.row()) => {
                    // SAFETY: the row is the entity's and is accepted, and the query only reads.
                    step(
                        state,
                        D::item(unsafe { D::Term::fetch(columns.0, view, entity, at.row()) }),
                    )
                }
                _ => state,
            }
        })
    }
}
