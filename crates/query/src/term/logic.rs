//! The terms that name no component of their own: the entity, options, tuples and alternatives.

use core::marker::PhantomData;
use core::ops::Range;

use shoal_chunk::Chunk;
use shoal_comp::{ComponentKey, for_each_tuple};
use shoal_ids::{ComponentId, Entity};

use super::sealed::Sealed;
use super::{Borrow, ChunkTerm, FilterTerm, Lends, ReadOnlyTerm, Structural, Term, View};
use crate::driver::Driver;
use crate::signature::Signature;

/// `Entity`.
pub struct EntityTerm;

impl Sealed for EntityTerm {}
impl Lends<'_, '_> for EntityTerm {}
impl ReadOnlyTerm for EntityTerm {}

impl Term for EntityTerm {
    type Ids = ();
    type Columns<'w> = ();
    type Item<'a> = Entity;
    type ReadOnly = Self;

    const BY_ROW: bool = false;

    #[inline(always)]
    fn resolve(_: &mut impl FnMut(ComponentKey) -> ComponentId) {}

    fn describe((): (), _: &mut Signature) {}

    #[inline(always)]
    fn enter<'w>((): (), _: View<'w>, _: &'w Chunk) -> Option<Self::Columns<'w>> {
        Some(())
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        (): Self::Columns<'a>,
        _: View<'a>,
        entity: Entity,
        _: usize,
    ) -> Self::Item<'a> {
        entity
    }
}

impl ChunkTerm for EntityTerm {
    type Slices<'a> = &'a [Entity];

    #[inline(always)]
    unsafe fn slices<'a>((): Self::Columns<'a>, _: View<'a>, chunk: &'a Chunk) -> &'a [Entity] {
        chunk.entities()
    }
}

/// `Option<T>`.
pub struct Optional<T>(PhantomData<T>);

impl<T> Sealed for Optional<T> {}
impl<'q, 'a, T: Lends<'q, 'a>> Lends<'q, 'a> for Optional<T> {}
impl<T: ReadOnlyTerm> ReadOnlyTerm for Optional<T> {}

impl<T: Term> Term for Optional<T> {
    type Ids = T::Ids;
    type Columns<'w> = Option<T::Columns<'w>>;
    type Item<'a> = Option<T::Item<'a>>;
    type ReadOnly = Optional<T::ReadOnly>;

    const BY_ROW: bool = false;
    const READS_CHANGES: bool = T::READS_CHANGES;
    const WRITES: bool = T::WRITES;
    const NARROW: bool = T::NARROW;
    const NAMES_DISABLED: bool = T::NAMES_DISABLED;

    #[inline(always)]
    fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> T::Ids {
        T::resolve(id_of)
    }

    fn describe(ids: T::Ids, signature: &mut Signature) {
        signature.branch(&|branch| T::describe(ids, branch));
    }

    fn borrows(report: &mut dyn FnMut(Borrow)) {
        T::borrows(report);
    }

    #[inline(always)]
    fn enter<'w>(ids: T::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Columns<'w>> {
        Some(T::enter(ids, view, chunk))
    }

    #[inline(always)]
    fn touch(columns: Self::Columns<'_>, view: View<'_>) {
        if let Some(columns) = columns {
            T::touch(columns, view);
        }
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        columns: Self::Columns<'a>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> Self::Item<'a> {
        let columns = columns.filter(|&columns| T::accepts(columns, view, entity, row))?;
        // SAFETY: the inner term accepts the row, and the caller guarantees the access.
        Some(unsafe { T::fetch(columns, view, entity, row) })
    }
}

impl<T: ChunkTerm> ChunkTerm for Optional<T> {
    type Slices<'a> = Option<T::Slices<'a>>;

    #[inline(always)]
    unsafe fn slices<'a>(
        columns: Self::Columns<'a>,
        view: View<'a>,
        chunk: &'a Chunk,
    ) -> Self::Slices<'a> {
        // SAFETY: the caller makes the same promise.
        Some(unsafe { T::slices(columns?, view, chunk) })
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
        impl<$($name: FilterTerm),*> FilterTerm for ($($name,)*) {}
        impl<$($name: Structural),*> Structural for ($($name,)*) {}

