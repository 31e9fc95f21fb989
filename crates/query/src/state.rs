//! A query that is kept between uses.

use core::fmt;

use shoal_ent::Store;
use shoal_ids::{ComponentId, Tick};

use crate::data::{QueryData, ReadOnlyQueryData};
use crate::filter::QueryFilter;
use crate::host::Host;
use crate::matches::Matches;
use crate::query::{Ids, Query, Tables, Terms};
use crate::signature::{Requirement, Signature};
use crate::term::{Term, View, lookup, refuse_aliasing};

/// A query's matches and its place in the history of changes.
///
/// Its change filters pass what was written since it was last used: everything at first, and after
/// a load. After a restore they pass what that changed. It leaves no trace in the world.
/// Used with another world, it starts afresh.
///
/// Each use looks only at the archetypes that are new since the last, and takes no lock.
///
/// ```
/// # use {shoal_ent::Store as World, shoal_ids::Entity, shoal_macros::Component, shoal_query::*};
/// #[derive(Component, Debug, PartialEq)]
/// struct Hp(u32);
///
/// let mut world = World::new();
/// let mut state = QueryState::<&Hp>::new(&mut world);
/// assert!(state.query(&world).is_empty());
/// world.spawn(Hp(7));
/// assert_eq!(state.query(&world).single(), Ok(&Hp(7)));
/// ```
pub struct QueryState<D: QueryData, F: QueryFilter = ()> {
    ids: Ids<D, F>,
    signature: Signature,
    matches: Matches,
    /// The store, and how many components it knew, when the ids were looked up.
    resolved: (u64, usize),
    /// The change tick of the last use.
    since: Tick,
    /// The store and its count of loads, which `since` belongs to.
    since_loads: (u64, u64),
}

impl<D: QueryData, F: QueryFilter> QueryState<D, F> {
    /// Whether the filter needs a cursor.
    #[doc(hidden)]
    pub const READS_CHANGES: bool = <Terms<D, F>>::READS_CHANGES;

    /// Registers the query's components.
    ///
    /// # Panics
    /// If `D` writes a component that it also names elsewhere.
    #[track_caller]
    pub fn new(world: &mut impl Host) -> Self {
        refuse_aliasing::<D::Term>();
        let store = world.host_store_mut();
        let ids = <Terms<D, F>>::resolve(&mut |key| store.register_key(key));
        let mut signature = Signature::default();
        <Terms<D, F>>::describe(ids, &mut signature);
        let resolved = (store.id(), usize::MAX);
        Self {
            ids,
            signature,
            matches: Matches::default(),
            resolved,
            since: Tick::ZERO,
            since_loads: (0, 0),
        }
    }

    /// A state that looks up its components at its first use.
    #[doc(hidden)]
    #[track_caller]
    pub fn unregistered() -> Self {
        refuse_aliasing::<D::Term>();
        Self {
            ids: <Terms<D, F>>::resolve(&mut |_| ComponentId::UNREGISTERED),
            signature: Signature::default(),
            matches: Matches::default(),
            resolved: (0, 0),
            since: Tick::ZERO,
            since_loads: (0, 0),
        }
    }

