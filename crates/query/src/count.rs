//! Counting a query's matches, and taking its only one.

use crate::data::QueryData;
use crate::error::SingleError;
use crate::filter::QueryFilter;
use crate::query::{Query, Terms};
use crate::term::{Lends, Term};

impl<'w, 's, D: QueryData, F: QueryFilter> Query<'w, 's, D, F> {
    /// How many entities match. It visits rows only for a sparse term or a row filter.
    ///
    /// ```
    /// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
    /// # #[derive(Component, Debug, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut world = World::new();
    /// for n in 1..=3 {
    ///     world.spawn(Hp(n));
    /// }
    /// let mut state = QueryState::<&Hp>::new(&mut world);
    /// let query = state.query(&world);
    ///
    /// assert_eq!(query.count(), 3);
    /// ```
    pub fn count(&self) -> usize {
        if <Terms<D, F>>::BY_ROW {
            return self.iter().fold(0, |count, _| count + 1);
        }
        let entered = self
            .chunks()
            .filter(|(_, chunk)| <Terms<D, F>>::enter(self.ids, self.view, chunk).is_some());
        entered.map(|(_, chunk)| chunk.len()).sum()
    }

    /// Whether no entity matches.
    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    /// The one match, to read.
    ///
    /// It fails if no entity matches, or several do.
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
    /// let mut bosses = QueryState::<&Hp, With<Boss>>::new(&mut world);
    /// assert_eq!(bosses.query(&world).single().unwrap().0, 50);
    ///
    /// let mut all = QueryState::<&Hp>::new(&mut world);
    /// assert!(matches!(all.query(&world).single(), Err(SingleError::Several { .. })));
    /// ```
    pub fn single<'q, 'a>(&'q self) -> Result<<D::ReadOnly as QueryData>::Item<'a>, SingleError>
    where
        'w: 'a,
        D::Term: Lends<'q, 'a>,
    {
        self.as_readonly().into_single()
    }

    /// The one match, to read and write.
    pub fn single_mut(&mut self) -> Result<D::Item<'_>, SingleError> {
        self.reborrow().into_single()
    }

    /// The one match, for as long as the world is borrowed.
    pub fn into_single(self) -> Result<D::Item<'w>, SingleError> {
        let query = match core::any::type_name::<F>() {
            "()" => core::any::type_name::<D>(),
            _ => core::any::type_name::<(D, F)>(),
        };
        // Counted by reading, so that a failure marks nothing as written.
        if self.iter().nth(1).is_some() {
            return Err(SingleError::Several { query });
        }
        self.into_iter().next().ok_or(SingleError::None { query })
    }
}
