//! The world's fields, its queries and its upkeep.

use std::fmt;
use std::sync::Mutex;

use shoal_ent::{Selection, Store};
use shoal_ids::Entity;
use shoal_query::{Host, Query, QueryCache, QueryData, ReadOnlyQueryData};
use shoal_rel::Relations;

use crate::CommandReport;
use crate::cursors::Cursors;
use crate::index::Indexes;
use crate::observers::Observers;
use crate::queue::Queues;
use crate::remote::Inbox;
use crate::resources::Resources;
use crate::snapshot::Links;
use crate::stage::Stage;
use crate::systems::Enrolments;

/// Entities, their components, and all else that a simulation consists of.
pub struct World {
    /// What systems' caches are tied to. It stays with the resources, even if the store is swapped.
    pub(crate) id: u64,
    pub(crate) store: Store,
    pub(crate) queries: QueryCache,
    /// The rows of the bulk edit that is being put together.
    pub(crate) selection: Selection,
    /// The handles of the last batch.
    pub(crate) spawned: Vec<Entity>,
    pub(crate) resources: Resources,
    /// Events and removal logs.
    pub(crate) queues: Queues,
    pub(crate) cursors: Cursors,
    pub(crate) observers: Observers,
    pub(crate) relations: Relations,
    pub(crate) indexes: Indexes,
    pub(crate) stage: Stage,
    /// The simulation schedules that have run here. It never rewinds.
    pub(crate) schedules: Enrolments,
    pub(crate) inbox: Option<Inbox>,
    pub(crate) report: CommandReport,
    pub(crate) links: Mutex<Links>,
    #[cfg(feature = "persist")]
    pub(crate) saves: crate::saves::Setup,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        Self::with_store(Store::new())
    }

    pub(crate) fn with_store(store: Store) -> Self {
        Self {
            id: store.id(),
            queries: QueryCache::new(&store),
            store,
            selection: Selection::new(),
            spawned: Vec::new(),
            resources: Resources::default(),
            queues: Queues::default(),
            cursors: Cursors::default(),
            observers: Observers::default(),
            relations: Relations::new(),
            indexes: Indexes::default(),
            stage: Stage::default(),
            schedules: Enrolments::new(),
            inbox: None,
            report: CommandReport::default(),
            links: Mutex::default(),
            #[cfg(feature = "persist")]
            saves: Default::default(),
        }
    }

    /// The entities that have `D`, to read. The matching archetypes are cached.
    #[inline]
    pub fn query<D: ReadOnlyQueryData>(&self) -> Query<'_, '_, D> {
        self.queries.query(&self.store)
    }

    /// The entities that have `D`, to read and write. The matching archetypes are cached.
    ///
    /// # Panics
    /// If `D` writes a component that it also names elsewhere.
    #[inline]
    #[track_caller]
    pub fn query_mut<D: QueryData>(&mut self) -> Query<'_, '_, D> {
        self.queries.query_mut(&mut self.store)
    }

    /// Returns spare memory and forgets empty archetypes, changing no order and no future id.
    pub fn shrink(&mut self) {
        self.store.shrink();
        self.relations.shrink();
        self.selection = Selection::new();
        self.spawned = Vec::new();
    }

    /// Ends a structural edit. Every one passes its result through here.
    #[inline(always)]
    pub(crate) fn edited<R>(&mut self, result: R) -> R {
        if self.store.has_edits() {
            self.report_edits();
        }
        result
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl Host for World {
    #[inline(always)]
    fn host_store(&self) -> &Store {
        &self.store
    }

    #[inline(always)]
    fn host_store_mut(&mut self) -> &mut Store {
        &mut self.store
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("len", &self.len()).finish_non_exhaustive()
    }
}
