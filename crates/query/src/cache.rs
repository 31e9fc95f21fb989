//! Querying a store without keeping a state for each query.

use shoal_ent::Store;

use crate::data::{QueryData, ReadOnlyQueryData};
use crate::query::{Query, Tables, Terms};
use crate::shared_matches::SharedMatches;
use crate::term::{View, lookup, refuse_aliasing};

/// Remembers which tables of one store each query type matches.
///
/// Starting an iteration takes a read lock once. Random access takes none.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component, Debug, PartialEq)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let cache = QueryCache::new(&world);
/// world.spawn(Hp(7));
/// cache.query_mut::<&mut Hp>(&mut world).for_each(|hp| hp.0 += 1);
/// assert_eq!(cache.query::<&Hp>(&world).single(), Ok(&Hp(8)));
/// ```
#[derive(Debug)]
pub struct QueryCache(SharedMatches);

impl QueryCache {
    /// An empty cache for `store`. Using it with any other panics.
    pub fn new(store: &Store) -> Self {
        Self(SharedMatches::new(store))
    }

    /// A read-only query of the store.
    #[inline]
    pub fn query<'w, D: ReadOnlyQueryData>(&self, store: &'w Store) -> Query<'w, '_, D> {
        // SAFETY: the ids are this store's, and the data only reads.
        unsafe {
            Query::new(View::of(store), lookup::<Terms<D, ()>>(store), Tables::Shared(&self.0))
        }
    }

    /// A query of the store.
    ///
    /// # Panics
    /// If `D` writes a component that it also names elsewhere.
    #[inline]
    #[track_caller]
    pub fn query_mut<'w, D: QueryData>(&self, store: &'w mut Store) -> Query<'w, '_, D> {
        refuse_aliasing::<D::Term>();
        // SAFETY: the ids are this store's, the data does not alias, and the borrow is exclusive.
        unsafe {
            Query::new(View::of(store), lookup::<Terms<D, ()>>(store), Tables::Shared(&self.0))
        }
    }
}
