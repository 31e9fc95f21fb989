//! The terms that name no component of their own: the entity, options, tuples and alternatives.

use core::marker::PhantomData;
use core::ops::Range;

use shoal_chunk::Chunk;
use shoal_comp::{ComponentKey, for_each_tuple};
use shoal_ids::{ComponentId, Entity};

use super::sealed::Sealed;
use super::{Borrow, ChunkTerm, Condition, Lends, ReadOnlyTerm, Structural, Term, View};
use crate::shape::Shape;
use crate::walk::Lead;

/// `Entity`.
pub struct Id;

impl Sealed for Id {}
impl Lends<'_, '_> for Id {}
impl ReadOnlyTerm for Id {}

impl Term for Id {
    type Ids = ();
    type Cursor<'w> = ();
    type Item<'a> = Entity;
    type ReadOnly = Self;

    const BY_ROW: bool = false;

    #[inline(always)]
    fn resolve(_: &mut impl FnMut(ComponentKey) -> ComponentId) {}

    fn describe((): (), _: &mut Shape) {}

    #[inline(always)]
    fn enter<'w>((): (), _: View<'w>, _: &'w Chunk) -> Option<Self::Cursor<'w>> {
        Some(())
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        (): Self::Cursor<'a>,
        _: View<'a>,
        entity: Entity,
        _: usize,
    ) -> Self::Item<'a> {
        entity
    }
}

impl ChunkTerm for Id {
    type Slices<'a> = &'a [Entity];

    #[inline(always)]
    unsafe fn slices<'a>((): Self::Cursor<'a>, _: View<'a>, chunk: &'a Chunk) -> &'a [Entity] {
        chunk.entities()
    }
}

/// `Option<T>`.
pub struct Maybe<T>(PhantomData<T>);

impl<T> Sealed for Maybe<T> {}
impl<'q, 'a, T: Lends<'q, 'a>> Lends<'q, 'a> for Maybe<T> {}
impl<T: ReadOnlyTerm> ReadOnlyTerm for Maybe<T> {}

impl<T: Term> Term for Maybe<T> {
    type Ids = T::Ids;
    type Cursor<'w> = Option<T::Cursor<'w>>;
    type Item<'a> = Option<T::Item<'a>>;
    type ReadOnly = Maybe<T::ReadOnly>;

    const BY_ROW: bool = false;
    const READS_CHANGES: bool = T::READS_CHANGES;
    const WRITES: bool = T::WRITES;
    const NARROW: bool = T::NARROW;

    #[inline(always)]
    fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> T::Ids {
        T::resolve(id_of)
    }

    fn describe(ids: T::Ids, shape: &mut Shape) {
        shape.branch(&|branch| T::describe(ids, branch));
    }

    fn borrows(report: &mut dyn FnMut(Borrow)) {
        T::borrows(report);
    }

    #[inline(always)]
    fn enter<'w>(ids: T::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Cursor<'w>> {
        Some(T::enter(ids, view, chunk))
    }

    #[inline(always)]
    fn touch(cursor: Self::Cursor<'_>, view: View<'_>) {
        if let Some(cursor) = cursor {
            T::touch(cursor, view);
        }
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        cursor: Self::Cursor<'a>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> Self::Item<'a> {
        let cursor = cursor.filter(|&cursor| T::accepts(cursor, view, entity, row))?;
        // SAFETY: the inner term accepts the row, and the caller vouches for the rest.
        Some(unsafe { T::fetch(cursor, view, entity, row) })
    }
}

impl<T: ChunkTerm> ChunkTerm for Maybe<T> {
    type Slices<'a> = Option<T::Slices<'a>>;

    #[inline(always)]
    unsafe fn slices<'a>(
        cursor: Self::Cursor<'a>,
        view: View<'a>,
        chunk: &'a Chunk,
    ) -> Self::Slices<'a> {
        // SAFETY: the caller makes the same promise.
        Some(unsafe { T::slices(cursor?, view, chunk) })
    }
}

/// `Or<T>`, for a tuple `T`.
pub struct AnyOf<T>(PhantomData<T>);

impl<T> Sealed for AnyOf<T> {}
impl<T> Lends<'_, '_> for AnyOf<T> {}

