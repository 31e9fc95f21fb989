//! Queries that are put together at run time, from component ids.

use shoal_colstore::ColumnMut;
use shoal_ent::{ComponentError, Selection, Store};
use shoal_ids::{ComponentId, Entity};

use crate::driver::Driver;
use crate::host::Host;
use crate::matches::Matches;
use crate::signature::{Requirement, Signature};
use crate::walk::Chunks;

/// The entities that have some components and lack others, in the order of a typed query.
///
/// Any component can be named. Those that were defined at run time can be read and written.
/// Disabled entities are skipped, unless their tag is required.
///
/// Its rows look each entity up in turn, so it is slower than a typed query.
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
/// let (hp, boss) = (world.register::<Hp>(), world.register::<Boss>());
/// let mut minions = Vec::new();
/// DynamicQuery::new(&world, &[hp], &[boss]).unwrap().for_each(&world, |row| minions.push(row.entity()));
/// assert_eq!(world.get::<Hp>(minions[0]).unwrap().0, 1);
/// ```
#[derive(Clone, Debug)]
pub struct DynamicQuery {
    signature: Signature,
    matches: Matches,
    store: u64,
}

/// One match of a [`DynamicQuery`].
#[derive(Debug)]
pub struct DynamicRow<'w> {
    store: &'w Store,
    entity: Entity,
}

impl DynamicQuery {
    /// A query of `world` for entities that have all of `with` and none of `without`.
    pub fn new(
        world: &impl Host,
        with: &[ComponentId],
        without: &[ComponentId],
    ) -> Result<Self, ComponentError> {
        let store = world.host_store();
        let requirement = |&component: &ComponentId| {
            let descriptor =
                store.registry().get(component).ok_or(ComponentError::Unregistered(component))?;
            Ok(Requirement { component, sparse: !descriptor.storage().is_table() })
        };
        let required = with.iter().map(requirement).collect::<Result<_, ComponentError>>()?;
        let excluded = without.iter().map(requirement).collect::<Result<_, ComponentError>>()?;
        let signature = Signature { required, excluded, ..Signature::default() };
        Ok(Self { signature, matches: Matches::default(), store: store.id() })
    }

