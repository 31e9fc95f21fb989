//! Finding what lies within a box or a radius.

use crate::lanes::Lanes;
use crate::node::Boxes;
use crate::walk::{Pick, Walk};
use crate::{Aabb, SpatialIndex};

/// An item that a search found, and how far away it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbor<T> {
    /// The item.
    pub item: T,
    /// The square of the distance to the item's box. It is infinite from a distance of 2^64 on.
    pub distance_squared: f32,
}

impl<const N: usize, T: Copy> SpatialIndex<N, T> {
    /// The items whose boxes overlap `area`, in the order of [`iter`](Self::iter).
    ///
    /// The area may be infinite. If it has a NaN, or a `min` above its `max`, nothing is found.
    ///
    /// ```
    /// # use shoal_spatial::*;
    /// let index = SpatialIndex::from_iter((0..9).map(|x| (x, Aabb::point([x as f32, 0.0]))));
    /// let view = Aabb { min: [2.0, -1.0], max: [4.5, 1.0] };
    /// assert_eq!(index.overlapping(view).sum::<i32>(), 2 + 3 + 4);
    /// ```
    #[inline]
    pub fn overlapping(&self, area: Aabb<N>) -> impl Iterator<Item = T> {
        // An infinite area would overlap the unused lanes.
        let finite =
            Aabb { min: area.min.map(|x| x.max(f32::MIN)), max: area.max.map(|x| x.min(f32::MAX)) };
        let area = if area.is_ordered() { finite } else { Aabb::EMPTY };
        Walk::new(&self.tree, area).map(|number| self.items[number])
    }

    /// The items whose boxes are at most `radius` from `center`, in the order of [`iter`](Self::iter).
    ///
    /// The radius may be infinite. If it is negative or NaN, or `center` is not finite, nothing is
    /// found. A search around an item finds that item too.
    ///
    /// ```
    /// # use shoal_spatial::*;
    /// let index = SpatialIndex::from_iter([('a', [3.0, 4.0]), ('b', [4.0, 4.0])].map(|(name, at)| {
    ///     (name, Aabb::point(at))
    /// }));
    /// let found: Vec<_> = index.within([0.0, 0.0], 5.0).collect();
    /// assert_eq!((found.len(), found[0].item, found[0].distance_squared), (1, 'a', 25.0));
    /// ```
    #[inline]
    pub fn within<P: Into<[f32; N]>>(
        &self,
        center: P,
        radius: f32,
    ) -> impl Iterator<Item = Neighbor<T>> + use<'_, N, T, P> {
        let center = center.into();
        let is_valid = radius >= 0.0 && center.iter().all(|x| x.is_finite());
        let limit = if is_valid { radius * radius } else { -1.0 };
        // Unused lanes are within an infinite radius, and come after all others.
        Walk::new(&self.tree, Ball { center, limit }).map_while(move |number| {
            let item = *self.items.get(number)?;
            let bounds = self.tree.leaves().bounds(number);
            Some(Neighbor { item, distance_squared: bounds.distance_squared(center) })
        })
    }
}

impl<const N: usize> Pick<N> for Aabb<N> {
    #[inline(always)]
    fn pick(&self, node: Boxes<'_, N>) -> Lanes {
        node.overlapping(self)
    }
}

/// Picks the boxes whose squared distance from `center` is at most `limit`.
#[derive(Clone, Copy)]
pub(crate) struct Ball<const N: usize> {
    pub(crate) center: [f32; N],
    pub(crate) limit: f32,
}

impl<const N: usize> Pick<N> for Ball<N> {
    #[inline(always)]
    fn pick(&self, node: Boxes<'_, N>) -> Lanes {
        Lanes::at_most(node.distances_squared(&self.center), self.limit)
    }
}
