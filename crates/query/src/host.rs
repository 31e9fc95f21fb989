//! The trait that lets a kept query run on a store, or on a world that holds one.

use shoal_ent::Store;

/// What a [`QueryState`](crate::QueryState) can be used with: a [`Store`], or the world that holds one.
///
/// It is not for other types to implement.
pub trait Host {
    #[doc(hidden)]
    fn host_store(&self) -> &Store;

    #[doc(hidden)]
    fn host_store_mut(&mut self) -> &mut Store;
}

impl Host for Store {
    #[inline(always)]
    fn host_store(&self) -> &Store {
        self
    }

    #[inline(always)]
    fn host_store_mut(&mut self) -> &mut Store {
        self
    }
}
