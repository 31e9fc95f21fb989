//! Finding what lies within a box or a radius.

use crate::node::{LANES, Lanes, Node};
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
        Walk::new(self, move |node| node.overlapping(&area)).map(|number| self.items[number])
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
        let near = move |node: &Node<N>| Lanes::at_most(node.distances_squared(&center), limit);
        // Unused lanes are within an infinite radius, and come after all others.
        Walk::new(self, near).map_while(move |number| {
            let item = *self.items.get(number)?;
            let bounds = self.levels[0][number / LANES].get(number);
            Some(Neighbor { item, distance_squared: bounds.distance_squared(center) })
        })
    }
}

/// Goes down every lane that `pick` picks, and yields the numbers of the items that it reaches.
struct Walk<'a, const N: usize, P> {
    levels: &'a [Vec<Node<N>>],
    pick: P,
    level: usize,
    node: usize,
    /// The lanes left to visit in the current node.
    lanes: Lanes,
    /// The lanes left to visit in the nodes above: a byte for each, the nearest lowest.
    above: u128,
}

impl<'a, const N: usize, P: Fn(&Node<N>) -> Lanes> Walk<'a, N, P> {
    #[inline(always)]
    fn new<T>(index: &'a SpatialIndex<N, T>, pick: P) -> Self {
        // The walk starts in a node that is imagined above the root, with the root in its first lane.
        let (level, lanes) = (index.levels.len(), Lanes(u32::from(!index.is_empty())));
        Self { levels: &index.levels, pick, level, node: 0, lanes, above: 0 }
    }
}

impl<const N: usize, P: Fn(&Node<N>) -> Lanes> Iterator for Walk<'_, N, P> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        loop {
            if self.lanes.0 == 0 {
                if self.above == 0 {
                    return None;
                }
                let climb = self.above.trailing_zeros() / 8;
                self.above >>= climb * 8;
                self.lanes = Lanes(u32::from(self.above as u8));
                self.above >>= 8;
                self.level += climb as usize + 1;
                self.node = (self.node as u64 >> ((climb + 1) * LANES.ilog2())) as usize;
            }
            let child = self.node * LANES + self.lanes.next()?;
            if self.level == 0 {
                return Some(child);
            }
            self.above = (self.above << 8) | u128::from(self.lanes.0);
            (self.level, self.node) = (self.level - 1, child);
            self.lanes = self.levels[self.level].get(child).map_or(Lanes(0), &self.pick);
        }
    }
}
