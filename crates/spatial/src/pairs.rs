//! Finding every pair of boxes that overlap, by walking the tree against itself.

use crate::node::{LANES, Lanes, Node};
use crate::tasks::run_tasks;
use crate::{Aabb, SpatialIndex};

/// A node of this level covers 4,096 items, and finding the pairs that start in it is one task.
const TASK_LEVEL: usize = 3;

impl<const N: usize, T: Copy + Send + Sync> SpatialIndex<N, T> {
    /// Every two items whose boxes overlap, once each, found on the current rayon pool.
    ///
    /// The time is about in proportion to the items plus the pairs. For circles or spheres, index
    /// the boxes around them and test the pairs that come out.
    ///
    /// ```
    /// # use shoal_spatial::*;
    /// let boxes = [('a', 0.0), ('b', 1.5), ('c', 9.0)];
    /// let index = SpatialIndex::from_iter(boxes.map(|(n, x)| (n, Aabb::around([x, 0.0], [1.0; 2]))));
    /// assert_eq!(index.pairs(), [['a', 'b']]);
    /// ```
    pub fn pairs(&self) -> Vec<[T; 2]> {
        let Some(root) = self.root_level() else { return Vec::new() };
        let (levels, level) = (&self.levels[..], root.min(TASK_LEVEL));
        let mut partners = vec![Vec::new(); levels[level].len()];
        if level < root {
            let found = |a: usize, b| partners[a].push(b);
            PairWalk { levels: &levels[level + 1..], found }.inside(root - level - 1, 0);
        }

        let mut lists = vec![Vec::new(); partners.len()];
        run_tasks(lists.iter_mut().zip(&partners).enumerate(), |(node, (list, partners))| {
            let mut pairs = Vec::new();
            let found = |a: usize, b: usize| pairs.push([self.items[a], self.items[b]]);
            let mut walk = PairWalk { levels, found };
            walk.inside(level, node);
            for &partner in partners {
                walk.between(level, [node, partner], &levels[level][partner].union());
            }
            *list = pairs;
        });
        lists.concat()
    }
}

/// Reports the overlapping lanes of the lowest of `levels`, by their numbers, the lesser first.
struct PairWalk<'a, const N: usize, F> {
    levels: &'a [Vec<Node<N>>],
    found: F,
}

impl<const N: usize, F: FnMut(usize, usize)> PairWalk<'_, N, F> {
    /// Finds the pairs that lie wholly under one node.
    fn inside(&mut self, level: usize, number: usize) {
        let (node, first) = (&self.levels[level][number], number * LANES);
        if level > 0 {
            for child in first..self.levels[level - 1].len().min(first + LANES) {
                self.inside(level - 1, child);
            }
        }
        // All pairs go into one word first, so that a node with none costs a single branch.
        let mut pairs = 0;
        for a in 0..LANES - 1 {
            let later = node.overlapping(&node.get(a)).0 & (!1 << a);
            pairs |= u64::from(later) << (a * LANES);
        }
        self.descend(level, [number; 2], pairs);
    }

    /// Finds the pairs with one box under each of two nodes. `b_bounds` is the box around `b`.
    #[inline]
    fn between(&mut self, level: usize, [a, b]: [usize; 2], b_bounds: &Aabb<N>) {
        let (a_node, b_node) = (&self.levels[level][a], &self.levels[level][b]);
        let mut pairs = 0;
        for lane in a_node.overlapping(b_bounds) {
            let Lanes(met) = b_node.overlapping(&a_node.get(lane));
            pairs |= u64::from(met) << (lane * LANES);
        }
        if pairs != 0 {
            self.descend(level, [a, b], pairs);
        }
    }

    /// Follows up `pairs`, in which bit `8i + j` stands for lane `i` of `a` and lane `j` of `b`.
    fn descend(&mut self, level: usize, [a, b]: [usize; 2], mut pairs: u64) {
        while pairs != 0 {
            let bit = pairs.trailing_zeros() as usize;
            pairs &= pairs - 1;
            let children = [a * LANES + bit / LANES, b * LANES + bit % LANES];
            match level.checked_sub(1) {
                Some(below) => self.between(below, children, &self.levels[level][b].get(bit)),
                None => (self.found)(children[0], children[1]),
            }
        }
    }
}
