//! What a query can ask for.

use core::marker::PhantomData;

use shoal_colstore::Mut;
use shoal_comp::tracking::IsTracked;
use shoal_comp::{Component, for_each_tuple};
use shoal_ent::WriteAccess;
use shoal_ids::Entity;

use crate::stored::Stored;
use crate::term::{
    ChunkTerm, EntityTerm, Guard, HasComponent, Optional, Read, ReadOnlyTerm, ReadStamped, Ref,
    Term, Write,
};

/// What a query fetches: `Entity`, `&T`, `&mut T`, [`Mut<T>`], [`Ref<T>`], `Option<_>`, [`Has<T>`], a tuple of
/// up to 16 of these, or a struct that derives `QueryData`.
///
/// Derive it: some items are hidden, so an impl by hand is outside the promise of compatibility.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be fetched by a query",
    note = "ask for a component as `&T` or `&mut T`; filters such as `With` go in the second parameter"
)]
pub trait QueryData {
    /// What it yields for each entity.
    type Item<'a>;

    /// The same data, with reads in place of writes.
    type ReadOnly: QueryData<Term = <Self::Term as Term>::ReadOnly>;

    #[doc(hidden)]
    type Term: Term;

    #[doc(hidden)]
    fn item<'a>(raw: <Self::Term as Term>::Item<'a>) -> Self::Item<'a>;
}

/// [`QueryData`] that writes nothing.
pub trait ReadOnlyQueryData: QueryData<Term: ReadOnlyTerm> {}

impl<D: QueryData<Term: ReadOnlyTerm>> ReadOnlyQueryData for D {}

/// [`QueryData`] that a chunk loop can take: none of it is sparse.
#[diagnostic::on_unimplemented(
    message = "a chunk loop cannot take `{Self}`",
    note = "sparse components and derived structs are reached per entity, with `for_each`"
)]
pub trait ChunkData: QueryData<Term: ChunkTerm> {
    /// What it yields for each chunk: slices of equal length, aligned to 64 bytes.
    type Slices<'a>;

    #[doc(hidden)]
    fn slices<'a>(raw: <Self::Term as ChunkTerm>::Slices<'a>) -> Self::Slices<'a>;
}

/// Yields whether the entity has a `T`, without borrowing it.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// struct Hp(u32);
/// #[derive(Component)]
/// struct Boss;
///
/// let mut world = World::new();
/// world.spawn(Hp(1));
/// world.spawn((Hp(50), Boss));
///
/// let mut state = QueryState::<(&Hp, Has<Boss>)>::new(&mut world);
/// for (hp, is_boss) in state.query(&world) {
///     assert_eq!(is_boss, hp.0 == 50);
/// }
/// ```
#[derive(Debug)]
pub struct Has<T>(PhantomData<fn() -> T>);

macro_rules! direct {
    ($([$($generic:ident)?] $data:ty => $term:ty, $read_only:ty, $item:ty, $slices:ty;)*) => {$(
        impl<$($generic: Component)?> QueryData for $data {
            type Item<'a> = $item;
            type ReadOnly = $read_only;
            type Term = $term;

            #[inline(always)]
            fn item<'a>(raw: <$term as Term>::Item<'a>) -> Self::Item<'a> {
                raw
            }
        }

        impl<$($generic: Component<Storage: crate::term::InTable>)?> ChunkData for $data {
            type Slices<'a> = $slices;

            #[inline(always)]
            fn slices<'a>(raw: <$term as ChunkTerm>::Slices<'a>) -> Self::Slices<'a> {
                raw
            }
        }
    )*};
}

direct! {
    [] Entity => EntityTerm, Self, Entity, &'a [Entity];
    [T] &T => Read<T>, Self, &'a T, &'a [T];
    [T] &mut T => Write<T>, &'static T, WriteAccess<'a, T>, &'a mut [T];
    [T] Mut<'_, T> => Guard<T>, &'static T, Mut<'a, T>, &'a mut [T];
}

impl<T: Component<Tracking: IsTracked>> QueryData for Ref<'_, T> {
    type Item<'a> = Ref<'a, T>;
    type ReadOnly = Self;
    type Term = ReadStamped<T>;

    #[inline(always)]
    fn item<'a>(raw: <Self::Term as Term>::Item<'a>) -> Self::Item<'a> {
        raw
    }
}

impl<D: QueryData> QueryData for Option<D> {
    type Item<'a> = Option<D::Item<'a>>;
    type ReadOnly = Option<D::ReadOnly>;
    type Term = Optional<D::Term>;

    #[inline(always)]
    fn item<'a>(raw: <Self::Term as Term>::Item<'a>) -> Self::Item<'a> {
        raw.map(D::item)
    }
}

impl<D: ChunkData> ChunkData for Option<D> {
    type Slices<'a> = Option<D::Slices<'a>>;

    #[inline(always)]
    fn slices<'a>(raw: <Self::Term as ChunkTerm>::Slices<'a>) -> Self::Slices<'a> {
        raw.map(D::slices)
    }
}

impl<T: Stored> QueryData for Has<T> {
    type Item<'a> = bool;
    type ReadOnly = Self;
    type Term = Optional<HasComponent<T::Key>>;

    #[inline(always)]
    fn item<'a>(raw: <Self::Term as Term>::Item<'a>) -> Self::Item<'a> {
        raw.is_some()
    }
}

impl<T: Stored<Key: Component<Storage: crate::term::InTable>>> ChunkData for Has<T> {
    type Slices<'a> = bool;

    #[inline(always)]
    fn slices<'a>(raw: <Self::Term as ChunkTerm>::Slices<'a>) -> Self::Slices<'a> {
        raw.is_some()
    }
}

macro_rules! tuple_data {
    ($($name:ident $index:tt)*) => {
        #[allow(clippy::unused_unit, unused_variables)]
        impl<$($name: QueryData),*> QueryData for ($($name,)*) {
            type Item<'a> = ($($name::Item<'a>,)*);
            type ReadOnly = ($($name::ReadOnly,)*);
            type Term = ($($name::Term,)*);

            #[inline(always)]
            fn item<'a>(raw: <Self::Term as Term>::Item<'a>) -> Self::Item<'a> {
                ($($name::item(raw.$index),)*)
            }
        }

        #[allow(clippy::unused_unit, unused_variables)]
        impl<$($name: ChunkData),*> ChunkData for ($($name,)*) {
            type Slices<'a> = ($($name::Slices<'a>,)*);

            #[inline(always)]
            fn slices<'a>(raw: <Self::Term as ChunkTerm>::Slices<'a>) -> Self::Slices<'a> {
                ($($name::slices(raw.$index),)*)
            }
        }
    };
}
for_each_tuple!(tuple_data);
