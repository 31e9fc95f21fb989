//! Finding any number of nearest items, depth first with a heap of the best so far.

use std::array::from_fn;
use std::collections::BinaryHeap;

use wide::i32x8;

use crate::lanes::{LANES, Lanes};
use crate::node::{Boxes, reduce};
use crate::tree::{Tree, first_child};

/// The nearest `k` of the tree's `items`, in order: the bits of each squared distance above the
/// item's number. `k` is from 1 to `items`.
pub(crate) fn find<const N: usize>(
    tree: &Tree<N>,
    items: usize,
    point: [f32; N],
    k: usize,
) -> Vec<u64> {
    let best = BinaryHeap::with_capacity(k);
    let mut search = Search { tree, items, point, k, best, limit: NO_LIMIT };
    search.visit(0);
    let mut best = search.best.into_vec();
    best.sort_unstable();
    best
}

/// Squared distances are never negative, so their bits order as they do. These are past infinity's.
const NO_LIMIT: i32 = f32::INFINITY.to_bits() as i32 + LANES as i32;

struct Search<'a, const N: usize> {
    tree: &'a Tree<N>,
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
    fn visit(&mut self, number: u32) {
        let Some(branch) = self.tree.branch(number) else { return };
        let distances = self.distances(branch);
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
            let child = first_child(number) + lane as u32;
            match self.tree.leaf(child) {
                Some((leaf, first)) => self.visit_leaf(leaf, first as usize),
                None => self.visit(child),
            }
        }
    }

    #[inline(always)]
    fn visit_leaf(&mut self, leaf: Boxes<'_, N>, first: usize) {
        let distances = self.distances(leaf);
        for lane in
            Lanes(i32x8::from_array(distances).simd_lt(i32x8::splat(self.limit)).to_bitmask() as u8)
        {
            let number = first + lane;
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

    /// The bits of the squared distance to each lane.
    #[inline(always)]
    fn distances(&self, node: Boxes<'_, N>) -> [i32; LANES] {
        node.distances_squared(&self.point).to_array().map(|distance| distance.to_bits() as i32)
    }
}
