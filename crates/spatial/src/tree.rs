//! A tree of boxes with no pointers.

use crate::Aabb;
use crate::lanes::LANES;
use crate::node::{Boxes, Node};

/// Nodes are numbered level by level from the root, as if each level were full. So the children of
/// node `n` start at `8n + 1` on every level, and one queue can hold nodes of several.
///
/// Counted within their levels instead, lane `l` of node `n` is the box of number `8n + l` among the
/// nodes of the level below, or among the items.
#[derive(Clone, Default)]
pub(crate) struct Tree<const N: usize> {
    /// The nodes above the leaves, by number. Each level but the lowest is filled up with empty nodes.
    branches: Vec<Node<N>>,
    leaves: Vec<Node<N>>,
    /// How many leaves, from the first, are packed as [`Level`] describes.
    packed: usize,
    /// The number of the first leaf.
    pub(crate) first_leaf: u32,
    /// How many levels of branches there are.
    pub(crate) height: usize,
}

/// The nodes of one level.
///
/// A point needs only one corner, so leaves that are full of points may be packed two to a node.
/// Searches wait mostly for leaves to be loaded, and this lets the cache hold twice as many.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a, const N: usize> {
    pub(crate) nodes: &'a [Node<N>],
    /// How many leaves, from the first, are packed. It is even.
    pub(crate) packed: usize,
}

impl<'a, const N: usize> Level<'a, N> {
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.nodes.len() + self.packed / 2
    }

    #[inline(always)]
    pub(crate) fn get(self, node: usize) -> Option<Boxes<'a, N>> {
        if node < self.packed {
            let points = &self.nodes.get(node / 2)?.corners[node % 2];
            return Some(Boxes { min: points, max: points });
        }
        Some(self.nodes.get(node - self.packed / 2)?.boxes())
    }

    #[inline(always)]
    pub(crate) fn node(self, node: usize) -> Boxes<'a, N> {
        self.get(node).expect("the node is on this level")
    }

    /// The box in a lane, where the lanes of all nodes are counted in one run.
    #[inline(always)]
    pub(crate) fn bounds(self, lane: usize) -> Aabb<N> {
        self.node(lane / LANES).get(lane)
    }

    /// Makes each lane of `parents` the box around one of the nodes, or empty after the last.
    pub(crate) fn enclose(self, parents: &mut [Node<N>]) {
        parents[self.len() / LANES..].fill(Node::EMPTY);
        for child in 0..self.len() {
            parents[child / LANES].set(child % LANES, &self.node(child).union());
        }
    }
}

/// The number of the node that the first lane of `branch` encloses.
#[inline(always)]
pub(crate) fn first_child(branch: u32) -> u32 {
    branch * LANES as u32 + 1
}

/// The number of the first node that lies `depth` levels below the root.
fn first_at(depth: usize) -> usize {
    (0..depth).fold(0, |first, _| first_child(first)) as usize
}

impl<const N: usize> Tree<N> {
    /// Makes room for `items`, and lends the leaves and their parents to be filled. The first
    /// `packed` items, which fill an even number of leaves, take half the room.
    pub(crate) fn resize(&mut self, items: usize, packed: usize) -> [&mut [Node<N>]; 2] {
        let leaves = items.div_ceil(LANES);
        self.height = (leaves.max(2) - 1).ilog(LANES) as usize + 1;
        self.first_leaf = first_at(self.height) as u32;
        let first_parent = first_at(self.height - 1);
        self.packed = packed / LANES;
        self.leaves.resize(leaves - self.packed / 2, Node::EMPTY);
        self.branches.resize(first_parent + leaves.div_ceil(LANES), Node::EMPTY);
        [&mut self.leaves, &mut self.branches[first_parent..]]
    }

    /// Fills the levels above the leaves' parents.
    pub(crate) fn enclose_parents(&mut self) {
        for depth in (1..self.height).rev() {
            let children = self.level(self.height - depth).len();
            let (above, below) = self.branches.split_at_mut(first_at(depth));
            let children = Level { nodes: &below[..children], packed: 0 };
            children.enclose(&mut above[first_at(depth - 1)..]);
        }
    }

    /// The nodes in use that lie `level` levels above the leaves.
    pub(crate) fn level(&self, level: usize) -> Level<'_, N> {
        if level == 0 {
            return self.leaves();
        }
        let len = self.leaves().len().div_ceil(LANES.pow(level as u32));
        Level { nodes: &self.branches[first_at(self.height - level)..][..len], packed: 0 }
    }

    #[inline(always)]
    pub(crate) fn leaves(&self) -> Level<'_, N> {
        Level { nodes: &self.leaves, packed: self.packed }
    }

    /// The branch with this number, if there is one.
    #[inline(always)]
    pub(crate) fn branch(&self, number: u32) -> Option<Boxes<'_, N>> {
        Some(self.branches.get(number as usize)?.boxes())
    }

    /// The leaf with this number, if there is one, and the number of its first item.
    #[inline(always)]
    pub(crate) fn leaf(&self, number: u32) -> Option<(Boxes<'_, N>, u32)> {
        let leaf = number.checked_sub(self.first_leaf)?;
        Some((self.leaves().get(leaf as usize)?, leaf * LANES as u32))
    }
}
