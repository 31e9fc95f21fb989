//! The tables of one store, and the indexes over them.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cmp::Ordering;
use core::ops::{Index, IndexMut};

use hashbrown::HashMap;
use shoal_colstore::{Arena, Column, Table, push_with_slow_growth};
use shoal_comp::__private::FlatMap;
use shoal_comp::{BundleId, Registry};
use shoal_ids::{ComponentId, TableId};

use crate::Transition;

/// A source table, the bundle removed and the bundle added.
type EdgeKey = (u32, u32, u32);

const NO_EDGE: EdgeKey = (u32::MAX, u32::MAX, u32::MAX);

/// One table for each set of components that has been used. Use it with one registry only.
///
/// A table's columns are ordered by name, with the tags last. Tables are only appended, until
/// [`shrink`](Self::shrink) starts a new [`generation`](Self::generation).
#[derive(Debug)]
pub struct Catalog {
    tables: Vec<Table>,
    edges: FlatMap<EdgeKey>,
    /// The last edge that removed something, and the last that did not. A hit is only a predicted
    /// branch, so the move can start before the entity's address has even been loaded.
    recent: [(EdgeKey, u32); 2],
    transitions: Vec<Transition>,
    /// Keyed by the components in the order of their ids.
    by_components: HashMap<Box<[ComponentId]>, TableId>,
    with_component: Vec<Vec<TableId>>,
    generation: u64,
}

/// A cached [`Transition`], good until the catalog shrinks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeId(u32);

impl Catalog {
    /// The table of entities with no components, which always exists.
    pub const ROOT: TableId = TableId::new(0);

    /// A catalog of the root table alone.
    pub fn new() -> Self {
        let mut catalog = Self::without_tables(0);
        catalog.push(Table::new(Self::ROOT, []));
        catalog
    }

    /// Every table, by id.
    #[inline(always)]
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The tables that have `component`, in the order of their ids.
    pub fn tables_with(&self, component: ComponentId) -> &[TableId] {
        self.with_component.get(component.index()).map_or(&[], Vec::as_slice)
    }

    /// Changes whenever table ids do.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The visiting order of two tables, which depends on their components' names alone.
    pub fn compare(&self, registry: &Registry, a: TableId, b: TableId) -> Ordering {
        let (a, b) = (self[a].columns(), self[b].columns());
        let differing = a.iter().zip(b).find(|(a, b)| a.component() != b.component());
        differing
            .map_or(a.len().cmp(&b.len()), |(a, b)| registry.compare(a.component(), b.component()))
    }

    /// The tables that have rows, in visiting order.
    pub fn occupied(&self, registry: &Registry) -> Vec<TableId> {
        let occupied = self.tables.iter().filter(|table| !table.is_empty());
        let mut ids: Vec<_> = occupied.map(Table::id).collect();
        self.sort(registry, &mut ids);
        ids
    }

    /// Puts tables in visiting order, which is quick where most of them are in order already.
    #[doc(hidden)]
    pub fn sort(&self, registry: &Registry, tables: &mut [TableId]) {
        tables.sort_by(|&a, &b| self.compare(registry, a, b));
    }

    /// The table of exactly these components, which is made if it is new.
    ///
    /// Repeats and sparse components are ignored.
    ///
    /// This sorts the list and hashes it. [`edge`](Self::edge) is quicker for a repeated edit.
    ///
    /// ```
    /// # use std::alloc::Layout;
    /// # use shoal_arch::Catalog;
    /// # use shoal_comp::{Descriptor, Registry, StorageKind};
    /// let (mut registry, mut catalog) = (Registry::new(), Catalog::new());
    /// let [a, b] = ["a", "b"].map(|name| {
    ///     let tag = Descriptor::dynamic(name, Layout::new::<()>(), StorageKind::Table);
    ///     registry.define_component(tag).unwrap()
    /// });
    /// assert_eq!(catalog.table_of(&registry, vec![a, b]), catalog.table_of(&registry, vec![b, a, b]));
    /// ```
    pub fn table_of(&mut self, registry: &Registry, mut components: Vec<ComponentId>) -> TableId {
        components.retain(|&id| registry.descriptor(id).storage().is_table());
        components.sort_unstable();
        components.dedup();
        if let Some(&id) = self.by_components.get(components.as_slice()) {
            return id;
        }
        let mut columns: Box<[Column]> =
            components.iter().map(|&id| Column::new(id, registry.descriptor(id))).collect();
        columns.sort_unstable_by(|a, b| {
            let tags_last = a.kind().is_tag().cmp(&b.kind().is_tag());
            tags_last.then_with(|| registry.compare(a.component(), b.component()))
        });
        self.push(Table::new(TableId::new(self.tables.len() as u32), columns))
    }

