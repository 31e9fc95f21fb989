//! Finding entities by a key that is taken from a component.

mod by_id;
mod state;
mod table;

use std::any::{Any, TypeId, type_name};
use std::borrow::Borrow;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use shoal_comp::Component;
use shoal_comp::tracking::Tracked;
use shoal_ent::{EditKind, SnapshotError, Store};
use shoal_ids::{ComponentId, Entity};
use shoal_orch::{Access, Context, Filter, Key, Setup, SystemParam};

use self::state::{AnyIndex, IndexState};
use self::table::KeyTable;
use crate::command::{Chooser, chooser};
use crate::history::TimeTravel;
use crate::{CommandBuffer, DeferredSelect, Select, World};

/// A way to find entities by a key. Implement it for the component, or for a type of its own.
///
/// Asking an index costs a key for each value written since it was last asked, and a hash lookup.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// #[component(tracked)]
/// struct Team(u8);
///
/// impl Index for Team {
///     type Component = Self;
///     type Key = u8;
///
///     fn key(team: &Self) -> u8 {
///         team.0
///     }
/// }
///
/// let mut world = World::new();
/// world.add_index::<Team>();
/// let [_, blue] = [1, 2].map(|team| world.spawn(Team(team)));
/// assert_eq!(world.index::<Team>().first(&2), Some(blue));
/// ```
pub trait Index: 'static {
    /// The component that holds the key. It must be `tracked`.
    type Component: Component<Tracking = Tracked>;

    /// What entities are found by. Several may share one.
    type Key: Hash + Eq + Clone + Send + Sync + 'static;

    /// The path of the one field that the key depends on, as serde shows it: `"team"`, or `""` for
    /// the whole value. With it, a query written as text uses the index for `==` on that field.
    const FIELD: Option<&'static str> = None;

    /// The key of a value, which must depend on nothing else.
    fn key(value: &Self::Component) -> Self::Key;
}

/// An [`Index`] as of now. It is a system parameter, which counts as reading the component.
pub struct Indexed<'w, I: Index> {
    table: Arc<KeyTable<I::Key>>,
    store: &'w Store,
}

impl<I: Index> Indexed<'_, I> {
    /// The entities that have `key`, in the order of their handles.
    pub fn get<Q: Hash + Eq + ?Sized>(
        &self,
        key: &Q,
    ) -> impl Iterator<Item = Entity> + use<'_, I, Q>
    where
        I::Key: Borrow<Q>,
    {
        let listed = self.table.get(key);
        // An observer can ask before the index has heard of every removal of a bulk edit.
        listed.filter(|&entity| self.store.has::<I::Component>(entity))
    }

    /// The first of them.
    pub fn first<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<Entity>
    where
        I::Key: Borrow<Q>,
    {
        self.get(key).next()
    }
}

impl World {
    /// Starts keeping the index `I`, unless it is kept already.
    pub fn add_index<I: Index>(&mut self) {
        self.indexes.add::<I>(&mut self.store);
    }

    /// The index `I`, having caught up with every write since it was last asked for.
    ///
    /// # Panics
    /// Unless it was [added](Self::add_index).
    #[track_caller]
    pub fn index<I: Index>(&self) -> Indexed<'_, I> {
        let Some(state) = self.indexes.find::<I>() else {
            panic!("the world has no index `{}`; add it with `add_index`", type_name::<I>());
        };
        let table = state.table(&self.store);
        Indexed { table, store: &self.store }
    }

    pub(crate) fn has_index<I: Index>(&self) -> bool {
        self.indexes.find::<I>().is_some()
    }

    /// Selects the entities that have `key` in the index `I`, which is added if it is new.
    pub fn select_key<I: Index>(&mut self, key: &I::Key) -> Select<'_> {
        self.add_index::<I>();
        let entities: Vec<Entity> = self.index::<I>().get(key).collect();
        self.select_entities(&entities)
    }
}

impl CommandBuffer {
    /// Selects the entities that have `key` in the index `I` when the command is applied.
    pub fn select_key<I: Index>(
        &mut self,
        key: I::Key,
    ) -> DeferredSelect<'_, impl Chooser + use<I>> {
        DeferredSelect::new(self, chooser(move |world, _, _| world.select_key::<I>(&key)))
    }
}

// SAFETY: the parameter declares the read of the component, and the index itself is behind a lock.
unsafe impl<I: Index> SystemParam<World> for Indexed<'_, I> {
    #[doc(hidden)]
    type Cache = ();
    type Item<'w> = Indexed<'w, I>;

    fn init(world: &mut World, setup: &mut Setup) {
        world.add_index::<I>();
        setup.declare(Access::new().read(Key::of::<I::Component>("component"), &Filter::any()));
    }

    unsafe fn fetch<'w>(_: &'w mut (), context: Context<'w, World>) -> Indexed<'w, I> {
        context.state().index()
    }
}

/// Every index of a world, with its type and its component.
#[derive(Default)]
pub(crate) struct Indexes(Vec<(TypeId, ComponentId, Box<dyn AnyIndex>)>);

impl Indexes {
    fn find<I: Index>(&self) -> Option<&IndexState<I>> {
        let (.., index) = self.0.iter().find(|(id, ..)| *id == TypeId::of::<I>())?;
        (&**index as &dyn Any).downcast_ref()
    }

    fn add<I: Index>(&mut self, store: &mut Store) {
        if self.find::<I>().is_none() {
            let component = store.register::<I::Component>();
            store.watch(component, EditKind::Removed);
            self.0.push((TypeId::of::<I>(), component, Box::new(IndexState::<I>::new())));
        }
    }

    /// Notes that `entity` lost `component`.
    #[inline]
    pub(crate) fn removed(&mut self, entity: Entity, component: ComponentId) {
        for (.., index) in self.0.iter_mut().filter(|(_, of, _)| *of == component) {
            index.note_removed(entity);
        }
    }
}

/// An index is derived from its component, and catches up with the store when it is next asked.
impl TimeTravel for Indexes {
    type Captured = ();
    type Incoming = ();

    fn capture(&self) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn prepare_restore(&self, (): &()) -> Result<(), SnapshotError> {
        Ok(())
    }

    fn prepare_foreign(&mut self, (): &(), _: &Store) -> Result<(), SnapshotError> {
        Ok(())
    }

    /// An index's own reader finds the values that a restore changed or brought back.
    fn commit(&mut self, (): &mut (), store: &mut Store) {
        for &(component, entity) in store.removed_by_restore() {
            self.removed(entity, component);
        }
    }

    fn fork(&self, store: &mut Store) -> Result<Self, SnapshotError> {
        let mut fork = Self::default();
        self.0.iter().for_each(|(.., index)| index.add_to(&mut fork, store));
        Ok(fork)
    }

    #[cfg(feature = "persist")]
    fn save<'a>(_: crate::history::Source<'a, Self>, _: &mut crate::history::StateView<'a>) {}

    #[cfg(feature = "persist")]
    fn prepare_load(&mut self, _: &mut crate::history::Loaded) {}
}

impl<I: Index> fmt::Debug for Indexed<'_, I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Indexed").finish_non_exhaustive()
    }
}
