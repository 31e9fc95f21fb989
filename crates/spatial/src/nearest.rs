//! Finding the items nearest to a point.

use std::array::from_fn;
use std::collections::BinaryHeap;

use crate::node::{LANES, Lanes, Node, reduce};
use crate::{Neighbor, SpatialIndex};

impl<const N: usize, T: Copy> SpatialIndex<N, T> {
    /// The `k` items whose boxes are nearest to `point`, nearest first, or all if there are fewer.
    ///
    /// Among equally distant items the choice is arbitrary, but repeatable. If `point` is not
    /// finite, nothing is found. A search around an item finds that item too, so ask for one more.
    ///
    /// ```
    /// # use shoal_spatial::*;
    /// let index = SpatialIndex::from_iter((0..9).map(|x| (x, Aabb::point([x as f32, 0.0]))));
    /// assert!(index.nearest([4.2, 1.0], 3).map(|found| found.item).eq([4, 5, 3]));
    /// ```
    pub fn nearest<P: Into<[f32; N]>>(
        &self,
        point: P,
        k: usize,
    ) -> impl ExactSizeIterator<Item = Neighbor<T>> + use<'_, N, T, P> {
        let (point, k) = (point.into(), k.min(self.len()));
        let (levels, best) = (&self.levels[..], BinaryHeap::with_capacity(k));
        let mut search = Search { levels, items: self.len(), point, k, best, limit: NO_LIMIT };
        if let Some(root) =
            self.root_level().filter(|_| k > 0 && point.iter().all(|x| x.is_finite()))
        {
            search.visit(root, 0);
        }
        let mut best = search.best.into_vec();
        best.sort_unstable();
        best.into_iter().map(|found| Neighbor {
            item: self.items[found as u32 as usize],
            distance_squared: f32::from_bits((found >> 32) as u32),
        })
    }
}

/// Squared distances are never negative, so their bits order as they do. These are past infinity's.
const NO_LIMIT: i32 = f32::INFINITY.to_bits() as i32 + LANES as i32;

struct Search<'a, const N: usize> {
    levels: &'a [Vec<Node<N>>],
    items: usize,
    point: [f32; N],
    k: usize,
    /// The bits of each squared distance above the item's number, so that the farthest is on top.
    best: BinaryHeap<u64>,
    /// The bits of the squared distance that an item has to beat.
    limit: i32,
}

impl<const N: usize> Search<'_, N> {
    /// Visits the lanes nearest first, so that the limit falls early and rules out the rest.
    fn visit(&mut self, level: usize, node: usize) {
        let Some(distances) = self.distances(level, node) else { return };
        // The lane's number stands in for the last bits, so that one minimum gives both.
        let mut keys: [i32; LANES] = from_fn(|lane| (distances[lane] & !7) | lane as i32);
        loop {
            let nearest = reduce(keys, i32::min);
            if nearest & !7 >= self.limit {
                return;
            }
            keys = keys.map(|key| if key == nearest { i32::MAX } else { key });
            let lane = nearest as usize % LANES;
            if distances[lane] >= self.limit {
                continue;
            }
            match level {
                1 => self.visit_leaf(node * LANES + lane),
                _ => self.visit(level - 1, node * LANES + lane),
            }
        }
    }

    #[inline(always)]
    fn visit_leaf(&mut self, leaf: usize) {
        let Some(distances) = self.distances(0, leaf) else { return };
        for lane in Lanes::of(distances.map(|distance| distance < self.limit)) {
            let number = leaf * LANES + lane;
            if distances[lane] >= self.limit || number >= self.items {
                continue;
            }
            let found = ((distances[lane] as u64) << 32) | number as u64;
            if self.best.len() < self.k {
                self.best.push(found);
            } else if let Some(mut farthest) = self.best.peek_mut() {
                *farthest = found;
            }
            if let Some(farthest) = self.best.peek().filter(|_| self.best.len() == self.k) {
                self.limit = (farthest >> 32) as i32;
            }
        }
    }

    /// The bits of the squared distance to each lane, unless the node is past its level's end.
    #[inline(always)]
    fn distances(&self, level: usize, node: usize) -> Option<[i32; LANES]> {
        let distances = self.levels[level].get(node)?.distances_squared(&self.point);
        Some(distances.map(|distance| distance.to_bits() as i32))
    }
}
