//! The world as what systems run on: the executor's types, and the general parameters.
//!
//! The parameters of resources, events, links and scenes are with those subsystems.

mod conditions;
mod params;
mod per_entity;
mod query;
mod reader;
mod state;
mod stored;
mod survey;
mod watch;

#[cfg(feature = "persist")]
pub(crate) use conditions::Once;
pub use conditions::{
    any_component_removed, any_match_filter, any_with_component, on_event, resource_equals,
    run_once,
};
pub use params::{Commands, Spawner};
pub use per_entity::{PerEntity, per_entity};
pub(crate) use query::KeptQuery;
pub use query::Single;
pub use reader::{ReadSet, Reads, WorldReader};
pub(crate) use stored::StoredSystems;
pub use stored::SystemHandle;
pub use watch::Watch;
pub(crate) use watch::Watchers;

use crate::World;

/// Systems ordered by constraints. See [`shoal_orch::Schedule`] for its methods.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
/// # #[derive(Component, Clone, Debug, PartialEq)] struct Hp(i32);
/// fn hatch(mut commands: Commands) {
///     commands.spawn(Hp(1));
/// }
///
/// fn grow(mut all: Query<&mut Hp>) {
///     all.for_each(|hp| hp.0 += 1);
/// }
///
/// let (mut world, mut schedule) = (World::new(), Schedule::new());
/// schedule.add_systems((hatch, grow).chain()).run(&mut world)?;
/// assert_eq!(world.query::<&Hp>().single()?, &Hp(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub type Schedule = shoal_orch::Schedule<World>;
/// Systems ordered by your own function. See [`shoal_orch::Plan`] for its methods.
pub type Plan = shoal_orch::Plan<World>;
/// What a [`Plan`]'s function runs its systems with.
pub type Runner<'a> = shoal_orch::Runner<'a, World>;
/// Systems or sets with their constraints, ready for a [`Schedule`].
pub type Systems = shoal_orch::Systems<World>;
/// A tuple of up to eight parameters that may conflict, lent one at a time by `p0`, `p1` and so on.
///
/// ```
/// # use shoal_query::Query;
/// # use shoal_reg::{ParamSet, World};
/// #[derive(shoal_macros::Component)]
/// struct Hp(u32);
///
/// fn level(mut set: ParamSet<(Query<&Hp>, Query<&mut Hp>)>) {
///     let best = set.p0().iter().map(|hp| hp.0).max();
///     set.p1().for_each(|hp| hp.0 = best.unwrap());
/// }
/// World::new().run_system(level).unwrap();
/// ```
///
/// What one member yields cannot be kept while another is lent:
///
/// ```compile_fail,E0499
/// # use shoal_query::Query;
/// # use shoal_reg::ParamSet;
/// # #[derive(shoal_macros::Component)]
/// # struct Hp(u32);
/// fn level(mut set: ParamSet<(Query<&Hp>, Query<&mut Hp>)>) {
///     let best = set.p0().iter().max_by_key(|hp| hp.0);
///     set.p1().for_each(|hp| hp.0 = best.unwrap().0);
/// }
/// ```
pub type ParamSet<'w, P> = shoal_orch::ParamSet<'w, P, World>;
