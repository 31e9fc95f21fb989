//! Groups of components that are added and removed together.

use crate::parts::{One, Parts};
use crate::{Component, for_each_tuple};

/// A component, a struct that derives `Bundle`, or a tuple of up to 16 bundles.
///
/// Derive it: its items are hidden, so an impl by hand is outside the promise of compatibility.
///
/// An edit that is given a bundle which holds one type twice panics before anything changes.
///
/// ```
/// # use shoal_comp::Registry;
/// # use shoal_macros::{Bundle, Component};
/// #[derive(Component)]
/// struct Pos(f32);
/// #[derive(Component)]
/// struct Vel(f32);
/// #[derive(Bundle)]
/// struct Body {
///     pos: Pos,
///     vel: Vel,
/// }
///
/// let mut registry = Registry::new();
/// registry.register_bundle::<Body>();
/// assert!(registry.id::<Pos>().is_some() && registry.id::<Vel>().is_some());
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a bundle",
    note = "add `#[derive(Component)]` or `#[derive(Bundle)]` to it; a `Tree` goes to `spawn_tree`"
)]
pub trait Bundle: Send + Sync + Sized + 'static {
    /// The components, as nested tuples.
    #[doc(hidden)]
    type Parts: Parts;

    #[doc(hidden)]
    fn into_parts(self) -> Self::Parts;

    #[doc(hidden)]
    fn from_parts(parts: Self::Parts) -> Self;
}

/// A bundle that is neither a component nor a tuple.
pub trait DerivedBundle: Bundle {}

impl<C: Component> Bundle for C {
    type Parts = One<C>;

    #[inline(always)]
    fn into_parts(self) -> One<C> {
        One(self)
    }

    #[inline(always)]
    fn from_parts(parts: One<C>) -> Self {
        parts.0
    }
}

macro_rules! tuple_bundle {
    ($($name:ident $index:tt)*) => {
        #[allow(clippy::unused_unit, unused_variables)]
        impl<$($name: Bundle),*> Bundle for ($($name,)*) {
            type Parts = ($($name::Parts,)*);

            #[inline(always)]
            fn into_parts(self) -> Self::Parts {
                ($(self.$index.into_parts(),)*)
            }

            #[inline(always)]
            fn from_parts(parts: Self::Parts) -> Self {
                ($($name::from_parts(parts.$index),)*)
            }
        }
    };
}
for_each_tuple!(tuple_bundle);
