//! Resources: values of which a world, or a scene, holds one each.

mod access;
mod by_type;
mod history;
mod param;
mod storage;

#[cfg(feature = "persist")]
pub(crate) use history::{LoadedResources, ResourceView};
pub use param::{Res, ResMut, ResRef, resource_changed, resource_exists};
use shoal_comp::Describe;
#[cfg(feature = "persist")]
pub(crate) use storage::AnyValue;
pub(crate) use storage::Resources;

use crate::World;

/// A value of which a world holds at most one. Derive it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "add `#[derive(Resource)]` to `{Self}`"
)]
///
/// The world finds a resource by one hash lookup, and a system by none.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Resource)]
/// struct Gravity(f32);
///
/// let mut world = World::new();
/// world.insert_resource(Gravity(9.8));
/// world.resource_mut::<Gravity>().0 = 1.6;
/// assert_eq!(world.resource::<Gravity>().0, 1.6);
/// ```
pub trait Resource: Send + Sync + Sized + 'static {
    /// Whether snapshots and saves leave it alone.
    const TRANSIENT: bool = false;

    /// The remedy that a message gives when the world lacks the resource.
    #[doc(hidden)]
    const IF_ABSENT: &str = "add one with `insert_resource`";

    /// Whether a change to the value shows in `World::counted_changes`.
    #[doc(hidden)]
    const COUNTED: bool = false;

    /// Adds what else the type can do, such as being cloned or saved.
    fn describe(describe: Describe<Self>) -> Describe<Self> {
        describe
    }

    /// Builds the value when a system that asks for it is first run and it is absent.
    /// `#[resource(init)]` makes this call [`FromWorld`].
    fn on_first_use(_world: &mut World) -> Option<Self> {
        None
    }
}

/// A value that can be built from what a world holds. Every `Default` type is one.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// #[derive(Resource)]
/// struct Population(usize);
///
/// impl FromWorld for Population {
///     fn from_world(world: &mut World) -> Self {
///         Self(world.len())
///     }
/// }
///
/// let mut world = World::new();
/// world.spawn(());
/// assert_eq!(world.init_resource::<Population>().0, 1);
/// ```
pub trait FromWorld {
    /// Builds the value.
    fn from_world(world: &mut World) -> Self;
}

impl<T: Default> FromWorld for T {
    fn from_world(_: &mut World) -> Self {
        Self::default()
    }
}
