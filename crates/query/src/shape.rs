//! A query's demands as plain data, for matching tables and for finding conflicts.

use alloc::vec::Vec;

use shoal_colstore::Table;
use shoal_ids::ComponentId;

/// What a query accesses, and what it asks of an entity.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Shape {
    /// Components that it reads, optional ones included.
    pub reads: Vec<ComponentId>,
    /// Components that it writes, optional ones included.
    pub writes: Vec<ComponentId>,
    /// Components whose row stamps it reads.
    pub watched_rows: Vec<ComponentId>,
    /// Components whose page marks it reads. Rows that it does not match can share those pages.
    pub watched_pages: Vec<ComponentId>,
    /// Components that every match has.
    pub required: Vec<Need>,
    /// Components that no match has.
    pub excluded: Vec<Need>,
    /// For each `Or`, the demands of which one must hold. Their accesses are listed above.
    pub alternatives: Vec<Vec<Shape>>,
}

/// A component that is required or excluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Need {
    /// Which component.
    pub component: ComponentId,
    /// Whether it lives outside the archetypes.
    pub sparse: bool,
}

impl Shape {
    /// Whether any row of `table` can match.
    pub(crate) fn admits(&self, table: &Table) -> bool {
        let has = |need: &Need| table.page_of(need.component).is_some();
        self.required.iter().all(|need| need.sparse || has(need))
            && !self.excluded.iter().any(has)
            && self.alternatives.iter().all(|any| any.iter().any(|shape| shape.admits(table)))
    }

    /// Describes a part that need not hold: takes over its accesses, and gives back its demands.
    pub(crate) fn branch(&mut self, describe: &dyn Fn(&mut Shape)) -> Shape {
        let mut branch = Shape::default();
        describe(&mut branch);
        self.reads.append(&mut branch.reads);
        self.writes.append(&mut branch.writes);
        self.watched_rows.append(&mut branch.watched_rows);
        self.watched_pages.append(&mut branch.watched_pages);
        branch
    }
}
