//! The parameter that skips its system where another would fail it.

use std::ops::{Deref, DerefMut};

use crate::{Context, ParamError, Setup, SystemParam};

/// The parameter `P`, if it is available. Otherwise the system is skipped, with no error.
///
/// Use it for a `Single` that may have no match, or a resource that may be absent. A condition
/// that is skipped counts as false. Parameters are checked from left to right, so put this one
/// before any that is missing whenever it is.
///
/// ```
/// # use shoal_orch::*;
/// # struct World;
/// # impl State for World {}
/// # let mut world = World;
/// fn physics(If(step): If<Arg<f32>>) {
///     assert!(*step > 0.0);
/// }
///
/// // There is no argument, so a plain `Arg` would be an error.
/// assert!(Schedule::new().add_systems(physics).run(&mut world).is_ok());
/// ```
#[derive(Debug)]
pub struct If<P>(pub P);

impl<P> Deref for If<P> {
    type Target = P;

    fn deref(&self) -> &P {
        &self.0
    }
}

impl<P> DerefMut for If<P> {
    fn deref_mut(&mut self) -> &mut P {
        &mut self.0
    }
}

// SAFETY: each method calls that of `P`, which declares all that it touches.
unsafe impl<S: 'static, P: SystemParam<S>> SystemParam<S> for If<P> {
    #[doc(hidden)]
    type Cache = P::Cache;
    type Item<'a> = If<P::Item<'a>>;

    fn init(state: &mut S, setup: &mut Setup) -> P::Cache {
        P::init(state, setup)
    }

    fn refresh(cache: &mut P::Cache, state: &mut S) {
        P::refresh(cache, state);
    }

    #[inline]
    unsafe fn check(cache: &mut P::Cache, context: Context<'_, S>) -> Result<(), ParamError> {
        // SAFETY: passed on from the caller.
        unsafe { P::check(cache, context) }.map_err(|mut error| {
            error.skips = true;
            error
        })
    }

    #[inline]
    unsafe fn fetch<'a>(cache: &'a mut P::Cache, context: Context<'a, S>) -> Self::Item<'a> {
        // SAFETY: passed on from the caller.
        If(unsafe { P::fetch(cache, context) })
    }

    #[inline]
    unsafe fn finish(cache: &mut P::Cache, context: Context<'_, S>) {
        // SAFETY: passed on from the caller.
        unsafe { P::finish(cache, context) }
    }

    fn apply(cache: &mut P::Cache, state: &mut S) {
        P::apply(cache, state);
    }

    fn discard(cache: &mut P::Cache) {
        P::discard(cache);
    }
}
