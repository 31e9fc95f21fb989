//! One way to read all of a store, whether it is live or a snapshot.

use alloc::vec::Vec;

use shoal_chunk::{Page, PagePool};
use shoal_colstore::{ColumnRef, Table};
use shoal_comp::{Descriptor, Registry, StorageKind};
use shoal_ids::{CHUNK_ROWS, ComponentId, Entity, IdPool, Tick};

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

/// [`Contents`] with the free list in pages, which is how snapshots share it.
#[derive(Debug)]
#[non_exhaustive]
pub struct PagedContents<'a> {
    /// As in [`Contents`].
    pub registry: &'a Registry,
    /// How many slots the id pool has ever used.
    pub slots: u32,
    /// The full pages of the free list, each with its identity.
    pub free_pages: Vec<(u64, &'a [Entity])>,
    /// The rest of the free list.
    pub free_rest: &'a [Entity],
    /// As in [`Contents`].
    pub reserved: &'a [Entity],
    /// As in [`Contents`].
    pub tables: Vec<TableView<'a>>,
    /// As in [`Contents`].
    pub sparse_sets: Vec<TableView<'a>>,
}

impl<'a> Contents<'a> {
    /// The archetypes and the sparse sets, as [`Delta`](crate::Delta) takes them.
    #[doc(hidden)]
    pub fn rows(&self) -> [&[TableView<'a>]; 2] {
        [&self.tables, &self.sparse_sets]
    }
}

impl<'a> PagedContents<'a> {
    /// The archetypes and the sparse sets, as [`Delta`](crate::Delta) takes them.
    pub fn rows(&self) -> [&[TableView<'a>]; 2] {
        [&self.tables, &self.sparse_sets]
    }

    pub(crate) fn with_pool(self, id_pool: &'a IdPool) -> Contents<'a> {
        let Self { registry, reserved, tables, sparse_sets, .. } = self;
        Contents { registry, id_pool, reserved, tables, sparse_sets }
    }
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
    ids: &'a Page,
}

/// One component's values in one chunk.
#[derive(Clone, Copy, Debug)]
pub struct ColumnView<'a> {
    values: ColumnRef<'a>,
    descriptor: &'a Descriptor,
}

impl<'a> ColumnView<'a> {
    /// # Safety
    /// The page holds `len` values of the descriptor's type, which nothing writes during `'a`.
    pub(crate) unsafe fn new(page: &'a Page, len: usize, descriptor: &'a Descriptor) -> Self {
        // SAFETY: the caller makes the same promise.
        Self { values: unsafe { ColumnRef::new(page, len, descriptor.type_id()) }, descriptor }
    }

    /// The component.
    pub fn component(&self) -> ComponentId {
        self.values.page().kind().component()
    }

    /// Its descriptor.
    pub fn descriptor(&self) -> &'a Descriptor {
        self.descriptor
    }

    /// The values, if they are `T`s.
    #[inline]
    pub fn as_slice<T: 'static>(&self) -> Option<&'a [T]> {
        self.values.as_slice()
    }

    /// The values' bytes, if the component was defined at run time.
    pub fn as_bytes(&self) -> Option<&'a [u8]> {
        self.values.bytes(self.values.rows())
    }

    /// When the value in `row` was added and last written, if the component is tracked.
    #[inline]
    pub fn stamps(&self, row: usize) -> Option<(Tick, Tick)> {
        let stamps = self.values.page().stamps().filter(|_| self.values.rows().contains(&row))?;
        Some((stamps.added(row), stamps.changed(row)))
    }

    /// A tick no earlier than the last write.
    pub fn written(&self) -> Tick {
        self.values.page().written()
    }

    /// Columns that have the same identity have the same values. One that was written since the
    /// last snapshot or hash has none.
    pub fn identity(&self) -> Option<u64> {
        identity(self.values.page())
    }

    /// The [identity](Self::identity), which is made if the column has none.
    #[doc(hidden)]
    pub fn identify(&self) -> u64 {
        self.values.page().identify()
    }

    /// Clones the values and their stamps.
    pub fn to_values(&self) -> Result<Values, SnapshotError> {
        self.clone_with(&mut PagePool::new())
    }

