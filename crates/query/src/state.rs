//! A query that is kept between uses.

use core::fmt;

use shoal_ent::Store;
use shoal_ids::Tick;

use crate::matches::Matches;
use crate::query::{Ids, Tables, Whole};
use crate::shape::Shape;
use crate::term::{Term, View, lookup, refuse_aliasing};
use crate::{Query, QueryData, QueryFilter, ReadOnlyQueryData};

/// A query's matches and its place in the history of changes.
///
/// Its change filters pass what was written since it was last used: everything at first, and after
/// a restore or load. It leaves no trace in the world. Used with another world, it starts afresh.
pub struct QueryState<D: QueryData, F: QueryFilter = ()> {
    ids: Ids<D, F>,
    shape: Shape,
    matches: Matches,
    /// The store, and how many components it knew, when the ids were looked up.
    resolved: (u64, usize),
    since: Tick,
    /// The store and its epoch, which `since` belongs to.
    history: (u64, u64),
}

/// What a [`QueryState`] can be used with: a [`Store`], or the world that holds one.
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

impl<D: QueryData, F: QueryFilter> QueryState<D, F> {
    /// Whether the filter needs a cursor.
    #[doc(hidden)]
    pub const READS_CHANGES: bool = <Whole<D, F>>::READS_CHANGES;

    /// Registers the query's components.
    ///
    /// # Panics
    /// If `D` writes a component that it also names elsewhere.
    #[track_caller]
    pub fn new(world: &mut impl Host) -> Self {
        refuse_aliasing::<D::Term>();
        let store = world.host_store_mut();
        let ids = <Whole<D, F>>::resolve(&mut |key| store.register_key(key));
        let mut shape = Shape::default();
        <Whole<D, F>>::describe(ids, &mut shape);
        let resolved = (store.id(), usize::MAX);
        Self {
            ids,
            shape,
            matches: Matches::default(),
            resolved,
            since: Tick::ZERO,
            history: (0, 0),
        }
    }

    /// A state that looks up its components at its first use.
    #[doc(hidden)]
    #[track_caller]
    pub fn unregistered() -> Self {
        refuse_aliasing::<D::Term>();
        Self {
            ids: <Whole<D, F>>::resolve(&mut |_| shoal_ids::ComponentId::UNREGISTERED),
            shape: Shape::default(),
            matches: Matches::default(),
            resolved: (0, 0),
            since: Tick::ZERO,
            history: (0, 0),
        }
    }

    /// The query, to read.
    #[inline]
    pub fn query<'w>(&mut self, world: &'w impl Host) -> Query<'w, '_, D, F>
    where
        D: ReadOnlyQueryData,
    {
        // SAFETY: the data only reads, and the store is borrowed.
        unsafe { self.query_since_last(world.host_store()) }
    }

    /// The query, to read and write.
    #[inline]
    pub fn query_mut<'w>(&mut self, world: &'w mut impl Host) -> Query<'w, '_, D, F> {
        // SAFETY: the store is borrowed exclusively.
        unsafe { self.query_since_last(world.host_store_mut()) }
    }

    /// What the query accesses and demands, in the store that it was last used with.
    #[doc(hidden)]
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// The query, passing changes later than `since`, and stamping its writes with `now`.
    ///
    /// # Safety
    /// During `'w`, nothing else writes what the query reads, or uses what it writes.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn query_unchecked<'w>(
        &mut self,
        store: &'w Store,
        since: Tick,
        now: Tick,
    ) -> Query<'w, '_, D, F> {
        if self.resolved.0 != store.id() || self.resolved.1 < store.registry().iter().len() {
            self.resolve(store);
        }
        if !self.matches.is_current(store) {
            self.matches.update(store, &self.shape);
        }
        // SAFETY: the ids are this store's, `new` refused aliasing, and the caller vouches for access.
        unsafe {
            Query::new(View { store, since, now }, self.ids, Tables::Kept(self.matches.tables()))
        }
    }

    /// [`Self::query_unchecked`], with the state's own cursor.
    ///
    /// # Safety
    /// As for that.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn query_since_last<'w>(&mut self, store: &'w Store) -> Query<'w, '_, D, F> {
        let (mut since, mut now) = (Tick::ZERO, store.tick());
        if Self::READS_CHANGES {
            let history = (store.id(), store.epoch());
            if core::mem::replace(&mut self.history, history) == history {
                since = self.since;
            }
            now = store.advance_tick();
            self.since = now;
        }
        // SAFETY: the caller makes the same promise.
        unsafe { self.query_unchecked(store, since, now) }
    }

    #[cold]
    fn resolve(&mut self, store: &Store) {
        self.ids = lookup::<Whole<D, F>>(store);
        self.shape = Shape::default();
        <Whole<D, F>>::describe(self.ids, &mut self.shape);
        self.resolved = (store.id(), store.registry().iter().len());
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for QueryState<D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryState").field("shape", &self.shape).finish_non_exhaustive()
    }
}
