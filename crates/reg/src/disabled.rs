//! The tag that hides an entity from queries.

use shoal_comp::{Component, Describe, storage, tracking};
use shoal_query::{Or, With, Without};

use crate::built_in::saved_as;
use crate::serde_as;

/// Hides an entity from every query and `select` that does not name this tag.
///
/// The entity keeps its components and links. `World::get`, commands, observers, indexes, saves and
/// snapshots still reach it. What is written to it meanwhile, `Changed` readers miss. To disable a
/// whole subtree, insert the tag on [`select_tree`](crate::World::select_tree).
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Component)]
/// struct Bullet;
///
/// let mut world = World::new();
/// let spare = world.spawn((Bullet, Disabled));
/// assert!(world.query::<&Bullet>().is_empty());
/// assert_eq!(world.query::<Entity>().filter::<With<Disabled>>().single()?, spare);
///
/// world.remove::<Disabled>(spare)?;
/// assert_eq!(world.query::<&Bullet>().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disabled;

/// A filter that passes every entity, [`Disabled`] or not.
pub type IncludeDisabled = Or<(With<Disabled>, Without<Disabled>)>;

impl Component for Disabled {
    type Storage = storage::Table;
    type Tracking = tracking::Untracked;
    const DISABLES: bool = true;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        saved_as(describe, "shoal:disabled").copyable().debuggable()
    }
}

serde_as!(unit Disabled);