        #[allow(clippy::unused_unit, unused_variables, unused_unsafe)]
        impl<$($name: Term),*> Term for ($($name,)*) {
            type Ids = ($($name::Ids,)*);
            type Columns<'w> = ($($name::Columns<'w>,)*);
            type Item<'a> = ($($name::Item<'a>,)*);
            type ReadOnly = ($($name::ReadOnly,)*);

            const BY_ROW: bool = false $(|| $name::BY_ROW)*;
            const ROW_TESTS: usize = 0 $(+ $name::ROW_TESTS)*;
            const HAS_DRIVER: bool = false $(|| $name::HAS_DRIVER)*;
            const READS_CHANGES: bool = false $(|| $name::READS_CHANGES)*;
            const WRITES: bool = false $(|| $name::WRITES)*;
            const NARROW: bool = true $(&& $name::NARROW)*;
            const NAMES_DISABLED: bool = false $(|| $name::NAMES_DISABLED)*;
            const USE_AVX512: bool = false $(|| $name::USE_AVX512)*;

            #[inline(always)]
            fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids {
                ($($name::resolve(id_of),)*)
            }

            fn describe(ids: Self::Ids, signature: &mut Signature) {
                $($name::describe(ids.$index, signature);)*
            }

            fn borrows(report: &mut dyn FnMut(Borrow)) {
                $($name::borrows(report);)*
            }

            #[inline]
            fn find_driver(ids: Self::Ids, driver: &mut Driver<'_>) {
                $($name::find_driver(ids.$index, driver);)*
            }

            #[inline(always)]
            fn enter<'w>(ids: Self::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Columns<'w>> {
                Some(($($name::enter(ids.$index, view, chunk)?,)*))
            }

            #[inline(always)]
            fn touch(columns: Self::Columns<'_>, view: View<'_>) {
                $($name::touch(columns.$index, view);)*
            }

            #[inline(always)]
            fn prefetch(columns: Self::Columns<'_>, rows: Range<usize>) {
                $($name::prefetch(columns.$index, rows.clone());)*
            }

            #[inline(always)]
            fn prefetch_index(ids: Self::Ids, view: View<'_>, entity: Entity) {
                $($name::prefetch_index(ids.$index, view, entity);)*
            }

            #[inline(always)]
            fn groups(columns: Self::Columns<'_>, view: View<'_>) -> u64 {
                u64::MAX $(& $name::groups(columns.$index, view))*
            }

            #[inline(always)]
            fn candidates(columns: Self::Columns<'_>, view: View<'_>, group: usize) -> u64 {
                u64::MAX $(& $name::candidates(columns.$index, view, group))*
            }

            #[inline(always)]
            fn accepts(columns: Self::Columns<'_>, view: View<'_>, entity: Entity, row: usize) -> bool {
                true $(&& $name::accepts(columns.$index, view, entity, row))*
            }

            #[inline(always)]
            unsafe fn fetch<'a>(columns: Self::Columns<'a>, view: View<'a>, entity: Entity, row: usize) -> Self::Item<'a> {
                // SAFETY: the tuple accepts a row only if each part does; the caller guarantees the access.
                unsafe { ($($name::fetch(columns.$index, view, entity, row),)*) }
            }
        }

        #[allow(clippy::unused_unit, unused_variables, unused_unsafe)]
        impl<$($name: ChunkTerm),*> ChunkTerm for ($($name,)*) {
            type Slices<'a> = ($($name::Slices<'a>,)*);

            #[inline(always)]
            unsafe fn slices<'a>(columns: Self::Columns<'a>, view: View<'a>, chunk: &'a Chunk) -> Self::Slices<'a> {
                // SAFETY: the caller's promise covers every part.
                unsafe { ($($name::slices(columns.$index, view, chunk),)*) }
            }
        }

        impl<$($name: Term),*> ReadOnlyTerm for AnyOf<($($name,)*)> {}
        impl<$($name: FilterTerm),*> FilterTerm for AnyOf<($($name,)*)> {}
        impl<$($name: Structural),*> Structural for AnyOf<($($name,)*)> {}

        #[allow(clippy::unused_unit, unused_variables)]
        impl<$($name: Term),*> Term for AnyOf<($($name,)*)> {
            type Ids = ($($name::Ids,)*);
            type Columns<'w> = ($(Option<$name::Columns<'w>>,)*);
            type Item<'a> = ();
            type ReadOnly = Self;

            const BY_ROW: bool = false $(|| $name::BY_ROW)*;
            const READS_CHANGES: bool = false $(|| $name::READS_CHANGES)*;
            const NAMES_DISABLED: bool = false $(|| $name::NAMES_DISABLED)*;

            #[inline(always)]
            fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> Self::Ids {
                ($($name::resolve(id_of),)*)
            }

            fn describe(ids: Self::Ids, signature: &mut Signature) {
                let branches = alloc::vec![$(signature.branch(&|branch| $name::describe(ids.$index, branch))),*];
                signature.alternatives.push(branches);
            }

            fn find_driver(_: Self::Ids, driver: &mut Driver<'_>) {
                driver.require_other();
            }

            #[inline(always)]
            fn enter<'w>(ids: Self::Ids, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Columns<'w>> {
                let columns = ($($name::enter(ids.$index, view, chunk),)*);
                (false $(|| columns.$index.is_some())*).then_some(columns)
            }

            #[inline(always)]
            fn groups(columns: Self::Columns<'_>, view: View<'_>) -> u64 {
                0 $(| columns.$index.map_or(0, |columns| $name::groups(columns, view)))*
            }

            #[inline(always)]
            fn candidates(columns: Self::Columns<'_>, view: View<'_>, group: usize) -> u64 {
                0 $(| columns.$index.map_or(0, |columns| $name::candidates(columns, view, group)))*
            }

            #[inline(always)]
            fn accepts(columns: Self::Columns<'_>, view: View<'_>, entity: Entity, row: usize) -> bool {
                false $(|| columns.$index.is_some_and(|columns| $name::accepts(columns, view, entity, row)))*
            }

            #[inline(always)]
            unsafe fn fetch<'a>(_: Self::Columns<'a>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {}
        }

        impl<$($name: ChunkTerm),*> ChunkTerm for AnyOf<($($name,)*)> {
            type Slices<'a> = ();

            #[inline(always)]
            unsafe fn slices<'a>(_: Self::Columns<'a>, _: View<'a>, _: &'a Chunk) -> Self::Slices<'a> {}
        }
    };
}
for_each_tuple!(tuple_terms);
