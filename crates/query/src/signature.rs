//! A query's accesses and requirements as plain data, for matching tables and for finding conflicts.

use alloc::vec::Vec;

use shoal_colstore::Table;
use shoal_ids::ComponentId;

/// What a query accesses, and what it asks of an entity.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Signature {
    /// Components that the query reads, optional ones included.
    pub reads: Vec<ComponentId>,
    /// Components that the query writes, optional ones included.
    pub writes: Vec<ComponentId>,
    /// Components whose row stamps the query reads.
    pub watched_rows: Vec<ComponentId>,
    /// Components whose page marks the query reads. Rows that it does not match can share those pages.
    pub watched_pages: Vec<ComponentId>,
    /// Components that the query reads at either end of a link, on entities that need not match it.
    pub linked_reads: Vec<ComponentId>,
    /// Components that every match has.
    pub required: Vec<Requirement>,
    /// Components that no match has.
    pub excluded: Vec<Requirement>,
    /// For each `Or`, the signatures of which one must hold. Their accesses are listed above.
    pub alternatives: Vec<Vec<Signature>>,
}

/// A component that is required or excluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirement {
    /// Which component.
    pub component: ComponentId,
    /// Whether the component lives outside the archetypes.
    pub sparse: bool,
}

impl Signature {
    /// Whether any row of `table` can match.
    pub(crate) fn may_match(&self, table: &Table) -> bool {
        let has = |requirement: &Requirement| table.page_of(requirement.component).is_some();
        self.required.iter().all(|requirement| requirement.sparse || has(requirement))
            && !self.excluded.iter().any(has)
            && self
                .alternatives
                .iter()
                .all(|any| any.iter().any(|signature| signature.may_match(table)))
    }

    /// Describes a part that need not hold: takes over its accesses, and gives back its requirements.
    pub(crate) fn branch(&mut self, describe: &dyn Fn(&mut Signature)) -> Signature {
        let mut branch = Signature::default();
        describe(&mut branch);
        self.reads.append(&mut branch.reads);
        self.writes.append(&mut branch.writes);
        self.watched_rows.append(&mut branch.watched_rows);
        self.linked_reads.append(&mut branch.linked_reads);
        self.watched_pages.append(&mut branch.watched_pages);
        branch
    }
}
