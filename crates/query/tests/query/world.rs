//! The least that a test needs of a world: a store, and the cache of its queries.

use std::ops::{Deref, DerefMut};

use shoal_comp::Bundle;
use shoal_ent::Store;
use shoal_ids::Entity;
use shoal_query::{Host, Query, QueryCache, QueryData, ReadOnlyQueryData};

pub(crate) struct World(Store, QueryCache);

impl World {
    pub(crate) fn new() -> Self {
        let store = Store::new();
        let cache = QueryCache::new(&store);
        Self(store, cache)
    }

    pub(crate) fn spawn_batch(
        &mut self,
        bundles: impl IntoIterator<Item: Bundle>,
    ) -> std::vec::IntoIter<Entity> {
        let mut spawned = Vec::new();
        self.0.spawn_batch(bundles, &mut spawned);
        spawned.into_iter()
    }

    pub(crate) fn query<D: ReadOnlyQueryData>(&self) -> Query<'_, '_, D> {
        self.1.query(&self.0)
    }

    pub(crate) fn query_mut<D: QueryData>(&mut self) -> Query<'_, '_, D> {
        self.1.query_mut(&mut self.0)
    }
}

impl Deref for World {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.0
    }
}

impl DerefMut for World {
    fn deref_mut(&mut self) -> &mut Store {
        &mut self.0
    }
}

impl Host for World {
    fn host_store(&self) -> &Store {
        &self.0
    }

    fn host_store_mut(&mut self) -> &mut Store {
        &mut self.0
    }
}
