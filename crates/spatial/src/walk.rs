//! Going down every lane that a test picks.
//!
//! Which lanes a test picks cannot be predicted, so a walk lists them with no branch and goes level
//! by level, which also lets the processor test several nodes at once. A search that is too wide
//! for the list goes depth first, which needs no memory.

use std::ops::Range;

use crate::lanes::{LANES, Lanes};
use crate::node::Boxes;
use crate::tree::{Tree, first_child};

/// A test of a node's lanes. Unlike a closure, its method can be marked for inlining.
pub(crate) trait Pick<const N: usize>: Copy {
    fn pick(&self, node: Boxes<'_, N>) -> Lanes;
}

/// How many nodes a walk can list.
const MAX_NODES: usize = 128;
/// How many items a walk lists at a time.
const MAX_ITEMS: usize = 64;

/// The numbers of nodes, with room for one more write when it is full.
pub(crate) type Queue = [u32; MAX_NODES + LANES];

/// Lists the root and each node that is picked, level by level, and tells where the leaves are
/// among them, unless they do not fit. Picking an empty lane lists a number that is no leaf's.
#[inline(always)]
pub(crate) fn list_nodes<const N: usize>(
    tree: &Tree<N>,
    test: &impl Pick<N>,
    queue: &mut Queue,
) -> Option<Range<usize>> {
    let (mut next, mut len) = (0, 1);
    queue[0] = 0;
    while next < len
        && let Some(branch) = tree.branch(queue[next])
    {
        len += test.pick(branch).write(first_child(queue[next]), &mut queue[len..]);
        next += 1;
        if len > MAX_NODES {
            return None;
        }
    }
    Some(next..len)
}

/// Yields in order the numbers of the items that are picked, and of any unused lanes that are.
pub(crate) struct Walk<'a, const N: usize, P> {
    tree: &'a Tree<N>,
    test: P,
    /// The leaves that are left, once the walk has begun.
    leaves: Option<Leaves>,
    /// Where the items that are yet to be yielded lie in the list.
    ready: Range<usize>,
    nodes: Queue,
    items: [u32; MAX_ITEMS + LANES],
}

enum Leaves {
    Listed(Range<usize>),
    TooMany(DepthFirst),
}

impl<'a, const N: usize, P: Pick<N>> Walk<'a, N, P> {
    /// Nothing is listed until the first item is asked for, so that moving a new walk copies no list.
    #[inline(always)]
    pub(crate) fn new(tree: &'a Tree<N>, test: P) -> Self {
        Self { tree, test, leaves: None, ready: 0..0, nodes: [0; _], items: [0; _] }
    }

    /// Lists the next few items, and tells how many. There are none only at the end.
    fn list_items(&mut self) -> usize {
        let Self { tree, test, ref mut leaves, ref mut nodes, ref mut items, .. } = *self;
        // A copy stays in registers while the lists are written.
        let test = &test;
        let leaves = leaves.get_or_insert_with(|| match list_nodes(tree, test, nodes) {
            Some(listed) => Leaves::Listed(listed),
            None => Leaves::TooMany(DepthFirst::new(tree, test)),
        });
        let mut len = 0;
        let mut has_room_after = |number| {
            if let Some((leaf, first)) = tree.leaf(number) {
                len += test.pick(leaf).write(first, &mut items[len..]);
            }
            len <= MAX_ITEMS
        };
        match leaves {
            Leaves::Listed(listed) => _ = listed.all(|place| has_room_after(nodes[place])),
            Leaves::TooMany(walk) => {
                while walk.next(tree, test).is_some_and(&mut has_room_after) {}
            }
        }
        len
    }
}

impl<const N: usize, P: Pick<N>> Iterator for Walk<'_, N, P> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.ready.is_empty() {
            if matches!(&self.leaves, Some(Leaves::Listed(left)) if left.is_empty()) {
                return None;
            }
            self.ready = 0..self.list_items();
        }
        Some(self.items[self.ready.next()?] as usize)
    }
}

/// A place in a depth-first walk.
struct DepthFirst {
    branch: u32,
    /// The lanes left to visit in the branch.
    lanes: Lanes,
    /// The lanes left to visit in the branches above: a byte for each, the nearest lowest.
    above: u128,
}

impl DepthFirst {
    fn new<const N: usize>(tree: &Tree<N>, test: &impl Pick<N>) -> Self {
        Self { branch: 0, lanes: tree.branch(0).map_or(Lanes(0), |root| test.pick(root)), above: 0 }
    }

    /// The number of the next node that is picked and is no branch.
    #[inline(always)]
    fn next<const N: usize>(&mut self, tree: &Tree<N>, test: &impl Pick<N>) -> Option<u32> {
        loop {
            if let Some(lane) = self.lanes.next() {
                let child = first_child(self.branch) + lane as u32;
                let Some(branch) = tree.branch(child) else { return Some(child) };
                self.above = (self.above << 8) | u128::from(self.lanes.0);
                (self.branch, self.lanes) = (child, test.pick(branch));
            } else {
                self.branch = self.branch.checked_sub(1)? / LANES as u32;
                self.lanes = Lanes(self.above as u8);
                self.above >>= 8;
            }
        }
    }
}
