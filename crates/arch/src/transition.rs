//! How the columns of one table map onto those of another.

use alloc::boxed::Box;

use shoal_colstore::{Column, Table};
use shoal_comp::{BundleId, Registry};
use shoal_ids::{ComponentId, TableId};

/// What happens to a row that loses one bundle and gains another. Pages are counted from the ids.
#[derive(Debug)]
pub struct Transition {
    source: TableId,
    target: TableId,
    simple: bool,
    destinations: Box<[u32]>,
    placements: Box<[Placement]>,
    origins: Box<[Origin]>,
}

/// Where one component of the added bundle goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// Where the value starts in the bundle.
    pub offset: usize,
    /// The bytes in the value.
    pub size: u32,
    /// The page in the target, unless the component is sparse.
    pub page: Option<core::num::NonZeroU32>,
    /// Which component it is.
    pub component: ComponentId,
    /// Whether the source has the component too, whose value is overwritten.
    pub replaces: bool,
}

/// Where a page of the target gets its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// From this page of the source.
    Page(u32),
    /// From this component of the added bundle.
    Part(u32),
}

impl Transition {
    pub(crate) fn new(registry: &Registry, source: &Table, target: &Table, add: BundleId) -> Self {
        let parts = &registry.bundle(add).parts;
        let placements: Box<[Placement]> = (parts.iter())
            .map(|part| Placement {
                offset: part.offset,
                size: registry.descriptor(part.component).layout().size() as u32,
                page: target.page_of(part.component).and_then(|page| (page as u32).try_into().ok()),
                component: part.component,
                replaces: source.page_of(part.component).is_some(),
            })
            .collect();
        let origin = |component| match source.page_of(component) {
            Some(page) => Origin::Page(page as u32),
            None => {
                let part = parts.iter().position(|part| part.component == component);
                Origin::Part(part.expect("a new column comes from the bundle") as u32)
            }
        };
        let destination = |column: &Column| target.page_of(column.component()).unwrap_or(0) as u32;
        let simple = placements.iter().all(|placement| {
            let tracked = registry.descriptor(placement.component).is_tracked();
            placement.page.is_some() && !placement.replaces && !tracked
        });
        Self {
            source: source.id(),
            target: target.id(),
            simple,
            destinations: source.columns().iter().map(destination).collect(),
            placements,
            origins: target.columns().iter().map(|column| origin(column.component())).collect(),
        }
    }

    /// The table that the row leaves.
    #[inline(always)]
    pub fn source(&self) -> TableId {
        self.source
    }

    /// The table that the row enters, which may be the same.
    #[inline(always)]
    pub fn target(&self) -> TableId {
        self.target
    }

    /// Whether every added value goes to a new, unstamped column.
    #[doc(hidden)]
    #[inline(always)]
    pub fn is_simple(&self) -> bool {
        self.simple
    }

    /// For each column of the source, its page in the target, or zero if it is removed.
    #[doc(hidden)]
    #[inline(always)]
    pub fn destinations(&self) -> &[u32] {
        &self.destinations
    }

    /// The source's pages that the target lacks.
    #[inline]
    pub fn removed(&self) -> impl Iterator<Item = usize> {
        (1..).zip(&self.destinations).filter(|&(_, &to)| to == 0).map(|(page, _)| page)
    }

    /// Where each component of the added bundle goes, in the bundle's order.
    #[doc(hidden)]
    #[inline(always)]
    pub fn placements(&self) -> &[Placement] {
        &self.placements
    }

    /// Where each of the target's columns gets its values. The pages named come in rising order.
    #[doc(hidden)]
    #[inline(always)]
    pub fn origins(&self) -> &[Origin] {
        &self.origins
    }
}
