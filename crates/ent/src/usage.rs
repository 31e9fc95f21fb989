//! Where a store's rows and memory are, table by table.

use alloc::vec::Vec;
use core::fmt;

use shoal_chunk::Page;
use shoal_colstore::Table;
use shoal_comp::Descriptor;

use crate::Store;

/// The archetypes and sparse sets that have rows. It displays as a table.
#[derive(Clone, Debug)]
pub struct StorageInfo<'a> {
    tables: Vec<TableInfo<'a>>,
    pooled_bytes: usize,
}

/// One archetype or sparse set.
#[derive(Clone, Debug)]
pub struct TableInfo<'a> {
    components: Vec<&'a Descriptor>,
    rows: usize,
    chunks: usize,
    capacity: usize,
    bytes: usize,
}

impl Store {
    /// The rows, chunks and bytes of each archetype and sparse set.
    ///
    /// It visits every page.
    ///
    /// ```
    /// # use shoal_ent::*;
    /// # use shoal_macros::Component;
    /// # #[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
    /// # struct Hp(u32);
    /// # let mut store = Store::new();
    /// store.spawn_batch([Hp(1); 5_000], &mut Vec::new());
    /// let storage = store.inspect_storage();
    /// assert_eq!((storage.tables()[0].rows(), storage.tables()[0].chunks()), (5_000, 2));
    /// ```
    pub fn inspect_storage(&self) -> StorageInfo<'_> {
        let catalog = self.rows.catalog();
        let archetypes = catalog.occupied(&self.registry).into_iter().map(|id| &catalog[id]);
        let sets = self.sparse.iter().map(|set| set.table()).filter(|table| !table.is_empty());
        StorageInfo {
            tables: archetypes.chain(sets).map(|table| self.measure(table)).collect(),
            pooled_bytes: self.rows.arena().pool().bytes(),
        }
    }

    fn measure(&self, table: &Table) -> TableInfo<'_> {
        let chunks = || table.chunks().iter().map(|&id| &self.rows.arena()[id]);
        let components = table.columns().iter().map(|column| column.component());
        TableInfo {
            components: components.map(|id| self.registry.descriptor(id)).collect(),
            rows: table.len(),
            chunks: table.chunks().len(),
            capacity: chunks().map(|chunk| chunk.capacity()).sum(),
            bytes: chunks().flat_map(|chunk| chunk.pages()).map(Page::bytes).sum(),
        }
    }
}

impl<'a> StorageInfo<'a> {
    /// The archetypes in visiting order, then the sparse sets.
    pub fn tables(&self) -> &[TableInfo<'a>] {
        &self.tables
    }

    /// The bytes of freed pages that are kept for reuse, which `shrink` returns.
    pub fn pooled_bytes(&self) -> usize {
        self.pooled_bytes
    }
}

impl<'a> TableInfo<'a> {
    /// The component of each column.
    pub fn components(&self) -> &[&'a Descriptor] {
        &self.components
    }

    /// Whether this is a sparse set, whose entities also count in their archetypes.
    pub fn is_sparse(&self) -> bool {
        self.components.first().is_some_and(|descriptor| !descriptor.storage().is_table())
    }

    /// The number of entities.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of chunks that they are in.
    pub fn chunks(&self) -> usize {
        self.chunks
    }

    /// How many rows those chunks have room for.
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The bytes of those chunks' pages: handles, values and stamps, but not what values point to.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

impl fmt::Display for StorageInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "     rows  chunks  fill        bytes  components")?;
        for table @ TableInfo { rows, chunks, capacity, bytes, components } in &self.tables {
            let fill = (*rows as u64 * 100).checked_div(*capacity as u64).unwrap_or(0);
            let names: Vec<_> = components.iter().map(|column| column.short_name()).collect();
            let note = match table.is_sparse() {
                true => " (sparse)",
                false if names.is_empty() => "(none)",
                false => "",
            };
            writeln!(f, "{rows:9} {chunks:7} {fill:4}% {bytes:12}  {}{note}", names.join(", "))?;
        }
        let bytes: usize = self.tables.iter().map(TableInfo::bytes).sum();
        write!(f, "{bytes} bytes in tables, {} in the page pool", self.pooled_bytes)
    }
}
