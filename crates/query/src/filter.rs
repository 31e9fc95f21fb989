//! What a query can demand without fetching it.

use core::marker::PhantomData;

use shoal_comp::tracking::IsTracked;
use shoal_comp::{Component, for_each_tuple};

use crate::stored::Stored;
use crate::term::{
    AnyOf, ChunkTerm, FilterTerm, HasComponent, LacksComponent, PageWritten, RowStamped,
    Structural, WideVectors,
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
    type Term: FilterTerm;
}

/// A filter on which components an entity has, rather than on what changed.
pub trait StructuralFilter: QueryFilter<Term: Structural> {}

impl<F: QueryFilter<Term: Structural>> StructuralFilter for F {}

/// A filter that takes all of a chunk or none of it, as chunk loops need.
pub trait ChunkFilter: QueryFilter<Term: ChunkTerm> {}

impl<F: QueryFilter<Term: ChunkTerm>> ChunkFilter for F {}

/// Passes entities that have a `T`.
///
/// It is tested once for each archetype, or for each entity if `T` is sparse.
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
/// let mut state = QueryState::<&Hp, With<Boss>>::new(&mut world);
/// assert_eq!(state.query(&world).single().unwrap().0, 50);
/// ```
#[derive(Debug)]
pub struct With<T>(PhantomData<fn() -> T>);

/// Passes entities that have no `T`.
///
/// It is tested once for each archetype, or for each entity if `T` is sparse.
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
/// let mut state = QueryState::<&Hp, Without<Boss>>::new(&mut world);
/// assert_eq!(state.query(&world).single().unwrap().0, 1);
/// ```
#[derive(Debug)]
pub struct Without<T>(PhantomData<fn() -> T>);

/// Passes entities that pass any filter of the tuple `T`.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// struct Cat;
/// #[derive(Component)]
/// struct Dog;
///
/// let mut world = World::new();
/// let pets = [world.spawn(Cat), world.spawn(Dog)];
/// world.spawn(());
/// let mut state = QueryState::<Entity, Or<(With<Cat>, With<Dog>)>>::new(&mut world);
/// assert!(state.query(&world).iter().eq(pets));
/// ```
#[derive(Debug)]
pub struct Or<T>(PhantomData<fn() -> T>);

/// Passes every entity of a chunk in which some `T` may have been written since the reader last ran.
///
/// It costs nothing per row, and works for any component. It misses no write, but over-reports:
/// handing out `&mut T` counts, and so does a row entering or leaving the chunk.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component, Debug, PartialEq)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let [hurt, _] = [world.spawn(Hp(9)), world.spawn(Hp(9))];
/// let mut changed = QueryState::<Entity, ChunkChanged<Hp>>::new(&mut world);
/// assert_eq!(changed.query(&world).count(), 2);
/// assert_eq!(changed.query(&world).count(), 0);
///
/// world.get_mut::<Hp>(hurt).unwrap().0 = 1;
/// assert_eq!(changed.query(&world).count(), 2); // they share a chunk
/// ```
#[derive(Debug)]
pub struct ChunkChanged<T>(PhantomData<fn() -> T>);

/// Passes exactly the entities whose tracked `T` was added or written since the reader last ran.
///
/// Unchanged rows are skipped 64 at a time, and unchanged chunks whole.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let [_, hurt] = [world.spawn(Hp(9)), world.spawn(Hp(9))];
/// let mut changed = QueryState::<Entity, Changed<Hp>>::new(&mut world);
/// assert_eq!(changed.query(&world).count(), 2); // everything, at first
///
/// world.get_mut::<Hp>(hurt).unwrap().0 = 1;
/// assert_eq!(changed.query(&world).single(), Ok(hurt));
/// ```
#[derive(Debug)]
pub struct Changed<T>(PhantomData<fn() -> T>);

/// Passes exactly the entities that gained their tracked `T` since the reader last ran.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let old = world.spawn(Hp(9));
/// let mut added = QueryState::<Entity, Added<Hp>>::new(&mut world);
/// assert_eq!(added.query(&world).single(), Ok(old));
///
/// world.get_mut::<Hp>(old).unwrap().0 = 1;
/// let new = world.spawn(Hp(9));
/// assert_eq!(added.query(&world).single(), Ok(new));
/// ```
#[derive(Debug)]
pub struct Added<T>(PhantomData<fn() -> T>);

/// Passes every entity, and lets the query's loops use AVX-512 on components of more than 4 bytes.
///
/// Such a loop can be twice as fast as with AVX2, or ten times slower if the compiler turns to
/// gathers and scatters, so measure it. Results are the same either way, and the filter does
/// nothing on other processors.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// struct Pos([f32; 3]);
///
/// let mut world = World::new();
/// let ball = world.spawn(Pos([1.0; 3]));
/// let mut state = QueryState::<&mut Pos, UseAvx512>::new(&mut world);
/// state.query_mut(&mut world).for_each(|pos| pos.0 = pos.0.map(|x| x * 2.0));
/// assert_eq!(world.get::<Pos>(ball).unwrap().0, [2.0; 3]);
/// ```
#[derive(Debug)]
pub struct UseAvx512(());

impl QueryFilter for UseAvx512 {
    type Term = WideVectors;
}

impl<T: Stored> QueryFilter for With<T> {
    type Term = HasComponent<T::Key>;
}

impl<T: Stored> QueryFilter for Without<T> {
    type Term = LacksComponent<T::Key>;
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