    /// Calls `visit` for each match, to read.
    ///
    /// # Panics
    /// If `world` is not the query's, since ids mean nothing elsewhere. So do the other methods.
    #[track_caller]
    pub fn for_each(&mut self, world: &impl Host, mut visit: impl FnMut(&DynamicRow<'_>)) {
        self.walk(world.host_store(), &mut |row| visit(row));
    }

    /// Calls `visit` for each match, to read and write.
    #[track_caller]
    pub fn for_each_mut(
        &mut self,
        world: &mut impl Host,
        mut visit: impl FnMut(&mut DynamicRow<'_>),
    ) {
        self.walk(world.host_store_mut(), &mut visit);
    }

    /// Calls `visit` with runs of matches, and the bytes of their `component`, to read and write.
    ///
    /// A run is a whole chunk, unless `component` or one that the query names is sparse.
    /// Matches that lack `component` are skipped.
    ///
    /// ```
    /// # use {shoal_comp::*, shoal_ent::Store as World, shoal_query::*};
    /// let mut world = World::new();
    /// let age = Descriptor::dynamic("age", std::alloc::Layout::new::<u8>(), StorageKind::Table);
    /// let (age, tree) = (world.define_component(age).unwrap(), world.spawn(()));
    /// world.insert_by_id(tree, age, &[7]).unwrap();
    /// let mut query = DynamicQuery::new(&world, &[age], &[]).unwrap();
    /// query.for_each_run_mut(&mut world, age, |_, ages| ages.iter_mut().for_each(|age| *age += 1));
    /// assert_eq!(world.get_by_id(tree, age), Ok(&[8][..]));
    /// ```
    ///
    /// # Panics
    /// Also if a match's `component` is not plain bytes.
    #[track_caller]
    pub fn for_each_run_mut(
        &mut self,
        world: &mut impl Host,
        component: ComponentId,
        mut visit: impl FnMut(&[Entity], &mut [u8]),
    ) {
        let store = &*world.host_store_mut();
        let in_table = store.registry().get(component).is_some_and(|it| it.storage().is_table());
        self.walk_runs(store, in_table, &mut |entities| {
            let Some((column, first)) = store.column_of(entities[0], component) else { return };
            let rows = first..first + entities.len();
            // Plain bytes are never tracked, so the page's own stamp is all that there is.
            column.page().touch(store.tick());
            // SAFETY: the store is borrowed exclusively, and `visit` cannot keep the bytes.
            let bytes = unsafe { ColumnMut::new(column) }.into_bytes(rows);
            visit(entities, bytes.expect("only a run-time component of plain bytes has runs"));
        });
    }

    /// Makes `selection` the matches.
    #[track_caller]
    pub fn select_into(&mut self, store: &Store, selection: &mut Selection) {
        store.start_selection(selection);
        self.walk(store, &mut |row| store.select_more(&[row.entity()], selection));
    }

    /// Only a caller that borrows the store exclusively may pass the `&mut DynamicRow` on.
    #[track_caller]
    fn walk(&mut self, store: &Store, visit: &mut dyn FnMut(&mut DynamicRow<'_>)) {
        self.walk_runs(store, true, &mut |run| {
            run.iter().for_each(|&entity| visit(&mut DynamicRow { store, entity }))
        });
    }

    /// Gives the matches one at a time or, if `by_chunk`, by whole chunks where those match as one.
    #[track_caller]
    fn walk_runs(&mut self, store: &Store, by_chunk: bool, visit: &mut dyn FnMut(&[Entity])) {
        assert!(
            self.store == store.id(),
            "this dynamic query was made for another world; make a new one"
        );
        if !self.matches.is_current(store) {
            self.matches.update(store, &self.signature);
        }
        let mut driver = Driver::new(store);
        for requirement in &self.signature.required {
            driver.require(
                requirement.component,
                store.registry().descriptor(requirement.component).storage(),
            );
        }
        let chunks = match driver.chunks() {
            Some(set) => Chunks::of_set(store, set),
            None => Chunks::of_tables(store, self.matches.tables()),
        };
        let is_required = |tag| self.signature.required.iter().any(|term| term.component == tag);
        let skipped = store.registry().disabled_tag().filter(|&tag| !is_required(tag));
        let mut terms = self.signature.required.iter().chain(&self.signature.excluded);
        let is_in_table = |tag| store.registry().descriptor(tag).storage().is_table();
        let is_uniform = terms.all(|term| !term.sparse) && skipped.is_none_or(is_in_table);
        let run_len = if by_chunk && is_uniform { usize::MAX } else { 1 };
        for run in chunks.flat_map(|(_, chunk)| chunk.entities().chunks(run_len)) {
            let entity = run[0];
            let has = |term: &Requirement| store.column_of(entity, term.component).is_some();
            if skipped.is_none_or(|tag| !store.has_by_id(entity, tag))
                && self.signature.required.iter().all(has)
                && !self.signature.excluded.iter().any(has)
            {
                visit(run);
            }
        }
    }
}

impl DynamicRow<'_> {
    /// The entity.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// The bytes of any run-time component that the entity has.
    pub fn get(&self, component: ComponentId) -> Result<&[u8], ComponentError> {
        self.store.get_by_id(self.entity(), component)
    }

    /// The bytes of any run-time component that the entity has, to write.
    pub fn get_mut(&mut self, component: ComponentId) -> Result<&mut [u8], ComponentError> {
        self.get(component)?;
        let (column, row) =
            self.store.column_of(self.entity(), component).expect("the value was just read");
        column.page().mark_changed(row, self.store.tick());
        // SAFETY: a `&mut DynamicRow` is only lent out while the store is borrowed exclusively,
        // and the result keeps the row borrowed.
        Ok(unsafe { ColumnMut::new(column) }.into_bytes(row..row + 1).expect("it is plain bytes"))
    }
}
