//! Matches shared by all who query one store without keeping a state.

use alloc::vec::Vec;
use core::any::TypeId;

use parking_lot::RwLock;
use shoal_comp::__private::FlatMap;
use shoal_ent::Store;
use shoal_ids::TableId;

use crate::matches::Matches;
use crate::query::Tables;
use crate::shape::Shape;
use crate::term::{View, lookup, refuse_aliasing};
use crate::{Query, QueryData, ReadOnlyQueryData};

/// Remembers which tables of one store each query type matches.
#[derive(Debug)]
pub struct QueryCache {
    store: u64,
    entries: RwLock<Entries>,
}

#[derive(Debug)]
struct Entries {
    by_type: FlatMap<TypeId>,
    matches: Vec<Matches>,
}

// No user code runs under the lock, so a panic cannot leave the entries half changed.
impl core::panic::RefUnwindSafe for QueryCache {}

impl QueryCache {
    /// An empty cache for `store`. Using it with any other panics.
    pub fn new(store: &Store) -> Self {
        let by_type = FlatMap::new(TypeId::of::<Self>());
        Self { store: store.id(), entries: RwLock::new(Entries { by_type, matches: Vec::new() }) }
    }

    /// A read-only query of the store.
    #[inline]
    pub fn query<'w, D: ReadOnlyQueryData>(&self, store: &'w Store) -> Query<'w, '_, D> {
        // SAFETY: the ids are this store's, and the data only reads.
        unsafe { Query::new(View::of(store), (lookup::<D::Term>(store), ()), Tables::Shared(self)) }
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
        unsafe { Query::new(View::of(store), (lookup::<D::Term>(store), ()), Tables::Shared(self)) }
    }

    /// The tables for the term `key`.
    ///
    /// # Safety
    /// The store stays borrowed while the result is in use.
    pub(crate) unsafe fn tables(
        &self,
        store: &Store,
        key: TypeId,
        describe: &dyn Fn(&mut Shape),
    ) -> &[TableId] {
        assert!(self.store == store.id(), "this query cache was made for another store");
        let current = {
            let entries = self.entries.read();
            let matches = entries.by_type.get(key).map(|index| &entries.matches[index as usize]);
            let current = matches.filter(|matches| matches.is_current(store));
            current.map(|matches| core::ptr::from_ref(matches.tables()))
        };
        // SAFETY: a list's buffer changes only when the list is stale, and one that is current
        // stays so until the store, which the caller keeps borrowed, changes.
        unsafe { &*current.unwrap_or_else(|| self.update(store, key, describe)) }
    }

    #[cold]
    fn update(
        &self,
        store: &Store,
        key: TypeId,
        describe: &dyn Fn(&mut Shape),
    ) -> *const [TableId] {
        let entries = &mut *self.entries.write();
        let index = entries.by_type.get(key).unwrap_or_else(|| {
            entries.by_type.insert(key, entries.matches.len() as u32);
            entries.matches.push(Matches::default());
            entries.matches.len() as u32 - 1
        });
        let matches = &mut entries.matches[index as usize];
        // Another thread may have got here first, and be reading the list by now.
        if !matches.is_current(store) {
            // Described afresh, since a type may have been registered meanwhile.
            let mut shape = Shape::default();
            describe(&mut shape);
            matches.update(store, &shape);
        }
        matches.tables()
    }
}