    /// The query, to read.
    #[inline]
    pub fn query<'w>(&mut self, world: &'w impl Host) -> Query<'w, '_, D, F>
    where
        D: ReadOnlyQueryData,
    {
        // SAFETY: the data only reads, and the store is borrowed.
        unsafe { self.query_unchecked(world.host_store()) }
    }

    /// The query, to read and write.
    #[inline]
    pub fn query_mut<'w>(&mut self, world: &'w mut impl Host) -> Query<'w, '_, D, F> {
        // SAFETY: the store is borrowed exclusively.
        unsafe { self.query_unchecked(world.host_store_mut()) }
    }

    /// The components whose values or change ticks the query reads. Like the four lists below, it
    /// has the ids of the world that the state was last used with, and may repeat one.
    pub fn reads(&self) -> impl Iterator<Item = ComponentId> {
        let Signature { reads, watched_rows, watched_pages, linked_reads, .. } = &self.signature;
        reads.iter().chain(watched_rows).chain(watched_pages).chain(linked_reads).copied()
    }

    /// Those of [`reads`](Self::reads) that a term which follows a link may read on any entity,
    /// even one that does not match. A scheduler must keep all writers of these away.
    pub fn linked_reads(&self) -> impl Iterator<Item = ComponentId> {
        self.signature.linked_reads.iter().copied()
    }

    /// The components that the query writes.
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
    /// let state = QueryState::<&mut Hp, Without<Boss>>::new(&mut world);
    /// assert!(state.writes().eq([world.register::<Hp>()]));
    /// assert!(state.excluded().eq([world.register::<Boss>()]));
    /// ```
    pub fn writes(&self) -> impl Iterator<Item = ComponentId> {
        self.signature.writes.iter().copied()
    }

    /// The components that every match has, apart from those named within an `Or`. They do not
    /// narrow the [`linked_reads`](Self::linked_reads).
    pub fn required(&self) -> impl Iterator<Item = ComponentId> {
        self.signature.required.iter().map(|requirement| requirement.component)
    }

    /// The components that no match has, apart from those named within an `Or`.
    pub fn excluded(&self) -> impl Iterator<Item = ComponentId> {
        self.signature.excluded.iter().map(|requirement| requirement.component)
    }

    /// What the query accesses and requires, in the store that it was last used with.
    #[doc(hidden)]
    pub fn signature(&self) -> &Signature {
        &self.signature
    }

    /// The query, passing changes later than `since`, and stamping its writes with `now`.
    ///
    /// # Safety
    /// During `'w`, nothing else writes what the query reads, or uses what it writes.
    #[doc(hidden)]
    #[inline]
    pub unsafe fn query_since<'w>(
        &mut self,
        store: &'w Store,
        since: Tick,
        now: Tick,
        sees_restores: bool,
    ) -> Query<'w, '_, D, F> {
        if self.resolved.0 != store.id() || self.resolved.1 < store.registry().iter().len() {
            self.resolve(store);
        }
        if !self.matches.is_current(store) {
            self.matches.update(store, &self.signature);
        }
        if sees_restores {
            let Signature { watched_rows, watched_pages, .. } = &self.signature;
            watched_rows.iter().chain(watched_pages).for_each(|&id| store.watch_restores(id));
        }
        let after_restore = sees_restores && store.last_restored() > since;
        // SAFETY: the ids are this store's, `new` refused aliasing, and the caller guarantees the access.
        unsafe {
            Query::new(
                View { after_restore, ..View::between(store, since, now) },
                self.ids,
                Tables::Own(self.matches.tables()),
            )
        }
    }

    /// The query, to read and write through a shared borrow. With [`reads`](Self::reads) and
    /// [`writes`](Self::writes), this is what a scheduler needs to make `Query` a system parameter;
    /// `examples/custom_engine` in the repository does so.
    ///
    /// # Safety
    /// During `'w`, nothing else writes a value that the query reads, or uses one that it writes.
    #[inline]
    pub unsafe fn query_unchecked<'w>(&mut self, store: &'w Store) -> Query<'w, '_, D, F> {
        let (mut since, mut now) = (Tick::ZERO, store.tick());
        if Self::READS_CHANGES {
            let loads = (store.id(), store.loads());
            if core::mem::replace(&mut self.since_loads, loads) == loads {
                since = self.since;
            }
            now = store.advance_tick();
            self.since = now;
        }
        // SAFETY: the caller makes the same promise.
        unsafe { self.query_since(store, since, now, Self::READS_CHANGES) }
    }

    /// Lists only the tables with `tag`, for a state whose every query is [`tagged`](Query::tagged) so.
    #[doc(hidden)]
    pub fn keep_to_tag(&mut self, tag: ComponentId) {
        self.signature.required.push(Requirement { component: tag, sparse: false });
        self.matches = Matches::default();
    }

    #[cold]
    fn resolve(&mut self, store: &Store) {
        self.ids = lookup::<Terms<D, F>>(store);
        self.signature = Signature::default();
        <Terms<D, F>>::describe(self.ids, &mut self.signature);
        self.resolved = (store.id(), store.registry().iter().len());
    }
}

impl<D: QueryData, F: QueryFilter> fmt::Debug for QueryState<D, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("QueryState").field("signature", &self.signature).finish_non_exhaustive()
    }
}
