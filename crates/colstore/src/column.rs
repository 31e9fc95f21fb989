//! What a table needs to know of one component.

use shoal_chunk::PageKind;
use shoal_comp::__private::DropFn;
use shoal_comp::Descriptor;
use shoal_ids::ComponentId;

/// The kind of a column's pages, and how to drop their values.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    kind: PageKind,
    drop: Option<DropFn>,
}

impl Column {
    /// The column of the component that `descriptor` describes.
    pub fn new(component: ComponentId, descriptor: &Descriptor) -> Self {
        let kind = PageKind::new(component, descriptor.layout(), descriptor.is_tracked());
        Self { kind, drop: descriptor.drop_fn() }
    }

    /// The component.
    #[inline(always)]
    pub fn component(&self) -> ComponentId {
        self.kind.component()
    }

    /// The kind of its pages.
    #[inline(always)]
    pub fn kind(&self) -> PageKind {
        self.kind
    }

    /// Whether its values have a destructor.
    #[inline(always)]
    pub fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }

    /// Drops `count` consecutive values. If one panics, the rest leak.
    ///
    /// # Safety
    /// `values` points to that many values of the component, which are never used again.
    #[inline]
    pub unsafe fn drop_values(&self, values: *mut u8, count: usize) {
        if let Some(drop) = self.drop {
            // SAFETY: the function is this component's, and the caller gives up the values.
            unsafe { drop(values, count) }
        }
    }

    pub(crate) fn drop_fn(&self) -> Option<DropFn> {
        self.drop
    }
}
