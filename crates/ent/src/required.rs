//! Making the values of required components, for edits of many entities.

use alloc::vec::Vec;

use shoal_chunk::Page;
use shoal_comp::__private::Required;
use shoal_comp::{BundleId, ComponentKey};
use shoal_ids::{ComponentId, Entity, Tick};

use crate::{Selection, Store, Values};

/// What the rows of one chunk lack of all that a bundle requires.
pub(crate) struct Completion {
    /// The bundle's own components, followed by those of `columns`.
    pub(crate) bundle: BundleId,
    columns: Vec<Values>,
    /// Sparse components, which only some rows may lack: those rows' entities, and their values.
    sparse: Vec<(Vec<Entity>, Values)>,
}

impl Completion {
    /// Takes the pages of the bundle's `own` values, and adds those of the required ones.
    pub(crate) fn pages(&mut self, own: &mut [Option<Page>]) -> Vec<Option<Page>> {
        let required = self.columns.drain(..).map(|values| Some(values.into_page()));
        own.iter_mut().map(Option::take).chain(required).collect()
    }
}

impl Store {
    /// A column of `rows` values for each component that those of `keys` require.
    #[doc(hidden)]
    #[track_caller]
    pub fn required_values(&mut self, keys: &[ComponentKey], rows: usize) -> Vec<Values> {
        let parts: Vec<_> = keys.iter().map(|&key| (self.register_key(key), 0)).collect();
        let bundle = self.registry.register_parts(&parts);
        self.complete_spawn(bundle, rows).columns
    }

    /// Registers the type that `key` stands for, and all that it requires.
    #[doc(hidden)]
    #[track_caller]
    pub fn register_with_required(&mut self, key: ComponentKey) -> ComponentId {
        let id = self.register_key(key);
        self.registry.register_parts(&[(id, 0)]);
        id
    }

    /// All that `rows` new entities of `bundle` require.
    pub(crate) fn complete_spawn(&mut self, bundle: BundleId, rows: usize) -> Completion {
        let required = self.registry.bundle(bundle).required.clone();
        let columns: Vec<_> = required.iter().map(|required| self.make(required, rows)).collect();
        Completion { bundle: self.extended(bundle, &columns), columns, sparse: Vec::new() }
    }

    /// What each chunk of the selection will lack once it has lost `remove` and gained `add`.
    pub(crate) fn complete_selection(
        &mut self,
        selection: &Selection,
        remove: BundleId,
        add: BundleId,
    ) -> Vec<Completion> {
        if self.registry.bundle(add).required.is_empty() {
            return Vec::new();
        }
        let required = self.registry.bundle(add).required.clone();
        let picks = selection.picks(self).iter();
        let complete = |pick: &shoal_bulk::Pick| {
            let (mut columns, mut sparse) = (Vec::new(), Vec::new());
            for required @ (component, _) in &required {
                let mut removed = self.registry.bundle(remove).parts.iter();
                let is_removed = removed.any(|part| part.component == *component);
                let lacks = |entity: &Entity| is_removed || !self.has_by_id(*entity, *component);
                let entities = self.rows.arena()[pick.chunk()].entities();
                if !self.registry.descriptor(*component).storage().is_table() {
                    let owners: Vec<_> =
                        pick.mask().iter().map(|row| entities[row]).filter(lacks).collect();
                    let values = self.make(required, owners.len());
                    sparse.push((owners, values));
                } else if entities.first().is_some_and(lacks) {
                    columns.push(self.make(required, pick.count()));
                }
            }
            Completion { bundle: self.extended(add, &columns), columns, sparse }
        };
        picks.map(complete).collect()
    }

    /// Inserts a completion's sparse values.
    ///
    /// # Safety
    /// No entity has died since the completion was made.
    pub(crate) unsafe fn insert_required_sparse(&mut self, completion: Completion, now: Tick) {
        for (owners, values) in completion.sparse {
            let (component, page) = (values.component(), values.into_page());
            for (row, entity) in owners.into_iter().enumerate() {
                // SAFETY: the entity is alive, and the page's values were given up, one for each.
                unsafe {
                    self.insert_sparse(entity, component, page.row(row), page.kind().size(), now)
                };
            }
            self.rows.arena_mut().pool_mut().give(page);
        }
    }

    /// Returns the pages that no chunk has taken.
    pub(crate) fn pool_pages(&mut self, pages: Vec<Option<Page>>) {
        pages.into_iter().flatten().for_each(|page| self.rows.arena_mut().pool_mut().give(page));
    }

    fn make(&mut self, (component, required): &(ComponentId, Required), rows: usize) -> Values {
        let (descriptor, pool) =
            (self.registry.descriptor(*component), self.rows.arena_mut().pool_mut());
        let mut values = Values::from_pool(*component, descriptor, rows, pool);
        while values.len < rows {
            // SAFETY: the page is of the required type, and has room for `rows`.
            unsafe { required.write(values.page.row(values.len)) };
            values.len += 1;
        }
        values
    }

    fn extended(&mut self, bundle: BundleId, columns: &[Values]) -> BundleId {
        let own = self.registry.bundle(bundle).parts.iter().map(|part| part.component);
        let parts: Vec<_> =
            own.chain(columns.iter().map(Values::component)).map(|id| (id, 0)).collect();
        self.registry.register_parts(&parts)
    }
}
