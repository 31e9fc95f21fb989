//! The terms that name one component.

use core::any::{TypeId, type_name};
use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;
use core::slice;

use shoal_chunk::{Chunk, Page, prefetch, prefetch_values};
use shoal_colstore::{Mut, SparseSet};
use shoal_comp::storage::{Storage, Table};
use shoal_comp::tracking::Tracking;
use shoal_comp::{Component, ComponentKey};
use shoal_ent::WriteAccess;
use shoal_ids::{ComponentId, Entity};

use super::sealed::Sealed;
use super::{Borrow, ChunkTerm, FilterTerm, Lends, ReadOnlyTerm, Structural, Term, View};
use crate::driver::Driver;
use crate::signature::{Requirement, Signature};

/// Where the `T`s of one chunk's entities are: in its page, or in the sparse set.
///
/// Which of the two is known at compile time, so it is not stored.
pub struct Values<'w, T> {
    /// The niche of an `Option` is here, so that testing one loads nothing extra.
    first: NonNull<T>,
    /// The `Page` or the `SparseSet`.
    owner: *const (),
    borrow: PhantomData<&'w ()>,
}

impl<T> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Values<'_, T> {}

impl<'w, T: Component> Values<'w, T> {
    pub(super) const SPARSE: bool = !T::Storage::KIND.is_table();

    #[inline(always)]
    pub(super) fn new(id: ComponentId, view: View<'w>, chunk: &'w Chunk) -> Option<Self> {
        let (first, owner) = if Self::SPARSE {
            (NonNull::dangling(), core::ptr::from_ref(view.store.sparse_sets().get(id)?).cast())
        } else {
            let page = chunk.page(id)?;
            debug_assert!(page.kind().size() == size_of::<T>() && chunk.len() <= page.capacity());
            (NonNull::new(page.data())?.cast(), core::ptr::from_ref(page).cast())
        };
        Some(Self { first, owner, borrow: PhantomData })
    }

    /// The chunk's page, unless `T` is sparse.
    #[inline(always)]
    pub(super) fn page(self) -> Option<&'w Page> {
        // SAFETY: for a table component, `new` stored a `&'w Page`.
        (!Self::SPARSE).then(|| unsafe { &*self.owner.cast() })
    }

    /// The set, if `T` is sparse.
    #[inline(always)]
    pub(super) fn set(self) -> Option<&'w SparseSet> {
        // SAFETY: for a sparse component, `new` stored a `&'w SparseSet`.
        Self::SPARSE.then(|| unsafe { &*self.owner.cast() })
    }

    #[inline(always)]
    pub(super) fn has(self, entity: Entity) -> bool {
        !Self::SPARSE || self.set().is_some_and(|set| set.locate(entity).is_some())
    }

    /// The page, and the row within it, of the `T` of the entity at the chunk's `row`.
    #[inline(always)]
    pub(super) fn find(
        self,
        view: View<'w>,
        entity: Entity,
        row: usize,
    ) -> Option<(&'w Page, usize)> {
        match self.set() {
            Some(set) => set.find(view.store.rows().arena(), entity),
            None => Some((self.page()?, row)),
        }
    }

    /// # Safety
    /// The entity at the chunk's `row` is `entity`, and has a `T`.
    #[inline(always)]
    unsafe fn value(self, view: View<'w>, entity: Entity, row: usize) -> (*mut T, &'w Page, usize) {
        // SAFETY: the entity has a `T`, so it is found, in a row in use of a page of `T`s. For a
        // table component, `new` stored that page.
        unsafe {
            // Spelled with few calls, since an unoptimised build makes each one for every row.
            if !Self::SPARSE {
                return (self.first.as_ptr().add(row), &*(self.owner as *const Page), row);
            }
            let (page, row) = self.find(view, entity, row).unwrap_unchecked();
            debug_assert!(row < page.capacity() && page.kind().size() == size_of::<T>());
            (page.data().cast::<T>().add(row), page, row)
        }
    }
}

/// The items of [`Term`] that all terms which require a `T` have in common.
macro_rules! requires_component {
    ($($access:ident)? $(, by_row: $by_row:literal)?) => {
        type Ids = ComponentId;
        type Columns<'w> = Values<'w, T>;

        const BY_ROW: bool = $($by_row ||)? Values::<T>::SPARSE;
        const HAS_DRIVER: bool = Values::<T>::SPARSE;
        const NAMES_DISABLED: bool = T::DISABLES;

        #[inline(always)]
        fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> ComponentId {
            id_of(ComponentKey::of::<T>())
        }

        fn describe(id: ComponentId, signature: &mut Signature) {
            signature.required.push(Requirement { component: id, sparse: Values::<T>::SPARSE });
            $(signature.$access.push(id);)?
        }

        #[inline]
        fn find_driver(id: ComponentId, driver: &mut Driver<'_>) {
            driver.require(id, T::Storage::KIND);
        }
    };
}
pub(super) use requires_component;

