//! The system parameter that indexes one component.

use std::fmt;

use shoal_comp::Component;
use shoal_ids::Entity;
use shoal_macros::SystemParam;
use shoal_orch::Local;
use shoal_query::{Query, QueryFilter};

use crate::{Aabb, SpatialIndex};

/// A component that gives its entity a place in `N` dimensions, for [`Nearby`].
pub trait Bounded<const N: usize>: Component {
    /// The entity's box, which for a position is [`Aabb::point`].
    fn bounds(&self) -> Aabb<N>;
}

/// A system parameter for searching the entities that have `C` and pass `F`. It reads `C`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_query::*, shoal_reg::*, shoal_spatial::*};
/// # #[derive(Component)] struct Pos([f32; 2]);
/// # impl Bounded<2> for Pos { fn bounds(&self) -> Aabb<2> { Aabb::point(self.0) } }
/// #[derive(Component)]
/// struct Enemy;
/// #[derive(Component)]
/// struct Target(Option<Entity>);
///
/// fn aim(mut towers: Query<(&Pos, &mut Target)>, mut enemies: Nearby<Pos, 2, With<Enemy>>) {
///     let enemies = enemies.index();
///     towers.par_for_each(|(pos, target)| {
///         target.0 = enemies.nearest(pos.0, 1).next().map(|enemy| enemy.item);
///     });
/// }
///
/// let mut world = World::new();
/// let tower = world.spawn((Pos([0.0, 0.0]), Target(None)));
/// let [_, near] = [9.0, 4.0].map(|x| world.spawn((Pos([x, 0.0]), Enemy)));
/// world.run_system(aim).unwrap();
/// assert_eq!(world.get::<Target>(tower).unwrap().0, Some(near));
/// ```
#[derive(SystemParam)]
pub struct Nearby<'w, C: Bounded<N>, const N: usize, F: QueryFilter = ()> {
    query: Query<'w, 'w, (Entity, &'static C), F>,
    /// Kept only for its memory: nothing that it held shows in a later run.
    index: Local<'w, SpatialIndex<N>>,
}

impl<C: Bounded<N>, const N: usize, F: QueryFilter> Nearby<'_, C, N, F> {
    /// Indexes the entities where they are now. Each call rebuilds, so make one before a loop.
    pub fn index(&mut self) -> &SpatialIndex<N> {
        self.index.rebuild(self.query, |(entity, value)| (entity, value.bounds()));
        &self.index
    }
}

impl<C: Bounded<N>, const N: usize, F: QueryFilter> fmt::Debug for Nearby<'_, C, N, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(std::any::type_name::<Self>())
    }
}
