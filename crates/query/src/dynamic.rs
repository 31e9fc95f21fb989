//! Queries that are put together at run time, from component ids.

use shoal_chunk::{Chunk, Page};
use shoal_ent::{ComponentError, Selection, Store};
use shoal_ids::{ComponentId, Entity};

use crate::Host;
use crate::matches::Matches;
use crate::shape::{Need, Shape};
use crate::walk::{Chunks, Lead};

/// The entities that have some components and lack others, in the order of a typed query.
///
/// Any component can be named. Those that were defined at run time can be read and written.
#[derive(Clone, Debug)]
pub struct DynamicQuery {
    shape: Shape,
    matches: Matches,
    store: u64,
}

/// One match of a [`DynamicQuery`].
#[derive(Debug)]
pub struct DynamicRow<'w> {
    store: &'w Store,
    chunk: &'w Chunk,
    row: usize,
}

impl DynamicQuery {
    /// A query of `world` for entities that have all of `with` and none of `without`.
    pub fn new(
        world: &impl Host,
        with: &[ComponentId],
        without: &[ComponentId],
    ) -> Result<Self, ComponentError> {
        let store = world.host_store();
        let need = |&component: &ComponentId| {
            let descriptor =
                store.registry().get(component).ok_or(ComponentError::Unregistered(component))?;
            Ok(Need { component, sparse: !descriptor.storage().is_table() })
        };
        let required = with.iter().map(need).collect::<Result<_, ComponentError>>()?;
        let excluded = without.iter().map(need).collect::<Result<_, ComponentError>>()?;
        let shape = Shape { required, excluded, ..Shape::default() };
        Ok(Self { shape, matches: Matches::default(), store: store.id() })
    }

    /// Calls `visit` for each match, to read.
    ///
    /// # Panics
    /// If `world` is not the query's, since ids mean nothing elsewhere. The others do too.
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

    /// Makes `selection` the matches.
    #[track_caller]
    pub fn select_into(&mut self, store: &Store, selection: &mut Selection) {
        store.start_selection(selection);
        self.walk(store, &mut |row| store.select_more(&[row.entity()], selection));
    }

    /// Only a caller that borrows the store exclusively may pass the `&mut DynamicRow` on.
    #[track_caller]
    fn walk(&mut self, store: &Store, visit: &mut dyn FnMut(&mut DynamicRow<'_>)) {
        assert!(
            self.store == store.id(),
            "this dynamic query was made for another world; make a new one"
        );
        if !self.matches.is_current(store) {
            self.matches.update(store, &self.shape);
        }
        let mut lead = Lead::new(store);
        for need in &self.shape.required {
            lead.require(need.component, store.registry().descriptor(need.component).storage());
        }
        let chunks =
            lead.chunks().unwrap_or_else(|| Chunks::of_tables(store, self.matches.tables()));
        for &entity in chunks.flat_map(|(_, chunk)| chunk.entities()) {
            let Some(at) = store.rows().book().get(entity) else { continue };
            let mut row =
                DynamicRow { store, chunk: &store.rows().arena()[at.chunk()], row: at.row() };
            let has = |need: &Need| row.find(need.component, need.sparse).is_some();
            if self.shape.required.iter().all(has) && !self.shape.excluded.iter().any(has) {
                visit(&mut row);
            }
        }
    }
}

impl DynamicRow<'_> {
    /// The entity.
    pub fn entity(&self) -> Entity {
        self.chunk.entities()[self.row]
    }

    /// The bytes of any run-time component that the entity has.
    pub fn get(&self, component: ComponentId) -> Result<&[u8], ComponentError> {
        self.store.get_by_id(self.entity(), component)
    }

    /// The bytes of any run-time component that the entity has, to write.
    pub fn get_mut(&mut self, component: ComponentId) -> Result<&mut [u8], ComponentError> {
        let len = self.get(component)?.len();
        let sparse = !self.store.registry().descriptor(component).storage().is_table();
        let (page, row) = self.find(component, sparse).expect("it was just read");
        page.mark_changed(row, self.store.tick());
        // SAFETY: these are the plain bytes just read. A `&mut DynamicRow` is only lent out while
        // the store is borrowed exclusively, and the result keeps it borrowed.
        Ok(unsafe { core::slice::from_raw_parts_mut(page.row(row), len) })
    }

    fn find(&self, component: ComponentId, sparse: bool) -> Option<(&Page, usize)> {
        if sparse {
            self.store.sparse_sets().get(component)?.find(self.store.rows().arena(), self.entity())
        } else {
            Some((self.chunk.page(component)?, self.row))
        }
    }
}
