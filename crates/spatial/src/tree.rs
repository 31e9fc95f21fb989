//! A tree of boxes with no pointers.

use crate::lanes::LANES;
use crate::node::Node;

/// Nodes are numbered level by level from the root, as if each level were full. So the children of
/// node `n` start at `8n + 1` on every level, and one queue can hold nodes of several.
///
/// Counted within their levels instead, lane `l` of node `n` is the box of number `8n + l` among the
/// nodes of the level below, or among the items.
#[derive(Clone, Default)]
pub(crate) struct Tree<const N: usize> {
    /// The nodes above the leaves, by number. Each level but the lowest is filled up with empty nodes.
    pub(crate) branches: Vec<Node<N>>,
    pub(crate) leaves: Vec<Node<N>>,
    /// The number of the first leaf.
    pub(crate) first_leaf: u32,
    /// How many levels of branches there are.
    pub(crate) height: usize,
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
    /// Makes room for `items`, and lends the leaves and their parents to be filled.
    pub(crate) fn resize(&mut self, items: usize) -> [&mut [Node<N>]; 2] {
        let leaves = items.div_ceil(LANES);
        self.height = (leaves.max(2) - 1).ilog(LANES) as usize + 1;
        self.first_leaf = first_at(self.height) as u32;
        let first_parent = first_at(self.height - 1);
        self.leaves.resize(leaves, Node::EMPTY);
        self.branches.resize(first_parent + leaves.div_ceil(LANES), Node::EMPTY);
        [&mut self.leaves, &mut self.branches[first_parent..]]
    }

    /// Fills the levels above the leaves' parents.
    pub(crate) fn enclose_parents(&mut self) {
        for depth in (1..self.height).rev() {
            let children = self.level(self.height - depth).len();
            let (above, below) = self.branches.split_at_mut(first_at(depth));
            let parents = &mut above[first_at(depth - 1)..];
            parents[children / LANES..].fill(Node::EMPTY);
            enclose(&below[..children], parents);
        }
    }

    /// The nodes in use that lie `level` levels above the leaves.
    pub(crate) fn level(&self, level: usize) -> &[Node<N>] {
        if level == 0 {
            return &self.leaves;
        }
        let len = self.leaves.len().div_ceil(LANES.pow(level as u32));
        &self.branches[first_at(self.height - level)..][..len]
    }

    /// The leaf with this number, if there is one, and the number of its first item.
    #[inline(always)]
    pub(crate) fn leaf(&self, number: u32) -> Option<(&Node<N>, u32)> {
        let leaf = number.wrapping_sub(self.first_leaf);
        Some((self.leaves.get(leaf as usize)?, leaf * LANES as u32))
    }
}

/// Makes each lane of `parents` the box around one of `children`.
pub(crate) fn enclose<const N: usize>(children: &[Node<N>], parents: &mut [Node<N>]) {
    for (parent, children) in parents.iter_mut().zip(children.chunks(LANES)) {
        *parent = Node::EMPTY;
        for (lane, child) in (0..LANES).zip(children) {
            parent.set(lane, &child.union());
        }
    }
}