    /// The edge from `source` for a row that loses `remove` and gains `add`.
    ///
    /// A component that is in both is overwritten.
    #[inline(always)]
    pub fn edge(
        &mut self,
        registry: &Registry,
        source: TableId,
        remove: BundleId,
        add: BundleId,
    ) -> EdgeId {
        let key = (source.index() as u32, remove.index() as u32, add.index() as u32);
        let slot = usize::from(remove == BundleId::EMPTY);
        if self.recent[slot].0 != key {
            let known = self.edges.get(key);
            let edge =
                known.unwrap_or_else(|| self.create_edge(registry, key, source, remove, add));
            self.recent[slot] = (key, edge);
        }
        EdgeId(self.recent[slot].1)
    }

    /// What an edge does.
    #[inline(always)]
    pub fn transition(&self, edge: EdgeId) -> &Transition {
        &self.transitions[edge.0 as usize]
    }

    /// What an edge does, and the tables to do it to.
    #[doc(hidden)]
    #[inline(always)]
    pub fn transition_and_tables(&mut self, edge: EdgeId) -> (&Transition, &mut [Table]) {
        (&self.transitions[edge.0 as usize], &mut self.tables)
    }

    /// Shrinks every table, and forgets the empty ones and all edges.
    pub fn shrink(&mut self, arena: &mut Arena) {
        let old = core::mem::replace(self, Self::without_tables(self.generation + 1));
        for mut table in old.tables {
            table.shrink(arena);
            if !table.is_empty() || table.id() == Self::ROOT {
                table.renumber(arena, TableId::new(self.tables.len() as u32));
                self.push(table);
            }
        }
    }

    fn without_tables(generation: u64) -> Self {
        Self {
            tables: Vec::new(),
            edges: FlatMap::new(NO_EDGE),
            recent: [(NO_EDGE, 0); 2],
            transitions: Vec::new(),
            by_components: HashMap::new(),
            with_component: Vec::new(),
            generation,
        }
    }

    fn push(&mut self, table: Table) -> TableId {
        let id = table.id();
        let mut components: Box<[_]> = table.columns().iter().map(Column::component).collect();
        components.sort_unstable();
        for component in &components {
            if self.with_component.len() <= component.index() {
                self.with_component.resize_with(component.index() + 1, Vec::new);
            }
            self.with_component[component.index()].push(id);
        }
        self.by_components.insert(components, id);
        push_with_slow_growth(&mut self.tables, table);
        id
    }

    #[cold]
    #[inline(never)]
    fn create_edge(
        &mut self,
        registry: &Registry,
        key: EdgeKey,
        source: TableId,
        remove: BundleId,
        add: BundleId,
    ) -> u32 {
        let parts = |bundle| registry.bundle(bundle).parts.iter().map(|part| part.component);
        let present = self[source].columns().iter().map(Column::component);
        let kept = present.filter(|&id| parts(remove).all(|removed| removed != id));
        let components = kept.chain(parts(add)).collect();
        let target = self.table_of(registry, components);
        let transition = Transition::new(registry, &self[source], &self[target], add);
        push_with_slow_growth(&mut self.transitions, transition);
        let index = self.transitions.len() as u32 - 1;
        self.edges.insert(key, index);
        index
    }
}

impl Default for Catalog {
    fn default() -> Self {
        Self::new()
    }
}

impl Index<TableId> for Catalog {
    type Output = Table;

    #[inline(always)]
    fn index(&self, id: TableId) -> &Table {
        &self.tables[id.index()]
    }
}

impl IndexMut<TableId> for Catalog {
    #[inline(always)]
    fn index_mut(&mut self, id: TableId) -> &mut Table {
        &mut self.tables[id.index()]
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec;
    use core::alloc::Layout;

    use shoal_comp::{Descriptor, StorageKind};

    use super::*;

    #[test]
    fn tables_are_ordered_by_name_whatever_was_registered_first() {
        for names in [["a", "b"], ["b", "a"]] {
            let mut registry = Registry::new();
            for name in names {
                let descriptor = Descriptor::dynamic(name, Layout::new::<u8>(), StorageKind::Table);
                registry.define_component(descriptor).unwrap();
            }
            let [a, b] = ["a", "b"].map(|name| registry.id_of_name(name).unwrap());
            let mut catalog = Catalog::new();
            let [only_b, both, only_a] =
                [vec![b], vec![b, a], vec![a]].map(|set| catalog.table_of(&registry, set));
            let mut ids = [only_b, both, only_a];
            ids.sort_by(|&x, &y| catalog.compare(&registry, x, y));
            assert_eq!(ids, [only_a, both, only_b]);
        }
    }
}