    /// Clones the values of the rows that `keep` accepts, without their stamps.
    #[doc(hidden)]
    pub fn clone_where(&self, keep: &dyn Fn(usize) -> bool) -> Result<Values, SnapshotError> {
        let mut values = self.room_for_clones(&mut PagePool::new())?;
        for row in self.values.rows().filter(|&row| keep(row)) {
            values.extend_cloned(self.values, self.descriptor, row..row + 1);
        }
        Ok(values)
    }

    /// Clones the values, their stamps and the tick of the last write.
    pub(crate) fn clone_with(&self, pool: &mut PagePool) -> Result<Values, SnapshotError> {
        let (mut values, source) = (self.room_for_clones(pool)?, self.values.page());
        values.extend_cloned(self.values, self.descriptor, self.values.rows());
        if source.stamps().is_some() {
            self.values.rows().for_each(|row| values.page.copy_stamps(row, source, row));
        }
        values.page.set_written(source.written());
        Ok(values)
    }

    fn room_for_clones(&self, pool: &mut PagePool) -> Result<Values, SnapshotError> {
        if !self.descriptor.is_cloneable() {
            return Err(SnapshotError::not_clone(self.descriptor.type_name()));
        }
        Ok(Values::from_pool(self.component(), self.descriptor, self.values.rows().len(), pool))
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
        let descriptor = |page: &Page| registry.descriptor(page.kind().component());
        // SAFETY: the caller vouches for the handles, and for the values of each column.
        unsafe {
            let entities = core::slice::from_raw_parts(ids.data().cast(), len);
            let columns = pages.map(|page| ColumnView::new(page, len, descriptor(page))).collect();
            Self { entities, identity: identity(ids), moved, columns, ids }
        }
    }

    /// The identity of `entities`, which is made if they have none.
    #[doc(hidden)]
    pub fn identify(&self) -> u64 {
        self.ids.identify()
    }
}

fn identity(page: &Page) -> Option<u64> {
    Some(page.identity()).filter(|&identity| identity != 0)
}

impl Store {
    /// A view of everything but the transient components.
    ///
    /// It costs a small allocation for each chunk, and copies no value.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// store.spawn_batch((0..3).map(Hp), &mut Vec::new());
    /// let contents = store.contents();
    /// let column = &contents.tables[0].chunks[0].columns[0];
    /// assert_eq!(column.as_slice::<Hp>(), Some(&[Hp(0), Hp(1), Hp(2)][..]));
    /// ```
    pub fn contents(&self) -> Contents<'_> {
        self.paged_contents().with_pool(self.id_pool())
    }

    /// As [`contents`](Self::contents), with the free list in pages.
    #[doc(hidden)]
    pub fn paged_contents(&self) -> PagedContents<'_> {
        let view = |table| self.view_table(table);
        let catalog = self.rows.catalog();
        let (pages, free_rest) = self.id_pool().free_list().as_chunks::<CHUNK_ROWS>();
        let identities = self.ids.get().identities().iter().copied();
        PagedContents {
            registry: &self.registry,
            slots: self.id_pool().slots(),
            free_pages: identities.zip(pages.iter().map(|page| &page[..])).collect(),
            free_rest,
            reserved: self.reserved(),
            tables: catalog
                .occupied(&self.registry)
                .into_iter()
                .map(|id| view(&catalog[id]))
                .collect(),
            sparse_sets: self.non_transient_sets().map(view).collect(),
        }
    }

    /// A view of one of this store's tables.
    pub(crate) fn view_table(&self, table: &Table) -> TableView<'_> {
        let chunks = table.chunks().iter().map(|&id| {
            let chunk = &self.rows.arena()[id];
            chunk.clear_stale_identities();
            // SAFETY: the chunk's rows are written, and the store stays borrowed.
            unsafe {
                ChunkView::new(&self.registry, chunk.pages().iter(), chunk.len(), chunk.moved())
            }
        });
        TableView::new(chunks.collect())
    }

    /// The sparse sets that have rows and are not transient.
    pub(crate) fn non_transient_sets(&self) -> impl Iterator<Item = &Table> {
        let kept = self.sparse.iter().filter(|set| !self.is_transient(set.column().component()));
        kept.map(|set| set.table()).filter(|table| !table.is_empty())
    }

    pub(crate) fn is_transient(&self, component: ComponentId) -> bool {
        self.registry.descriptor(component).storage() == StorageKind::Transient
    }
}
