//! One way to read all of a store, whether it is live or a snapshot.

use alloc::vec::Vec;
use core::any::TypeId;

use shoal_chunk::{Page, PagePool};
use shoal_colstore::Table;
use shoal_comp::{Descriptor, Registry, StorageKind};
use shoal_ids::{ComponentId, Entity, IdPool, Tick};

use crate::{SnapshotError, Store, Values};

/// Every row of a store, in visiting order. Transient components are left out.
#[derive(Debug)]
#[non_exhaustive]
pub struct Contents<'a> {
    /// The components' descriptors.
    pub registry: &'a Registry,
    /// The pool that handles come from.
    pub id_pool: &'a IdPool,
    /// The handles that are reserved but not yet alive.
    pub reserved: &'a [Entity],
    /// The archetypes that have rows. Every live entity is in exactly one.
    pub tables: Vec<TableView<'a>>,
    /// The sparse sets that have rows, by name. Each has one column.
    pub sparse_sets: Vec<TableView<'a>>,
}

/// One archetype or sparse set.
#[derive(Debug)]
#[non_exhaustive]
pub struct TableView<'a> {
    /// The component of each column, in an order that depends on names alone.
    pub components: Vec<ComponentId>,
    /// The chunks, of which there is at least one.
    pub chunks: Vec<ChunkView<'a>>,
}

/// One chunk.
#[derive(Debug)]
#[non_exhaustive]
pub struct ChunkView<'a> {
    /// The entity of each row.
    pub entities: &'a [Entity],
    /// As [`ColumnView::identity`], for `entities`.
    pub identity: Option<u64>,
    /// When rows last came or went.
    pub moved: Tick,
    /// The columns, in the order of the table's components.
    pub columns: Vec<ColumnView<'a>>,
}

/// One component's values in one chunk.
#[derive(Clone, Copy, Debug)]
pub struct ColumnView<'a> {
    /// Holds `len` values of the descriptor's type, which nothing writes during `'a`.
    pub(crate) page: &'a Page,
    pub(crate) len: usize,
    pub(crate) descriptor: &'a Descriptor,
}

impl<'a> ColumnView<'a> {
    /// The component.
    pub fn component(&self) -> ComponentId {
        self.page.kind().component()
    }

    /// Its descriptor.
    pub fn descriptor(&self) -> &'a Descriptor {
        self.descriptor
    }

    /// The values, if they are `T`s.
    #[inline]
    pub fn as_slice<T: 'static>(&self) -> Option<&'a [T]> {
        let is_t = self.descriptor.type_id() == Some(TypeId::of::<T>());
        // SAFETY: the page holds `len` values of `T`, which nothing writes during `'a`.
        is_t.then(|| unsafe { core::slice::from_raw_parts(self.page.data().cast(), self.len) })
    }

    /// The values' bytes, if the component was defined at run time.
    pub fn as_bytes(&self) -> Option<&'a [u8]> {
        let len = self.len * self.page.kind().size();
        // SAFETY: such a component's bytes are all written, and nothing writes them during `'a`.
        self.descriptor
            .type_id()
            .is_none()
            .then(|| unsafe { core::slice::from_raw_parts(self.page.data(), len) })
    }

    /// When the value in `row` was added and last written, if the component is tracked.
    #[inline]
    pub fn stamps(&self, row: usize) -> Option<(Tick, Tick)> {
        self.page
            .stamps()
            .filter(|_| row < self.len)
            .map(|stamps| (stamps.added(row), stamps.changed(row)))
    }

    /// A tick no earlier than the last write.
    pub fn written(&self) -> Tick {
        self.page.written()
    }

    /// Columns that have the same identity have the same values. One that was written since the
    /// last snapshot has none.
    pub fn identity(&self) -> Option<u64> {
        identity(self.page)
    }

    /// Clones the values and their stamps.
    pub fn to_values(&self) -> Result<Values, SnapshotError> {
        self.clone_with(&mut PagePool::new())
    }

    /// Clones the values of the rows that `keep` accepts, without their stamps.
    #[doc(hidden)]
    pub fn clone_where(&self, keep: &dyn Fn(usize) -> bool) -> Result<Values, SnapshotError> {
        if !self.descriptor.is_cloneable() {
            return Err(SnapshotError::not_clone(self.descriptor.type_name()));
        }
        let mut values = Values::new(self.component(), self.descriptor, self.len);
        for row in (0..self.len).filter(|&row| keep(row)) {
            let (from, to) = (self.page.row(row), values.page.row(values.len));
            // SAFETY: the row holds a value of that cloneable type, and there is room for them all.
            unsafe { self.descriptor.clone_values(from, to, 1) };
            values.len += 1;
        }
        Ok(values)
    }

    pub(crate) fn clone_with(&self, pool: &mut PagePool) -> Result<Values, SnapshotError> {
        if !self.descriptor.is_cloneable() {
            return Err(SnapshotError::not_clone(self.descriptor.type_name()));
        }
        // SAFETY: the page holds `len` values of that cloneable type, which nothing writes.
        Ok(unsafe { Values::cloned(self.page, self.len, self.descriptor, pool) })
    }

    /// Asks for the memory some way past `row`, which may be any address. A loop with many
    /// instructions to a row does not get far enough ahead by itself.
    #[doc(hidden)]
    #[inline(always)]
    pub fn prefetch_past<T>(row: *const T) {
        shoal_chunk::prefetch(row.cast::<u8>().wrapping_add(4096));
    }
}

