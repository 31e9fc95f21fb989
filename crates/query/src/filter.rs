//! What a query can demand without fetching it.

use core::marker::PhantomData;

use shoal_comp::tracking::IsTracked;
use shoal_comp::{Component, for_each_tuple};

use crate::Stored;
use crate::term::{
    Absent, AnyOf, ChunkTerm, Condition, PageWritten, Present, RowStamped, Structural,
};

/// A condition on entities: [`With`], [`Without`], [`Or`], [`ChunkChanged`], [`Changed`],
/// [`Added`], or a tuple of up to 16 that must all hold.
///
/// It is not for other types to implement.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a query filter",
    note = "to require a component without fetching it, write `With<T>`"
)]
pub trait QueryFilter {
    #[doc(hidden)]
    type Term: Condition;
}

/// A filter on which components an entity has, rather than on what changed.
pub trait StructuralFilter: QueryFilter<Term: Structural> {}

impl<F: QueryFilter<Term: Structural>> StructuralFilter for F {}

/// A filter that takes all of a chunk or none of it, as chunk loops need.
pub trait ChunkFilter: QueryFilter<Term: ChunkTerm> {}

impl<F: QueryFilter<Term: ChunkTerm>> ChunkFilter for F {}

/// Passes entities that have a `T`.
#[derive(Debug)]
pub struct With<T>(PhantomData<fn() -> T>);

/// Passes entities that have no `T`.
#[derive(Debug)]
pub struct Without<T>(PhantomData<fn() -> T>);

/// Passes entities that pass any filter of the tuple `T`.
#[derive(Debug)]
pub struct Or<T>(PhantomData<fn() -> T>);

/// Passes every entity of a chunk in which some `T` may have been written since the reader last ran.
///
/// It costs nothing per row, and works for any component. It misses no write, but over-reports:
/// handing out `&mut T` counts, and so does a row entering or leaving the chunk.
#[derive(Debug)]
pub struct ChunkChanged<T>(PhantomData<fn() -> T>);

/// Passes exactly the entities whose tracked `T` was added or written since the reader last ran.
#[derive(Debug)]
pub struct Changed<T>(PhantomData<fn() -> T>);

/// Passes exactly the entities that gained their tracked `T` since the reader last ran.
#[derive(Debug)]
pub struct Added<T>(PhantomData<fn() -> T>);

impl<T: Stored> QueryFilter for With<T> {
    type Term = Present<T::Key>;
}

impl<T: Stored> QueryFilter for Without<T> {
    type Term = Absent<T::Key>;
}

impl<T: Component> QueryFilter for ChunkChanged<T> {
    type Term = PageWritten<T>;
}

impl<T: Component<Tracking: IsTracked>> QueryFilter for Changed<T> {
    type Term = RowStamped<T, false>;
}

impl<T: Component<Tracking: IsTracked>> QueryFilter for Added<T> {
    type Term = RowStamped<T, true>;
}

macro_rules! tuple_filters {
    ($($name:ident $index:tt)*) => {
        impl<$($name: QueryFilter),*> QueryFilter for ($($name,)*) {
            type Term = ($($name::Term,)*);
        }

        impl<$($name: QueryFilter),*> QueryFilter for Or<($($name,)*)> {
            type Term = AnyOf<($($name::Term,)*)>;
        }
    };
}
for_each_tuple!(tuple_filters);