macro_rules! tuple_terms {
    ($($name:ident $index:tt)*) => {
        impl<$($name),*> Sealed for ($($name,)*) {}
        impl<'q, 'a, $($name: Lends<'q, 'a>),*> Lends<'q, 'a> for ($($name,)*) {}
        impl<$($name: ReadOnlyTerm),*> ReadOnlyTerm for ($($name,)*) {}
        impl<$($name: Condition),*> Condition for ($($name,)*) {}
        impl<$($name: Structural),*> Structural for ($($name,)*) {}

        #[allow(clippy::unused_unit, unused_variables, unused_unsafe)]
        impl<$($name: Term),*> Term for ($($name,)*) {
            type Ids = ($($name::Ids,)*);
            type Cursor<'w> = ($($name::Cursor<'w>,)*);
            type Item<'a> = ($($name::Item<'a>,)*);
            type ReadOnly = ($($name::ReadOnly,)*);

            const BY_ROW: bool = false $(|| $name::BY_ROW)*;
            const LEADS: bool = false $(|| $name::LEADS)*;
            const READS_CHANGES: bool = false $(|| $name::READS_CHANGES)*;
            const WRITES: bool = false $(|| $name::WRITES)*;
            const NARROW: bool = true $(&& $name::NARROW)*;

            #[inline(always)]
            fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids {
                ($($name::resolve(id_of),)*)
            }

            fn describe(ids: Self::Ids, shape: &mut Shape) {
                $($name::describe(ids.$index, shape);)*
            }

            fn borrows(report: &mut dyn FnMut(Borrow)) {
                $($name::borrows(report);)*
            }

            #[inline]
            fn lead(ids: Self::Ids, lead: &mut Lead<'_>) {
                $($name::lead(ids.$index, lead);)*
            }

            #[inline(always)]
            fn enter<'w>(ids: Self::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Cursor<'w>> {
                Some(($($name::enter(ids.$index, view, chunk)?,)*))
            }

            #[inline(always)]
            fn touch(cursor: Self::Cursor<'_>, view: View<'_>) {
                $($name::touch(cursor.$index, view);)*
            }

            #[inline(always)]
            fn prefetch(cursor: Self::Cursor<'_>, rows: Range<usize>) {
                $($name::prefetch(cursor.$index, rows.clone());)*
            }

            #[inline(always)]
            fn prefetch_index(ids: Self::Ids, view: View<'_>, entity: Entity) {
                $($name::prefetch_index(ids.$index, view, entity);)*
            }

            #[inline(always)]
            fn groups(cursor: Self::Cursor<'_>, view: View<'_>) -> u64 {
                u64::MAX $(& $name::groups(cursor.$index, view))*
            }

            #[inline(always)]
            fn candidates(cursor: Self::Cursor<'_>, view: View<'_>, group: usize) -> u64 {
                u64::MAX $(& $name::candidates(cursor.$index, view, group))*
            }

            #[inline(always)]
            fn accepts(cursor: Self::Cursor<'_>, view: View<'_>, entity: Entity, row: usize) -> bool {
                true $(&& $name::accepts(cursor.$index, view, entity, row))*
            }

            #[inline(always)]
            unsafe fn fetch<'a>(cursor: Self::Cursor<'a>, view: View<'a>, entity: Entity, row: usize) -> Self::Item<'a> {
                // SAFETY: the tuple accepts a row only if each part does; the caller vouches for the rest.
                unsafe { ($($name::fetch(cursor.$index, view, entity, row),)*) }
            }
        }

        #[allow(clippy::unused_unit, unused_variables, unused_unsafe)]
        impl<$($name: ChunkTerm),*> ChunkTerm for ($($name,)*) {
            type Slices<'a> = ($($name::Slices<'a>,)*);

            #[inline(always)]
            unsafe fn slices<'a>(cursor: Self::Cursor<'a>, view: View<'a>, chunk: &'a Chunk) -> Self::Slices<'a> {
                // SAFETY: the caller's promise covers every part.
                unsafe { ($($name::slices(cursor.$index, view, chunk),)*) }
            }
        }

        impl<$($name: Term),*> ReadOnlyTerm for AnyOf<($($name,)*)> {}
        impl<$($name: Condition),*> Condition for AnyOf<($($name,)*)> {}
        impl<$($name: Structural),*> Structural for AnyOf<($($name,)*)> {}

        #[allow(clippy::unused_unit, unused_variables)]
        impl<$($name: Term),*> Term for AnyOf<($($name,)*)> {
            type Ids = ($($name::Ids,)*);
            type Cursor<'w> = ($(Option<$name::Cursor<'w>>,)*);
            type Item<'a> = ();
            type ReadOnly = Self;

            const BY_ROW: bool = false $(|| $name::BY_ROW)*;
            const READS_CHANGES: bool = false $(|| $name::READS_CHANGES)*;

            #[inline(always)]
            fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids {
                ($($name::resolve(id_of),)*)
            }

            fn describe(ids: Self::Ids, shape: &mut Shape) {
                let branches = alloc::vec![$(shape.branch(&|branch| $name::describe(ids.$index, branch))),*];
                shape.alternatives.push(branches);
            }

            fn lead(_: Self::Ids, lead: &mut Lead<'_>) {
                lead.require_other();
            }

            #[inline(always)]
            fn enter<'w>(ids: Self::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Cursor<'w>> {
                let cursor = ($($name::enter(ids.$index, view, chunk),)*);
                (false $(|| cursor.$index.is_some())*).then_some(cursor)
            }

            #[inline(always)]
            fn groups(cursor: Self::Cursor<'_>, view: View<'_>) -> u64 {
                0 $(| cursor.$index.map_or(0, |cursor| $name::groups(cursor, view)))*
            }

            #[inline(always)]
            fn candidates(cursor: Self::Cursor<'_>, view: View<'_>, group: usize) -> u64 {
                0 $(| cursor.$index.map_or(0, |cursor| $name::candidates(cursor, view, group)))*
            }

            #[inline(always)]
            fn accepts(cursor: Self::Cursor<'_>, view: View<'_>, entity: Entity, row: usize) -> bool {
                false $(|| cursor.$index.is_some_and(|cursor| $name::accepts(cursor, view, entity, row)))*
            }

            #[inline(always)]
            unsafe fn fetch<'a>(_: Self::Cursor<'a>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {}
        }

        impl<$($name: ChunkTerm),*> ChunkTerm for AnyOf<($($name,)*)> {
            type Slices<'a> = ();

            #[inline(always)]
            unsafe fn slices<'a>(_: Self::Cursor<'a>, _: View<'a>, _: &'a Chunk) -> Self::Slices<'a> {}
        }
    };
}
for_each_tuple!(tuple_terms);
