//! The index, and what it holds.

use std::fmt;

use shoal_ids::Entity;

use crate::Aabb;
use crate::build::Workspace;
use crate::tree::Tree;

/// Items with boxes in `N` dimensions, arranged for searches. `N` is 2 or 3.
///
/// An item is an [`Entity`], or any small value that a search should yield with no further lookup.
/// [`Nearby`](crate::Nearby) keeps an index of one component for a system. Keep your own, in a
/// `Local` or a resource, to take boxes from several components or to share it among systems.
///
/// An index shows the world as of its last [`rebuild`](Self::rebuild). The order of every answer
/// follows from that query's items and their order alone, so it is the same on any number of
/// threads, on any platform, and after a restore or load.
///
/// A box that has a NaN or an infinite coordinate, or a `min` above its `max`, is left out and
/// listed by [`skipped`](Self::skipped).
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::*, shoal_query::*, shoal_reg::*, shoal_spatial::*};
/// #[derive(Component)]
/// struct Pos([f32; 3]);
///
/// fn count_contacts(balls: Query<(Entity, &Pos)>, mut index: Local<SpatialIndex<3>>) -> usize {
///     index.rebuild(balls, |(ball, pos)| (ball, Aabb::around(pos.0, [0.5; 3])));
///     index.pairs().len()
/// }
///
/// let mut world = World::new();
/// world.spawn_batch([0.0, 0.8, 5.0].map(|x| Pos([x, 0.0, 0.0])));
/// assert_eq!(world.run_system(count_contacts).unwrap(), 1);
/// ```
pub struct SpatialIndex<const N: usize, T = Entity> {
    /// The items, sorted so that neighbours are close.
    pub(crate) items: Vec<T>,
    pub(crate) tree: Tree<N>,
    pub(crate) skipped: Vec<T>,
    pub(crate) workspace: Workspace<N, T>,
}

impl<const N: usize, T> SpatialIndex<N, T> {
    /// An index with no items.
    pub fn new() -> Self {
        let workspace = Workspace::default();
        Self { items: Vec::new(), tree: Tree::default(), skipped: Vec::new(), workspace }
    }

    /// How many items searches can find.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether searches can find nothing.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The items that were left out for their boxes, in the order given.
    ///
    /// ```
    /// # use shoal_spatial::*;
    /// let items = [('a', Aabb::point([1.0, 2.0])), ('b', Aabb::point([f32::NAN, 2.0]))];
    /// let index = SpatialIndex::from_iter(items);
    /// assert_eq!((index.len(), index.skipped()), (1, &['b'][..]));
    /// ```
    pub fn skipped(&self) -> &[T] {
        &self.skipped
    }

    /// The items and their boxes, in an order in which neighbours are close.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (T, Aabb<N>)>
    where
        T: Copy,
    {
        let with_box = |(n, &item): (usize, _)| (item, self.tree.leaves().bounds(n));
        self.items.iter().enumerate().map(with_box)
    }
}

impl<const N: usize, T> Default for SpatialIndex<N, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize, T: Clone> Clone for SpatialIndex<N, T> {
    fn clone(&self) -> Self {
        let Self { items, tree, skipped, workspace: _ } = self;
        let (items, tree, skipped) = (items.clone(), tree.clone(), skipped.clone());
        Self { items, tree, skipped, workspace: Workspace::default() }
    }
}

impl<const N: usize, T> fmt::Debug for SpatialIndex<N, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SpatialIndex").field("len", &self.len()).finish_non_exhaustive()
    }
}