impl<'a> TableView<'a> {
    pub(crate) fn new(chunks: Vec<ChunkView<'a>>) -> Self {
        let columns = chunks.iter().take(1).flat_map(|chunk| &chunk.columns);
        Self { components: columns.map(ColumnView::component).collect(), chunks }
    }
}

impl<'a> ChunkView<'a> {
    /// # Safety
    /// The first page holds `len` handles, and each other `len` values of its component in
    /// `registry`. Nothing writes them during `'a`.
    pub(crate) unsafe fn new(
        registry: &'a Registry,
        mut pages: impl Iterator<Item = &'a Page>,
        len: usize,
        moved: Tick,
    ) -> Self {
        let ids = pages.next().expect("a chunk starts with its ids");
        let column = |page: &'a Page| ColumnView {
            page,
            len,
            descriptor: registry.descriptor(page.kind().component()),
        };
        // SAFETY: the caller vouches for the handles.
        let entities = unsafe { core::slice::from_raw_parts(ids.data().cast(), len) };
        Self { entities, identity: identity(ids), moved, columns: pages.map(column).collect() }
    }
}

fn identity(page: &Page) -> Option<u64> {
    Some(page.link()).filter(|&link| link != 0)
}

impl Store {
    /// A view of everything but the transient components.
    pub fn contents(&self) -> Contents<'_> {
        let view = |table: &Table| {
            let chunks = table.chunks().iter().map(|&id| {
                let chunk = &self.rows.arena()[id];
                chunk.settle_links();
                // SAFETY: the chunk's rows are written, and the store stays borrowed.
                unsafe {
                    ChunkView::new(&self.registry, chunk.pages().iter(), chunk.len(), chunk.moved())
                }
            });
            TableView::new(chunks.collect())
        };
        let catalog = self.rows.catalog();
        Contents {
            registry: &self.registry,
            id_pool: self.id_pool(),
            reserved: self.reserved(),
            tables: catalog
                .occupied(&self.registry)
                .into_iter()
                .map(|id| view(&catalog[id]))
                .collect(),
            sparse_sets: self.lasting_sets().map(view).collect(),
        }
    }

    /// The sparse sets that have rows and are not transient.
    pub(crate) fn lasting_sets(&self) -> impl Iterator<Item = &Table> {
        let lasting = self.sparse.iter().filter(|set| !self.is_transient(set.column().component()));
        lasting.map(|set| set.table()).filter(|table| !table.is_empty())
    }

    pub(crate) fn is_transient(&self, component: ComponentId) -> bool {
        self.registry.descriptor(component).storage() == StorageKind::Transient
    }
}
