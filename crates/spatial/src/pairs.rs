//! Finding every pair of boxes that overlap, by walking the tree against itself.

use crate::SpatialIndex;
use crate::lanes::{LANES, Lanes};
use crate::tasks::run_tasks;
use crate::tree::Level;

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
        if self.is_empty() {
            return Vec::new();
        }
        let root = self.tree.height;
        let levels: Vec<_> = (0..=root).map(|level| self.tree.level(level)).collect();
        let level = root.min(TASK_LEVEL);
        let mut partners = vec![Vec::new(); levels[level].len()];
        if level < root {
            let found = |a: u32, b| partners[a as usize].push(b);
            PairWalk { levels: &levels[level + 1..], found }.inside(root - level - 1, 0);
        }

        let mut lists = vec![Vec::new(); partners.len()];
        run_tasks((0..).zip(lists.iter_mut().zip(&partners)), |(node, (list, partners))| {
            let mut pairs = Vec::new();
            let found = |a, b| pairs.push([self.items[a as usize], self.items[b as usize]]);
            let mut walk = PairWalk { levels: &levels, found };
            walk.inside(level, node);
            walk.split(2 * level + 2, &vec![node; partners.len()], partners);
            *list = pairs;
        });
        lists.concat()
    }
}

/// How many pairs are listed before they are followed up.
const BATCH: usize = 256;

/// Pairs of boxes that overlap, by their numbers within their levels.
struct Batch {
    firsts: [u32; BATCH + LANES * LANES],
    seconds: [u32; BATCH + LANES * LANES],
}

impl Batch {
    const EMPTY: Self = Self { firsts: [0; _], seconds: [0; _] };

    /// Pairs `other` with each of the `lanes` of `node`, from place `len` on. It tells the new length.
    #[inline(always)]
    fn write(&mut self, len: usize, other: u32, node: u32, lanes: Lanes) -> usize {
        self.firsts[len..][..LANES].fill(other);
        len + lanes.write(node * LANES as u32, &mut self.seconds[len..])
    }
}

/// Reports the overlapping lanes of the lowest of `levels`, by their numbers, the lesser first.
///
/// It works through a batch of pairs at a time, so that no branch depends on what one test finds.
struct PairWalk<'a, const N: usize, F> {
    levels: &'a [Level<'a, N>],
    found: F,
}

impl<const N: usize, F: FnMut(u32, u32)> PairWalk<'_, N, F> {
    /// Finds the pairs that lie wholly under node `top` of `top_level`.
    fn inside(&mut self, top_level: usize, top: u32) {
        let mut batch = Batch::EMPTY;
        for level in 0..=top_level {
            let (width, mut len) = (LANES.pow((top_level - level) as u32), 0);
            let (nodes, first) = (self.levels[level], top as usize * width);
            for number in first..nodes.len().min(first + width) {
                let node = nodes.node(number);
                for lane in 0..LANES - 1 {
                    let later = Lanes(node.overlapping(&node.get(lane)).0 & (!1 << lane));
                    len = batch.write(len, (number * LANES + lane) as u32, number as u32, later);
                }
                if len > BATCH {
                    self.split(2 * level, &batch.firsts[..len], &batch.seconds[..len]);
                    len = 0;
                }
            }
            self.split(2 * level, &batch.firsts[..len], &batch.seconds[..len]);
        }
    }

    /// Finds the pairs with one box under each of two that overlap, for each such two.
    ///
    /// Each of `nodes` is split into the lanes that overlap its partner in `others`, and then the
    /// two change roles. So a level takes two steps, and `steps` of them lead to the lowest lanes.
    fn split(&mut self, steps: usize, nodes: &[u32], others: &[u32]) {
        if nodes.is_empty() {
            return;
        }
        let pairs = nodes.iter().zip(others);
        let Some(steps) = steps.checked_sub(1) else {
            return pairs.for_each(|(&a, &b)| (self.found)(a.min(b), a.max(b)));
        };
        let (level, holders) = (self.levels[steps / 2], self.levels[steps.div_ceil(2)]);
        let (mut batch, mut len) = (Batch::EMPTY, 0);
        for (&node, &other) in pairs {
            let bounds = holders.bounds(other as usize);
            len = batch.write(len, other, node, level.node(node as usize).overlapping(&bounds));
            if len > BATCH {
                self.split(steps, &batch.firsts[..len], &batch.seconds[..len]);
                len = 0;
            }
        }
        self.split(steps, &batch.firsts[..len], &batch.seconds[..len]);
    }
}
