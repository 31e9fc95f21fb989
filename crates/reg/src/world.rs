//! The world's fields, its queries and its upkeep.

use std::fmt;

use shoal_ent::Store;
use shoal_query::{Host, Query, QueryCache, QueryData, ReadOnlyQueryData};
use shoal_rel::Relations;

use crate::change::Cursors;
use crate::command::CommandState;
use crate::edit::EditBuffers;
use crate::event::{Observers, Queues};
use crate::history::{History, KeptEntries};
use crate::index::Indexes;
use crate::resource::Resources;
use crate::scene::Membership;
use crate::setup::Setups;
use crate::system::Watchers;

/// Entities, their components, and all else that a simulation consists of.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Pos(f32);
/// #[derive(Component)]
/// struct Vel(f32);
///
/// let mut world = World::new();
/// let ball = world.spawn((Pos(0.0), Vel(2.0)));
/// world.query_mut::<(&mut Pos, &Vel)>().for_each(|(pos, vel)| pos.0 += vel.0);
/// assert_eq!(world.get::<Pos>(ball).unwrap().0, 2.0);
/// ```
pub struct World {
    /// Systems' caches, such as the number of a resource's slot, are valid for one id. It starts as
    /// the store's id, but stays with the world if two worlds swap stores.
    pub(crate) id: u64,
    pub(crate) store: Store,
    pub(crate) queries: QueryCache,
    pub(crate) history: History,
    // Each field below is one subsystem. A new one does not compile until it implements
    // `TimeTravel` or `OutsideHistory`, and is listed in `history/subsystems.rs`. State that can be
    // a resource or a component needs neither, so prefer that.
    /// The index of the links between entities.
    pub(crate) relations: Relations,
    pub(crate) resources: Resources,
    /// Resources and events of unknown types, which the last load kept for the next save.
    pub(crate) kept: KeptEntries,
    /// Pending events and removals.
    pub(crate) queues: Queues,
    /// How far each simulation system has read.
    pub(crate) cursors: Cursors,
    /// Observers and stored systems.
    pub(crate) observers: Observers,
    pub(crate) indexes: Indexes,
    /// The scene that new entities go to.
    pub(crate) membership: Membership,
    /// Which plugins have been built.
    pub(crate) setups: Setups,
    pub(crate) commands: CommandState,
    pub(crate) edit_buffers: EditBuffers,
    /// The callbacks of [`World::watch_systems`].
    pub(crate) watchers: Watchers,
}

impl World {
    /// An empty world.
    pub fn new() -> Self {
        let store = Store::new();
        Self {
            id: store.id(),
            queries: QueryCache::new(&store),
            store,
            history: History::default(),
            relations: Relations::new(),
            resources: Resources::default(),
            kept: KeptEntries::default(),
            queues: Queues::default(),
            cursors: Cursors::default(),
            observers: Observers::default(),
            indexes: Indexes::default(),
            membership: Membership::default(),
            setups: Setups::default(),
            commands: CommandState::default(),
            edit_buffers: EditBuffers::default(),
            watchers: Watchers::default(),
        }
    }

    /// The entities that have `D`, to read. The matching archetypes are cached.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// let mut world = World::new();
    /// world.spawn_batch([Hp(3), Hp(4)]);
    /// assert_eq!(world.query::<&Hp>().iter().map(|hp| hp.0).sum::<i32>(), 7);
    /// ```
    #[inline]
    pub fn query<D: ReadOnlyQueryData>(&self) -> Query<'_, '_, D> {
        self.queries.query(&self.store)
    }

    /// The entities that have `D`, to read and write. The matching archetypes are cached.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
    /// # #[derive(Component, Clone)] struct Burning;
    /// let mut world = World::new();
    /// let knight = world.spawn((Hp(3), Burning));
    /// world.query_mut::<&mut Hp>().filter::<With<Burning>>().for_each(|hp| hp.0 -= 1);
    /// assert_eq!(world.get::<Hp>(knight), Some(&Hp(2)));
    /// ```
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
        self.history.shrink();
        self.edit_buffers = EditBuffers::default();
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
