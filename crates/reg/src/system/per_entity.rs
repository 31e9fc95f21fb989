//! Systems that are a function of one entity's components.

use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

use shoal_ids::Entity;
use shoal_orch::{Local, ParamItem, System};
use shoal_query::{Query, QueryData, QueryFilter, ReadOnlyQueryData};

use crate::{ParamSet, World};

/// Makes a system that calls `function` for each entity that has what its parameters ask for.
///
/// They are query terms, up to 12: `Entity`, `&T`, `&mut T` (`Mut<T>` if `T` is tracked) and
/// `Option`s of them.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// # #[derive(Component, Clone)] struct Burning;
/// fn burn(hp: &mut Hp) {
///     hp.0 -= 1;
/// }
///
/// let mut world = World::new();
/// let log = world.spawn((Hp(3), Burning));
/// world.run_system(per_entity(burn).filter::<With<Burning>>())?;
/// assert_eq!(world.get::<Hp>(log), Some(&Hp(2)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn per_entity<D: QueryData, G: EntityFn<D>>(function: G) -> PerEntity<G, D> {
    PerEntity { function, predicate: (), query: PhantomData }
}

/// A system made by [`per_entity`].
#[must_use = "systems do nothing until they are added to a schedule"]
pub struct PerEntity<G, D, F = (), P = ()> {
    function: G,
    predicate: P,
    query: PhantomData<fn() -> (D, F)>,
}

/// A predicate on the items of `V`.
pub struct Predicate<V, P>(P, PhantomData<fn() -> V>);

impl<G, D, F, P> PerEntity<G, D, F, P> {
    /// Visits only the entities that also pass `H`, which may be a change filter.
    pub fn filter<H: QueryFilter>(self) -> PerEntity<G, D, (F, H), P> {
        PerEntity { function: self.function, predicate: self.predicate, query: PhantomData }
    }
}

impl<G, D, F> PerEntity<G, D, F> {
    /// Visits only the entities that have `V`, and for whose item `predicate` holds. The others do
    /// not count as written.
    pub fn matching<V: ReadOnlyQueryData>(
        self,
        predicate: impl FnMut(V::Item<'_>) -> bool + Send + 'static,
    ) -> PerEntity<G, D, F, Predicate<V, impl FnMut(V::Item<'_>) -> bool + Send + 'static>> {
        let predicate = Predicate(predicate, PhantomData);
        PerEntity { function: self.function, predicate, query: PhantomData }
    }
}

impl<G, D, F> System<World> for PerEntity<G, D, F>
where
    G: EntityFn<D>,
    D: QueryData + 'static,
    F: QueryFilter + 'static,
{
    #[doc(hidden)]
    type Params = Query<'static, 'static, D, F>;
    type Output = ();

    fn name() -> &'static str {
        type_name::<G>()
    }

    fn run(&mut self, mut query: ParamItem<'_, Self::Params, World>) {
        query.for_each(|item| self.function.call(item));
    }
}

impl<G, D, F, V, P> System<World> for PerEntity<G, D, F, Predicate<V, P>>
where
    G: EntityFn<D>,
    D: QueryData<ReadOnly: 'static> + 'static,
    F: QueryFilter + 'static,
    V: ReadOnlyQueryData + 'static,
    P: FnMut(V::Item<'_>) -> bool + Send + 'static,
{
    // The predicate may read what the function writes, so it has a pass of its own.
    #[doc(hidden)]
    type Params = (
        ParamSet<
            'static,
            (Query<'static, 'static, (Entity, V, D::ReadOnly), F>, Query<'static, 'static, D, F>),
        >,
        Local<'static, Vec<Entity>>,
    );
    type Output = ();

    fn name() -> &'static str {
        type_name::<G>()
    }

    fn run(&mut self, (mut queries, mut chosen): ParamItem<'_, Self::Params, World>) {
        chosen.clear();
        for (entity, item, _) in queries.p0() {
            chosen.extend((self.predicate.0)(item).then_some(entity));
        }
        let mut seeker = queries.p1().into_seeker();
        for &entity in chosen.iter() {
            if let Ok(item) = seeker.get(entity) {
                self.function.call(item);
            }
        }
    }
}

/// A function whose parameters are the terms of `D`. Other crates cannot name it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a function of an entity's components",
    note = "take `Entity`, `&T` or `&mut T`, and `Mut<T>` to write a tracked type"
)]
pub trait EntityFn<D: QueryData>: Send + 'static {
    /// Calls it with the item spread over its parameters.
    fn call<'a>(&mut self, item: D::Item<'a>);
}

macro_rules! entity_fn {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $T:ident $i:tt $($rest:tt)*) => {
        entity_fn!(@impl $($done)* $T $i);
        entity_fn!([$($done)* $T $i] $($rest)*);
    };
    (@impl $($T:ident $i:tt)*) => {
        // The first bound lets the compiler infer the terms; the second is the one called.
        impl<G: Send + 'static, $($T: QueryData),*> EntityFn<($($T,)*)> for G
        where
            G: FnMut($($T),*) + for<'a> FnMut($($T::Item<'a>),*),
        {
            #[inline]
            fn call<'a>(&mut self, item: ($($T::Item<'a>,)*)) {
                fn spread<$($T),*>(mut function: impl FnMut($($T),*), item: ($($T,)*)) {
                    function($(item.$i),*);
                }
                spread(self, item);
            }
        }
    };
}

entity_fn!([] T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10 T11 11);

impl<G, D, F, P> fmt::Debug for PerEntity<G, D, F, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PerEntity").field(&type_name::<G>()).finish()
    }
}
