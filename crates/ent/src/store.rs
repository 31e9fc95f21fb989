//! The store's fields, its clock, and its upkeep.

use alloc::vec::Vec;
use core::fmt;
use core::sync::atomic::{AtomicU64, Ordering::Relaxed};

use shoal_arch::Catalog;
use shoal_bulk::{Rows, Sequence};
use shoal_colstore::{NewValues, SparseSets};
use shoal_comp::{Bundle, BundleId, Component, ComponentKey, Descriptor, NameTaken, Registry};
use shoal_ids::{ComponentId, Entity, Location, Tick};

use crate::id_state::Ids;
use crate::recorder::Recorder;
use crate::restored::RestoreMarks;
use crate::{CapacityError, EditKind, Journal, NoSuchEntity, Selection};

/// Entities and their components.
///
/// Between calls, every row in use is written, and the addresses, chunks, tables and sparse sets
/// agree. All unsafe code here and in queries rests on that.
///
/// ```
/// # use shoal_ent::*;
/// # use shoal_macros::Component;
/// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
/// # struct Hp(u32);
/// let mut store = Store::new();
/// let hero = store.spawn(Hp(3));
/// store.get_mut::<Hp>(hero).unwrap().0 += 1;
/// assert_eq!(store.get::<Hp>(hero), Some(&Hp(4)));
/// ```
pub struct Store {
    pub(crate) registry: Registry,
    pub(crate) rows: Rows,
    pub(crate) sparse: SparseSets,
    pub(crate) ids: Ids,
    pub(crate) recorder: Recorder,
    pub(crate) len: usize,
    /// Counts structural changes, so that stale selections are known.
    pub(crate) version: u64,
    pub(crate) epoch: u64,
    pub(crate) restore_marks: RestoreMarks,
    pub(crate) tick: AtomicU64,
    /// Memory that bulk edits reuse.
    pub(crate) new_values: NewValues,
    /// Memory that single edits reuse, where a bundle gains or loses components on the way in.
    pub(crate) builder: crate::BundleBuilder,
    pub(crate) selection: Selection,
    pub(crate) sequence: Sequence,
    /// The sparse values that a bulk despawn removes: each as its set, its turn and its entity.
    pub(crate) sparse_values: Vec<(u32, u32, Entity)>,
    id: u64,
}

impl Store {
    /// A store with no entities.
    pub fn new() -> Self {
        Self::with_registry(Registry::new())
    }

    /// A store with no entities, which knows the components of `registry` under the same ids.
    pub fn with_registry(registry: Registry) -> Self {
        static STORES: AtomicU64 = AtomicU64::new(1);
        Self {
            registry,
            rows: Rows::new(),
            sparse: SparseSets::default(),
            ids: Ids::default(),
            recorder: Recorder::default(),
            len: 0,
            version: 0,
            epoch: 0,
            restore_marks: RestoreMarks::default(),
            tick: AtomicU64::new(1),
            new_values: NewValues::default(),
            builder: crate::BundleBuilder::new(),
            selection: Selection::new(),
            sequence: Sequence::default(),
            sparse_values: Vec::new(),
            id: STORES.fetch_add(1, Relaxed),
        }
    }

    /// A number that no other store in this process has, by which caches know their own.
    #[inline]
    pub fn id(&self) -> u64 {
        self.id
    }

    /// How many times the contents were replaced by those of another moment.
    #[inline]
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// The number of live entities.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no entity is alive.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The component types met so far.
    #[inline(always)]
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// The id of `T`, which is registered if it is new.
    #[inline]
    pub fn register<T: Component>(&mut self) -> ComponentId {
        self.registry.register::<T>()
    }

    /// The id of the type that `key` stands for, which is registered if it is new.
    #[doc(hidden)]
    #[inline]
    pub fn register_key(&mut self, key: ComponentKey) -> ComponentId {
        self.registry.register_key(key)
    }

    /// Registers a component by its descriptor, such as one defined at run time.
    pub fn define_component(&mut self, descriptor: Descriptor) -> Result<ComponentId, NameTaken> {
        self.registry.define_component(descriptor)
    }

    /// The tick that writes are stamped with. It starts at 1, and never goes back.
    #[inline(always)]
    pub fn tick(&self) -> Tick {
        Tick::new(self.tick.load(Relaxed))
    }

    /// Ends the current tick, and gives it: every write so far is no later, and any that starts
    /// afterwards is. A change reader keeps it as its cursor.
    #[inline]
    pub fn advance_tick(&self) -> Tick {
        Tick::new(self.tick.fetch_add(1, Relaxed))
    }

    /// Moves the clock on to `tick`, if it is not there yet, as before loading stamps up to it.
    #[doc(hidden)]
    pub fn raise_tick(&mut self, tick: Tick) {
        self.tick.fetch_max(tick.get(), Relaxed);
    }

    /// From now on, puts edits of this `kind` to `component` in the journal.
    ///
    /// # Panics
    /// If the component is not registered here.
    pub fn watch(&mut self, component: ComponentId, kind: EditKind) {
        assert!(self.registry.get(component).is_some(), "{component:?} is not registered here");
        self.recorder.watch(component, kind);
    }