/// The items of [`Term`] that the terms which ask nothing more of a `T` have in common.
macro_rules! accepts_any_value {
    () => {
        const ROW_TESTS: usize = Values::<T>::SPARSE as usize;

        #[inline(always)]
        fn enter<'w>(id: ComponentId, view: View<'w>, chunk: &'w Chunk) -> Option<Values<'w, T>> {
            Values::new(id, view, chunk)
        }

        #[inline(always)]
        fn accepts(values: Values<'_, T>, _: View<'_>, entity: Entity, _: usize) -> bool {
            values.has(entity)
        }
    };
}

/// The items of [`Term`] that the terms which yield a reference to a `T` have in common.
macro_rules! yields_value {
    ($access:ident, writes: $writes:literal) => {
        const WRITES: bool = $writes;
        const NARROW: bool = size_of::<T>() <= 4;
        requires_component!($access);
        accepts_any_value!();

        fn borrows(report: &mut dyn FnMut(Borrow)) {
            report((TypeId::of::<T>(), type_name::<T>(), $writes));
        }

        #[inline(always)]
        fn prefetch(values: Values<'_, T>, rows: Range<usize>) {
            if !Values::<T>::SPARSE {
                prefetch_values(values.first.as_ptr().wrapping_add(rows.start), rows.len());
            }
        }

        #[inline(always)]
        fn prefetch_index(id: ComponentId, view: View<'_>, entity: Entity) {
            if Values::<T>::SPARSE
                && let Some(set) = view.store.sparse_sets().get(id)
            {
                prefetch(set.entry(entity));
            }
        }
    };
}

macro_rules! declare {
    ($($(#[$doc:meta])* $name:ident where [$($lends:tt)*];)*) => {$(
        $(#[$doc])*
        pub struct $name<T>(PhantomData<T>);
        impl<T> Sealed for $name<T> {}
        impl<T: Component> Structural for $name<T> {}
        impl<'q, 'a, T> Lends<'q, 'a> for $name<T> where $($lends)* {}
    )*};
}

declare! {
    /// `&T`.
    Read where [];
    /// `&mut T`.
    Write where ['q: 'a];
    /// `Mut<T>`.
    Guard where ['q: 'a];
    /// `With<T>`.
    HasComponent where [];
    /// `Without<T>`.
    LacksComponent where [];
}

impl<T: Component> ReadOnlyTerm for Read<T> {}
impl<T: Component> ReadOnlyTerm for HasComponent<T> {}
impl<T: Component> ReadOnlyTerm for LacksComponent<T> {}
impl<T: Component> FilterTerm for HasComponent<T> {}
impl<T: Component> FilterTerm for LacksComponent<T> {}

impl<T: Component> Term for Read<T> {
    type Item<'a> = &'a T;
    type ReadOnly = Self;
    yields_value!(reads, writes: false);

    #[inline(always)]
    unsafe fn fetch<'a>(
        values: Values<'a, T>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> &'a T {
        // SAFETY: the row is accepted, so it has a `T`, and the caller rules out writers.
        unsafe { &*values.value(view, entity, row).0 }
    }
}

impl<T: Component> Term for Write<T> {
    type Item<'a> = WriteAccess<'a, T>;
    type ReadOnly = Read<T>;
    yields_value!(writes, writes: true);

    #[inline(always)]
    fn touch(values: Values<'_, T>, view: View<'_>) {
        if let Some(page) = values.page().filter(|_| !T::Tracking::TRACKED) {
            page.touch(view.now);
        }
    }

    #[inline(always)]
    unsafe fn fetch<'a>(
        values: Values<'a, T>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> WriteAccess<'a, T> {
        // SAFETY: the row is accepted, so it has a `T`.
        let (value, page, row) = unsafe { values.value(view, entity, row) };
        if Values::<T>::SPARSE && !T::Tracking::TRACKED {
            page.touch(view.now);
        }
        // SAFETY: the caller guarantees sole access.
        T::Tracking::access(unsafe { &mut *value }, |value| Mut::new(value, page, row, view.now))
    }
}

impl<T: Component> Term for Guard<T> {
    type Item<'a> = Mut<'a, T>;
    type ReadOnly = Read<T>;
    yields_value!(writes, writes: true);

    #[inline(always)]
    unsafe fn fetch<'a>(
        values: Values<'a, T>,
        view: View<'a>,
        entity: Entity,
        row: usize,
    ) -> Mut<'a, T> {
        // SAFETY: the row is accepted, so it has a `T`, and the caller guarantees sole access.
        unsafe {
            let (value, page, row) = values.value(view, entity, row);
            Mut::new(&mut *value, page, row, view.now)
        }
    }
}

