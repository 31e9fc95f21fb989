//! Reading a list of entities through a query.

use core::borrow::Borrow;
use core::mem::MaybeUninit;

use shoal_ids::Entity;

use crate::query::Whole;
use crate::term::Term;
use crate::{Query, QueryData, QueryFilter};

/// A fold keeps a cursor for each chunk on the stack, if the world has no more than this.
const MAX_CHUNKS: usize = 512;

/// What [`Query::iter_many`] gives. `D` writes nothing, so an entity may come up any number of times.
pub(crate) struct Many<'w, 's, D: QueryData, F: QueryFilter, I> {
    pub(crate) query: Query<'w, 's, D, F>,
    pub(crate) entities: I,
}

impl<'w, D, F, I> Iterator for Many<'w, '_, D, F, I>
where
    D: QueryData,
    F: QueryFilter,
    I: Iterator<Item: Borrow<Entity>>,
{
    type Item = D::Item<'w>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        const { assert!(!D::Term::WRITES) };
        // SAFETY: the query only reads.
        self.entities.find_map(|entity| unsafe { self.query.get_unchecked(*entity.borrow()) }.ok())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.entities.size_hint().1)
    }

    #[inline]
    fn fold<B, G: FnMut(B, Self::Item) -> B>(mut self, mut state: B, mut step: G) -> B {
        // Entering every chunk has to cost less than it saves, and the cursors must be small.
        let worth_entering = (self.entities.size_hint().0 / 4).min(MAX_CHUNKS);
        if self.query.view.store.rows().arena().chunks().len() <= worth_entering
            && size_of::<<Whole<D, F> as Term>::Cursor<'w>>() <= 64
        {
            return self.fold_entered(state, step);
        }
        for item in self.by_ref() {
            state = step(state, item);
        }
        state
    }
}

impl<'w, D, F, I> Many<'w, '_, D, F, I>
where
    D: QueryData,
    F: QueryFilter,
    I: Iterator<Item: Borrow<Entity>>,
{
    #[inline]
    fn fold_entered<B>(self, state: B, mut step: impl FnMut(B, D::Item<'w>) -> B) -> B {
        let Query { ids, view, .. } = self.query;
        let (book, chunks) = (view.store.rows().book().view(), view.store.rows().arena().chunks());
        assert!(chunks.len() <= MAX_CHUNKS);
        let mut cursors = [const { MaybeUninit::uninit() }; MAX_CHUNKS];
        for (cursor, chunk) in cursors.iter_mut().zip(chunks) {
            cursor.write(<Whole<D, F>>::enter(ids, view, chunk));
        }
        self.entities.fold(state, |state, entity| {
            let entity = *entity.borrow();
            let Some(at) = book.get(entity) else { return state };
            // SAFETY: addresses name chunks of the arena, and each has an entry.
            match unsafe { cursors.get_unchecked(at.chunk().index()).assume_init() } {
                Some(cursor) if <Whole<D, F>>::accepts(cursor, view, entity, at.row()) => {
                    // SAFETY: the row is the entity's and is accepted, and the query only reads.
                    step(
                        state,
                        D::item(unsafe { D::Term::fetch(cursor.0, view, entity, at.row()) }),
                    )
                }
                _ => state,
            }
        })
    }
}
