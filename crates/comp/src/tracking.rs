//! Whether a component's rows remember their writes, as types.

use core::ops::DerefMut;

/// [`Tracked`] or [`Untracked`]. Sealed.
pub trait Tracking: sealed::Sealed + 'static {
    /// Whether this is [`Tracked`].
    const TRACKED: bool;

    /// What write access yields: `Guard` if tracked, else a plain `&mut T`.
    #[doc(hidden)]
    type Access<'a, T: 'a, Guard: DerefMut<Target = T>>: DerefMut<Target = T>;

    /// Builds whichever of the two [`Self::Access`] is.
    #[doc(hidden)]
    fn access<'a, T, Guard: DerefMut<Target = T>>(
        value: &'a mut T,
        guard: impl FnOnce(&'a mut T) -> Guard,
    ) -> Self::Access<'a, T, Guard>;
}

/// Every row has stamps of when it was added and last written.
#[derive(Debug)]
pub enum Tracked {}

/// Writes are noted per chunk only, and cost nothing per row.
#[derive(Debug)]
pub enum Untracked {}

impl Tracking for Tracked {
    const TRACKED: bool = true;
    #[doc(hidden)]
    type Access<'a, T: 'a, Guard: DerefMut<Target = T>> = Guard;

    #[inline(always)]
    fn access<'a, T, Guard: DerefMut<Target = T>>(
        value: &'a mut T,
        guard: impl FnOnce(&'a mut T) -> Guard,
    ) -> Guard {
        guard(value)
    }
}

impl Tracking for Untracked {
    const TRACKED: bool = false;
    #[doc(hidden)]
    type Access<'a, T: 'a, Guard: DerefMut<Target = T>> = &'a mut T;

    #[inline(always)]
    fn access<'a, T, Guard: DerefMut<Target = T>>(
        value: &'a mut T,
        _: impl FnOnce(&'a mut T) -> Guard,
    ) -> &'a mut T {
        value
    }
}

/// Holds for [`Tracked`] alone, and says what to do where it does not.
#[diagnostic::on_unimplemented(
    message = "this needs a component that is tracked",
    note = "add `#[component(tracked)]` to the type, or filter by `ChunkChanged` instead"
)]
pub trait IsTracked: Tracking {}

impl IsTracked for Tracked {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::Tracked {}
    impl Sealed for super::Untracked {}
}
