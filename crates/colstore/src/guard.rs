//! Write access that notices whether it is used.

use core::fmt;
use core::ops::{Deref, DerefMut};

use shoal_chunk::Page;
use shoal_ids::Tick;

/// Like `&mut T`, but the value counts as changed only once it is mutably dereferenced.
pub struct Mut<'a, T> {
    value: &'a mut T,
    page: &'a Page,
    row: usize,
    now: Tick,
}

impl<'a, T> Mut<'a, T> {
    /// Guards `value`, whose writes are to be stamped on `row` of `page`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(value: &'a mut T, page: &'a Page, row: usize, now: Tick) -> Self {
        Self { value, page, row, now }
    }

    /// Marks the value as changed, and gives the plain reference.
    #[inline]
    pub fn into_inner(self) -> &'a mut T {
        self.page.mark_changed(self.row, self.now);
        self.value
    }

    /// A guard of the same value for a shorter time.
    #[inline]
    pub fn reborrow(&mut self) -> Mut<'_, T> {
        Mut { value: self.value, page: self.page, row: self.row, now: self.now }
    }

    /// Writes `value` unless it equals the present one, and tells whether it did.
    #[inline]
    pub fn set_if_neq(&mut self, value: T) -> bool
    where
        T: PartialEq,
    {
        let differs = *self.value != value;
        if differs {
            **self = value;
        }
        differs
    }
}

impl<T> Deref for Mut<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Mut<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.page.mark_changed(self.row, self.now);
        self.value
    }
}

impl<T: fmt::Debug> fmt::Debug for Mut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}