    /// Whether any kind of edit to a component of `B`, or to one that it requires, goes in the journal.
    #[doc(hidden)]
    #[track_caller]
    pub fn watches<B: Bundle>(&mut self) -> bool {
        let bundle = self.registry.register_bundle::<B>();
        let mut required = self.registry.bundle(bundle).required.iter();
        self.recorder.watches_bundle(&self.registry, bundle)
            || required.any(|(id, _)| self.recorder.watches_component(*id))
    }

    /// Whether the journal holds edits.
    #[inline(always)]
    pub fn has_edits(&self) -> bool {
        !self.recorder.journal.is_empty()
    }

    /// Swaps the journal for another, which is how the caller gets the edits and returns the memory.
    pub fn swap_journal(&mut self, journal: &mut Journal) {
        core::mem::swap(&mut self.recorder.journal, journal);
    }

    /// Makes room for `additional` entities that have just the table components of `B`.
    ///
    /// This allocates the pages now, so that the spawns need not.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// store.reserve::<Hp>(10_000).unwrap();
    /// assert!(store.reserve::<Hp>(usize::MAX).is_err());
    /// ```
    pub fn reserve<B: Bundle>(&mut self, additional: usize) -> Result<(), CapacityError> {
        let bundle = self.registry.register_bundle::<B>();
        self.reserve_rows(bundle, size_of::<B>(), additional)
    }

    /// Despawns every entity. Their handles stay dead.
    pub fn clear(&mut self) {
        self.spawn_reserved();
        let mut selection = core::mem::take(&mut self.selection);
        self.start_selection(&mut selection);
        for table in self.rows.catalog().occupied(&self.registry) {
            self.select_table(table, &mut selection);
        }
        self.despawn_selected(&mut selection);
        self.selection = selection;
    }

    /// Returns spare memory and forgets empty archetypes, changing no order and no future id.
    ///
    /// It may copy every chunk that is less than half full, so call it between levels, not every
    /// tick.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// store.spawn_batch([Hp(1); 10_000], &mut Vec::new());
    /// store.clear();
    /// store.shrink();
    /// assert_eq!(store.inspect_storage().pooled_bytes(), 0);
    /// ```
    pub fn shrink(&mut self) {
        // With no `..`, so that a new field does not compile until it is thought of here.
        let Self {
            registry,
            rows,
            sparse,
            ids,
            recorder,
            new_values,
            builder,
            selection,
            sequence,
            sparse_values,
            restore_marks: _,
            len: _,
            version: _,
            epoch: _,
            tick: _,
            id: _,
        } = self;
        sparse.shrink(rows.arena_mut());
        rows.shrink();
        registry.shrink();
        ids.get_mut().shrink(rows.book().slots());
        recorder.shrink();
        (*new_values, *builder, *selection, *sequence, *sparse_values) = Default::default();
        self.shrink_restore_marks();
    }

    /// The tables, chunks and addresses, for the layers that read them directly.
    #[doc(hidden)]
    #[inline(always)]
    pub fn rows(&self) -> &Rows {
        &self.rows
    }

    /// The sparse sets, for the layers that read them directly.
    #[doc(hidden)]
    #[inline(always)]
    pub fn sparse_sets(&self) -> &SparseSets {
        &self.sparse
    }

    /// Starts a structural change, and gives the tick to stamp it with.
    #[inline(always)]
    pub(crate) fn begin_change(&mut self) -> Tick {
        self.version += 1;
        Tick::new(*self.tick.get_mut())
    }

    #[inline(always)]
    pub(crate) fn locate(&self, entity: Entity) -> Result<Location, NoSuchEntity> {
        self.rows.book().get(entity).ok_or(NoSuchEntity::new(entity))
    }

    fn reserve_rows(
        &mut self,
        bundle: BundleId,
        size: usize,
        rows: usize,
    ) -> Result<(), CapacityError> {
        let pool = self.ids.get_mut().pool();
        // Running out of memory page by page would abort, so first ask for it all at once.
        let bytes = rows.checked_mul(size + 2 * size_of::<Entity>());
        let fits = bytes.is_some_and(|bytes| {
            let mut probe = Vec::<u8>::new();
            core::hint::black_box(&mut probe).try_reserve_exact(bytes).is_ok()
        });
        if rows > pool.available() || !fits {
            return Err(CapacityError(rows));
        }
        let (book, arena, catalog) = self.rows.parts_mut();
        book.reserve(pool.slots() as usize + rows.saturating_sub(pool.free_list().len()));
        let edge = catalog.edge(&self.registry, Catalog::ROOT, BundleId::EMPTY, bundle);
        let table = catalog.transition(edge).target();
        catalog[table].reserve(arena, rows);
        Ok(())
    }
}

impl Default for Store {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let catalog = self.rows.catalog();
        let tables = catalog.occupied(&self.registry).into_iter().map(|id| &catalog[id]);
        for table in tables.chain(self.sparse.iter().map(|set| set.table())) {
            // SAFETY: every row in use is written, and the store is going away.
            unsafe { table.drop_values(self.rows.arena()) };
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("len", &self.len).finish_non_exhaustive()
    }
}
