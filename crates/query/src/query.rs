//! The query itself, and the views that it can be narrowed to.

use core::fmt;

use shoal_ids::{ComponentId, TableId};

use crate::data::{QueryData, ReadOnlyQueryData};
use crate::driver::Driver;
use crate::filter::{QueryFilter, StructuralFilter};
#[cfg(feature = "std")]
use crate::shared_matches::SharedMatches;
use crate::term::{Enabled, Lends, Term, View, lookup};
use crate::walk::Chunks;

/// The term that a query's data and filter reduce to together.
pub(crate) type Terms<D, F> = (<D as QueryData>::Term, (<F as QueryFilter>::Term, Enabled));
pub(crate) type Ids<D, F> = <Terms<D, F> as Term>::Ids;
pub(crate) type Columns<'w, D, F> = <Terms<D, F> as Term>::Columns<'w>;

/// The entities that have `D` and pass `F`, borrowed from a world for `'w`.
///
/// Archetypes are visited in the order of their components' names, and rows in storage order. A
/// query that requires a sparse component follows its smallest such set instead.
///
/// A query that only reads is `Copy`, and its items live for `'w`. The items of a query that writes
/// live as long as the borrow of the query.
///
/// Get one as a system's parameter, from `World::query` or `World::query_mut`, or from a
/// [`QueryState`](crate::QueryState). Making one allocates nothing.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component)]
/// struct Pos(f32);
/// #[derive(Component)]
/// struct Vel(f32);
///
/// fn movement(mut query: Query<(&mut Pos, &Vel)>) {
///     query.for_each(|(pos, vel)| pos.0 += vel.0);
/// }
///
/// let mut world = World::new();
/// let ball = world.spawn((Pos(0.0), Vel(2.0)));
/// movement(QueryState::new(&mut world).query_mut(&mut world));
/// assert_eq!(world.get::<Pos>(ball).unwrap().0, 2.0);
/// ```
pub struct Query<'w, 's, D: QueryData, F: QueryFilter = ()> {
    pub(crate) view: View<'w>,
    pub(crate) ids: Ids<D, F>,
    pub(crate) tables: Tables<'s>,
}

/// At least the tables that match. Each chunk is tested again as it is entered.
#[derive(Clone, Copy)]
pub(crate) enum Tables<'s> {
    Own(&'s [TableId]),
    /// Looked up only when a walk starts, since a seek needs no list.
    #[cfg(feature = "std")]
    Shared(&'s SharedMatches),
}

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// # Safety
    /// The ids and tables are the view's store's, and `D` does not alias. During `'w`, nothing else
    /// writes what the query reads, or uses what it writes.
    #[inline(always)]
    pub(crate) unsafe fn new(view: View<'w>, ids: Ids<D, F>, tables: Tables<'s>) -> Self {
        Self { view: view.for_terms::<Terms<D, F>>(), ids, tables }
    }

    /// The same query, of only the entities that also pass `G`.
    ///
    /// The extra test is made once a chunk, or once a row for a sparse component.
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
    /// let mut state = QueryState::<&Hp>::new(&mut world);
    /// let bosses = state.query(&world).filter::<With<Boss>>();
    /// assert_eq!(bosses.single().unwrap().0, 50);
    /// ```
    #[inline]
    pub fn filter<G: StructuralFilter>(self) -> Query<'w, 's, D, (F, G)> {
        let (mut view, (data, (filter, ()))) = (self.view, self.ids);
        if G::Term::NAMES_DISABLED {
            view.skipped = ComponentId::UNREGISTERED;
        }
        let ids = (data, ((filter, lookup::<G::Term>(view.store)), ()));
        Query { view, ids, tables: self.tables }
    }

    /// The same query with other data and filter types that reduce to the same terms.
    #[doc(hidden)]
    #[inline(always)]
    pub fn cast<E, G>(self) -> Query<'w, 's, E, G>
    where
        E: QueryData<Term = D::Term>,
        G: QueryFilter<Term = F::Term>,
    {
        Query { view: self.view, ids: self.ids, tables: self.tables }
    }

    /// The same query for a shorter time, to pass on by value.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// for n in 1..=3 {
    ///     world.spawn(Hp(n));
    /// }
    /// let mut state = QueryState::<&mut Hp>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// fn heal(mut query: Query<&mut Hp>) {
    ///     query.for_each(|hp| hp.0 += 10);
    /// }
    /// heal(query.reborrow());
    /// assert_eq!(query.iter().next(), Some(&Hp(11)));
    /// ```
    #[inline(always)]
    pub fn reborrow(&mut self) -> Query<'_, 's, D, F> {
        Query { view: self.view, ids: self.ids, tables: self.tables }
    }

    /// The same query, with reads in place of writes.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// for n in 1..=3 {
    ///     world.spawn(Hp(n));
    /// }
    /// let mut state = QueryState::<&mut Hp>::new(&mut world);
    /// let mut query = state.query_mut(&mut world);
    ///
    /// fn total(query: Query<&Hp>) -> u32 {
    ///     query.iter().map(|hp| hp.0).sum()
    /// }
    /// assert_eq!(total(query.as_readonly()), 6);
    /// ```
    #[inline(always)]
    pub fn as_readonly<'q, 'a>(&'q self) -> Query<'a, 's, D::ReadOnly, F>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
    {
        Query { view: self.view, ids: self.ids, tables: self.tables }
    }

    /// The chunks to walk: those of the tables, or of the driving sparse set.
    #[inline]
    pub(crate) fn chunks(&self) -> Chunks<'w, 's> {
        let store = self.view.store;
        if <Terms<D, F>>::HAS_DRIVER {
            let mut driver = Driver::new(store);
            <Terms<D, F>>::find_driver(self.ids, &mut driver);
            if let Some(chunks) = driver.chunks() {
                return Chunks::of_set(store, chunks);
            }
        }
        #[cfg_attr(not(feature = "std"), allow(clippy::infallible_destructuring_match))]
        let tables = match self.tables {
            Tables::Own(tables) => tables,
            #[cfg(feature = "std")]
            Tables::Shared(shared) => {
                let (ids, key) = (self.ids, core::any::TypeId::of::<Terms<D, F>>());
                // SAFETY: the list goes only into `Chunks`, which also borrows the store.
                unsafe {
                    shared.tables(store, key, &move |signature| {
                        <Terms<D, F>>::describe(ids, signature)
                    })
                }
            }
        };
        Chunks::of_tables(store, tables)
    }
}

impl<D: ReadOnlyQueryData, F: QueryFilter> Clone for Query<'_, '_, D, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<D: ReadOnlyQueryData, F: QueryFilter> Copy for Query<'_, '_, D, F> {}

impl<D: QueryData, F: QueryFilter> fmt::Debug for Query<'_, '_, D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(core::any::type_name::<Self>())
    }
}
