//! The matching tables of each query type, shared between threads.

use alloc::vec::Vec;
use core::any::TypeId;
use std::sync::{PoisonError, RwLock};

use shoal_comp::__private::FlatMap;
use shoal_ent::Store;
use shoal_ids::TableId;

use crate::matches::Matches;
use crate::signature::Signature;

#[derive(Debug)]
pub(crate) struct SharedMatches {
    store: u64,
    /// No user code runs under the lock, so a panic cannot leave the entries half changed.
    entries: RwLock<Entries>,
}

#[derive(Debug)]
struct Entries {
    by_type: FlatMap<TypeId>,
    matches: Vec<Matches>,
}

impl SharedMatches {
    pub(crate) fn new(store: &Store) -> Self {
        let by_type = FlatMap::new(TypeId::of::<Self>());
        Self { store: store.id(), entries: RwLock::new(Entries { by_type, matches: Vec::new() }) }
    }

    /// The tables for the term `key`.
    ///
    /// # Safety
    /// The store stays borrowed while the result is in use.
    pub(crate) unsafe fn tables(
        &self,
        store: &Store,
        key: TypeId,
        describe: &dyn Fn(&mut Signature),
    ) -> &[TableId] {
        assert!(self.store == store.id(), "this query cache was made for another store");
        let current = {
            let entries = self.entries.read().unwrap_or_else(PoisonError::into_inner);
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
        describe: &dyn Fn(&mut Signature),
    ) -> *const [TableId] {
        let entries = &mut *self.entries.write().unwrap_or_else(PoisonError::into_inner);
        let index = entries.by_type.get(key).unwrap_or_else(|| {
            entries.by_type.insert(key, entries.matches.len() as u32);
            entries.matches.push(Matches::default());
            entries.matches.len() as u32 - 1
        });
        let matches = &mut entries.matches[index as usize];
        // Another thread may have got here first, and be reading the list by now.
        if !matches.is_current(store) {
            // Described afresh, since a type may have been registered meanwhile.
            let mut signature = Signature::default();
            describe(&mut signature);
            matches.update(store, &signature);
        }
        matches.tables()
    }
}