impl<T: Component> Term for HasComponent<T> {
    type Item<'a> = ();
    type ReadOnly = Self;
    requires_component!();
    accepts_any_value!();

    #[inline(always)]
    unsafe fn fetch<'a>(_: Values<'a, T>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {}
}

impl<T: Component> Term for LacksComponent<T> {
    type Ids = ComponentId;
    type Columns<'w> = Option<Values<'w, T>>;
    type Item<'a> = ();
    type ReadOnly = Self;

    const BY_ROW: bool = Values::<T>::SPARSE;
    const NAMES_DISABLED: bool = T::DISABLES;

    #[inline(always)]
    fn resolve(id_of: &mut impl FnMut(ComponentKey) -> ComponentId) -> ComponentId {
        id_of(ComponentKey::of::<T>())
    }

    fn describe(id: ComponentId, signature: &mut Signature) {
        signature.excluded.push(Requirement { component: id, sparse: Values::<T>::SPARSE });
    }

    #[inline(always)]
    fn enter<'w>(id: ComponentId, view: View<'w>, chunk: &'w Chunk) -> Option<Self::Columns<'w>> {
        let values = Values::new(id, view, chunk);
        (Values::<T>::SPARSE || values.is_none()).then_some(values)
    }

    #[inline(always)]
    fn accepts(values: Self::Columns<'_>, _: View<'_>, entity: Entity, _: usize) -> bool {
        !Values::<T>::SPARSE || values.is_none_or(|values| !values.has(entity))
    }

    #[inline(always)]
    unsafe fn fetch<'a>(_: Self::Columns<'a>, _: View<'a>, _: Entity, _: usize) -> Self::Item<'a> {}
}

/// Holds for table storage alone, and says what to do where it does not.
#[diagnostic::on_unimplemented(
    message = "a chunk loop cannot take sparse components",
    note = "loop per entity with `for_each`, or store the component in tables"
)]
pub trait InTable {}

impl InTable for Table {}

impl<T: Component<Storage: InTable>> ChunkTerm for Read<T> {
    type Slices<'a> = &'a [T];

    #[inline(always)]
    unsafe fn slices<'a>(values: Values<'a, T>, _: View<'a>, chunk: &'a Chunk) -> &'a [T] {
        // SAFETY: the page holds a `T` for each of the chunk's rows, and has no writers.
        unsafe { slice::from_raw_parts(values.first.as_ptr(), chunk.len()) }
    }
}

macro_rules! written_slices {
    ($($name:ident)*) => {$(
        impl<T: Component<Storage: InTable>> ChunkTerm for $name<T> {
            type Slices<'a> = &'a mut [T];

            #[inline(always)]
            unsafe fn slices<'a>(values: Values<'a, T>, view: View<'a>, chunk: &'a Chunk) -> &'a mut [T] {
                // A slice cannot tell which rows are written, so all count as changed.
                match values.page() {
                    Some(page) if T::Tracking::TRACKED => page.mark_all_changed(0..chunk.len(), view.now),
                    Some(page) => page.touch(view.now),
                    None => {}
                }
                // SAFETY: the page holds a `T` for each of the chunk's rows, and is the caller's alone.
                unsafe { slice::from_raw_parts_mut(values.first.as_ptr(), chunk.len()) }
            }
        }
    )*};
}
written_slices!(Write Guard);

macro_rules! no_slices {
    ($($name:ident)*) => {$(
        impl<T: Component<Storage: super::component::InTable>> ChunkTerm for $name<T> {
            type Slices<'a> = ();

            #[inline(always)]
            unsafe fn slices<'a>(_: Self::Columns<'a>, _: View<'a>, _: &'a Chunk) -> Self::Slices<'a> {}
        }
    )*};
}
pub(super) use no_slices;
no_slices!(HasComponent LacksComponent);
