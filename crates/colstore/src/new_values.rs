//! Pages that user code fills before any table is touched.

use alloc::vec::Vec;

use shoal_chunk::{Page, PagePool};
use shoal_comp::__private::Parts;
use shoal_comp::{Bundle, BundleId, Registry};
use shoal_ids::CHUNK_ROWS;

use crate::{Column, capacity_for};

/// Groups of bundle values, each group with one page per component.
///
/// The values are owned here, so a panic while a group is being filled drops what was written, and
/// leaves storage alone.
#[derive(Debug, Default)]
pub struct NewValues {
    columns: Vec<Column>,
    /// Group after group. A page that a chunk has taken is `None`.
    pages: Vec<Option<Page>>,
    lens: Vec<usize>,
}

impl NewValues {
    /// Forgets any values, pools their pages, and gets ready for values of `bundle`.
    pub fn reset(&mut self, registry: &Registry, bundle: BundleId, pool: &mut PagePool) {
        self.forget(pool);
        self.columns.clear();
        let components = registry.bundle(bundle).parts.iter().map(|part| part.component);
        self.columns.extend(components.map(|id| Column::new(id, registry.descriptor(id))));
    }

    /// Adds an empty group with room for `rows`, and gives its number.
    pub fn add_group(&mut self, rows: usize, pool: &mut PagePool) -> usize {
        debug_assert!(rows <= CHUNK_ROWS);
        let capacity = capacity_for(rows);
        self.pages
            .extend(self.columns.iter().map(|column| Some(pool.take(column.kind(), capacity))));
        self.lens.push(0);
        self.lens.len() - 1
    }

    /// Fills an empty group with `values`, up to `limit` of them, and tells how many came.
    ///
    /// # Safety
    /// The last `reset` was for the bundle `B`, and the group has room for `limit` rows.
    #[inline]
    pub unsafe fn fill<B: Bundle>(
        &mut self,
        group: usize,
        limit: usize,
        values: &mut impl Iterator<Item = B>,
    ) -> usize {
        let columns = self.starts::<B::Parts>(group);
        let mut count = RowCounter(0, &mut self.lens[group]);
        // Pushed rather than pulled: an `Option` of the bundle would be copied through the stack.
        values.take(limit).for_each(|value| {
            // An iterator's own `try_fold` could go on past the limit.
            assert!(count.0 < limit);
            // SAFETY: the pages are `B`'s, in its order, with room for `limit` rows.
            unsafe { value.into_parts().write(columns, count.0) };
            count.0 += 1;
        });
        count.0
    }

    /// Fills an empty group with `rows` values from `make`.
    ///
    /// # Safety
    /// As for [`Self::fill`].
    #[inline]
    pub unsafe fn fill_with<B: Bundle>(
        &mut self,
        group: usize,
        rows: usize,
        mut make: impl FnMut() -> B,
    ) {
        let columns = self.starts::<B::Parts>(group);
        let mut count = RowCounter(0, &mut self.lens[group]);
        if size_of::<B>() <= 256 {
            // SAFETY: the pages are `B`'s, in its order, with room for `rows`.
            unsafe { fill_fours(columns, &mut count, rows, &mut make) };
        }
        while count.0 < rows {
            // SAFETY: as above.
            unsafe { make().into_parts().write(columns, count.0) };
            count.0 += 1;
        }
    }

    /// The values of a group.
    ///
    /// # Safety
    /// The last `reset` was for a bundle of these parts.
    #[inline]
    pub unsafe fn slices<P: Parts>(&mut self, group: usize) -> P::Slices<'_> {
        // SAFETY: the pages are `P`'s, `fill` wrote that many rows, and `self` stays borrowed.
        unsafe { P::slices(self.starts::<P>(group), self.lens[group]) }
    }

    /// Gives up a group's values, and lends its pages so that they can be copied or taken.
    #[inline]
    pub fn give_up(&mut self, group: usize) -> &mut [Option<Page>] {
        self.lens[group] = 0;
        let width = self.columns.len();
        &mut self.pages[group * width..][..width]
    }

    /// Forgets any values, and pools their pages.
    pub fn forget(&mut self, pool: &mut PagePool) {
        self.lens.clear();
        self.pages.drain(..).flatten().for_each(|page| pool.give(page));
    }

    #[inline]
    fn starts<P: Parts>(&self, group: usize) -> P::Columns {
        let mut pages = self.pages[group * P::COUNT..].iter();
        P::columns(&mut || pages.next().and_then(Option::as_ref).expect("a page per part").data())
    }
}

/// A function of its own, so that an unoptimised build reserves no stack for four large values.
///
/// # Safety
/// The columns are `B`'s, with room for `rows`.
#[inline]
unsafe fn fill_fours<B: Bundle>(
    columns: <B::Parts as Parts>::Columns,
    count: &mut RowCounter<'_>,
    rows: usize,
    make: &mut impl FnMut() -> B,
) {
    while count.0 + 4 <= rows {
        let mut next = || make().into_parts();
        // SAFETY: the four rows are within the room.
        unsafe { Parts::write_four([next(), next(), next(), next()], columns, count.0) };
        count.0 += 4;
    }
}

/// Counts in a register, and reports even if making a value panics.
struct RowCounter<'a>(usize, &'a mut usize);

impl Drop for RowCounter<'_> {
    #[inline]
    fn drop(&mut self) {
        *self.1 = self.0;
    }
}

impl Drop for NewValues {
    fn drop(&mut self) {
        let groups = self.pages.chunks(self.columns.len().max(1)).zip(&self.lens);
        for (pages, &len) in groups {
            for (page, column) in pages.iter().zip(&self.columns) {
                if let Some(page) = page {
                    // SAFETY: `fill` wrote `len` rows, and `give_up` would have zeroed that count.
                    unsafe { column.drop_values(page.data(), len) };
                }
            }
        }
    }
}
