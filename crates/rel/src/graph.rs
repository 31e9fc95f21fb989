//! The index of one kind's links: each is in a list of its source's and a list of its target's.

use alloc::vec::Vec;

use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashSet, HashTable};
use shoal_ids::Entity;

use crate::outgoing::StoredLink;

/// The side of a link's source, whose list holds the links that leave it.
pub(crate) const OUT: usize = 0;
/// The side of a link's target.
pub(crate) const IN: usize = 1;
/// No edge. It is out of range, so that one bounds check also ends a list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    /// By entity slot.
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    /// By edge: its ranks and position. Walks never read these, so they are kept out of `edges`.
    orders: Vec<EdgeOrder>,
    free: Vec<u32>,
    /// Finds an edge by its ends, unless a source has only one.
    pairs: Option<HashTable<u32>>,
    hasher: DefaultHashBuilder,
    /// By source slot, if a source has only one: its target, found with one cache miss, not two.
    only_targets: Vec<OnlyTarget>,
    /// By slot: whether anything links to the entity there. A walk in storage order reads only this.
    targeted: Vec<bool>,
    target_count: usize,
}

/// Twelve bytes, where two handles would take sixteen.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed(4))]
pub(crate) struct OnlyTarget {
    target: Option<Entity>,
    source_generation: u32,
}

impl OnlyTarget {
    /// The target of `source`, in the table that [`Graph::only_targets`] gives.
    #[inline(always)]
    pub(crate) fn of(source: Entity, by_slot: &[Self]) -> Option<Entity> {
        let only = by_slot.get(source.index() as usize)?;
        if only.source_generation == source.generation() { only.target } else { None }
    }
}

#[derive(Clone, Copy, Debug)]
struct Node {
    entity: Entity,
    first: [u32; 2],
    last: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub(crate) ends: [Entity; 2],
    pub(crate) next: [u32; 2],
    previous: [u32; 2],
}

#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
struct EdgeOrder {
    ranks: [u64; 2],
    position: u32,
}

impl Graph {
    pub(crate) fn new(exclusive: bool) -> Self {
        Self { pairs: (!exclusive).then(HashTable::new), ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.edges.len() - self.free.len()
    }

    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.orders.clear();
        self.free.clear();
        self.only_targets.clear();
        self.targeted.clear();
        self.target_count = 0;
        self.pairs.iter_mut().for_each(HashTable::clear);
    }

    #[inline]
    pub(crate) fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The start of one of the entity's lists, which is out of range if the list is empty.
    #[inline]
    pub(crate) fn head(&self, entity: Entity, side: usize) -> u32 {
        self.node(entity).map_or(NONE, |node| node.first[side])
    }

    #[inline]
    pub(crate) fn first(&self, entity: Entity, side: usize) -> Option<u32> {
        Some(self.head(entity, side)).filter(|&edge| edge != NONE)
    }

    #[inline]
    pub(crate) fn targeted(&self) -> (&[bool], usize) {
        (&self.targeted, self.target_count)
    }

    #[inline]
    pub(crate) fn only_targets(&self) -> &[OnlyTarget] {
        &self.only_targets
    }

    /// The target of the first link that leaves `source`.
    #[inline]
    pub(crate) fn target(&self, source: Entity) -> Option<Entity> {
        match self.pairs {
            None => OnlyTarget::of(source, &self.only_targets),
            Some(_) => self.first(source, OUT).map(|edge| self.ends(edge)[IN]),
        }
    }

    #[inline]
    pub(crate) fn is_linked(&self, entity: Entity) -> bool {
        self.node(entity).is_some_and(|node| node.first != [NONE; 2])
    }

    /// Every entity that is an end of a link.
    pub(crate) fn linked(&self) -> impl Iterator<Item = Entity> {
        self.nodes.iter().filter(|node| node.first != [NONE; 2]).map(|node| node.entity)
    }

    #[inline]
    pub(crate) fn ends(&self, edge: u32) -> [Entity; 2] {
        self.edges[edge as usize].ends
    }

    #[inline]
    pub(crate) fn position(&self, edge: u32) -> u32 {
        self.orders[edge as usize].position
    }

    #[inline]
    pub(crate) fn find(&self, ends: [Entity; 2]) -> Option<u32> {
        match &self.pairs {
            Some(pairs) => {
                pairs.find(self.hasher.hash_one(ends), |&edge| self.ends(edge) == ends).copied()
            }
            None => self.first(ends[OUT], OUT).filter(|&edge| self.ends(edge) == ends),
        }
    }

    /// Notes that the link with these ends has moved to `position` in its component.
    pub(crate) fn set_position(&mut self, ends: [Entity; 2], position: u32) {
        if let Some(edge) = self.find(ends) {
            self.orders[edge as usize].position = position;
        }
    }

    /// Adds an edge at the end of both its lists, and gives its ranks there.
    #[inline]
    pub(crate) fn push(&mut self, ends: [Entity; 2], position: u32) -> [u64; 2] {
        let last = [OUT, IN].map(|side| self.node(ends[side]).map_or(NONE, |node| node.last[side]));
        let ranks = [OUT, IN].map(|side| {
            let last = self.orders.get(last[side] as usize);
            last.map_or(0, |order| { order.ranks }[side].saturating_add(1))
        });
        let edge = self.allocate(StoredLink { ends, ranks, position });
        self.insert_after(last[OUT], edge, OUT);
        self.insert_after(last[IN], edge, IN);
        ranks
    }

    /// Adds stored links, each at the place in its two lists that its ranks give.
    ///
    /// Each list is walked from its end, once, as far as its earliest new link.
    pub(crate) fn extend(&mut self, links: &[StoredLink]) {
        let mut edges: Vec<_> = links.iter().map(|&link| (link, self.allocate(link))).collect();
        for side in [OUT, IN] {
            edges.sort_unstable_by_key(|(link, _)| (link.ends[side], link.ranks[side], link.ends));
            for list in edges.chunk_by(|a, b| a.0.ends[side] == b.0.ends[side]) {
                let mut previous =
                    self.node(list[0].0.ends[side]).map_or(NONE, |node| node.last[side]);
                for &(link, edge) in list.iter().rev() {
                    while let Some(other) = self.edges.get(previous as usize)
                        && ({ self.orders[previous as usize].ranks }[side], other.ends)
                            > (link.ranks[side], link.ends)
                    {
                        previous = other.previous[side];
                    }
                    self.insert_after(previous, edge, side);
                }
            }
        }
    }

    #[inline]
    pub(crate) fn remove(&mut self, edge: u32) {
        let Edge { ends, next, previous } = self.edges[edge as usize];
        for side in [OUT, IN] {
            let node = &mut self.nodes[ends[side].index() as usize];
            match self.edges.get_mut(previous[side] as usize) {
                Some(before) => before.next[side] = next[side],
                None => node.first[side] = next[side],
            }
            match self.edges.get_mut(next[side] as usize) {
                Some(after) => after.previous[side] = previous[side],
                None => node.last[side] = previous[side],
            }
        }
        if [previous[IN], next[IN]] == [NONE; 2] {
            self.targeted[ends[IN].index() as usize] = false;
            self.target_count -= 1;
        }
        match &mut self.pairs {
            Some(pairs) => {
                _ = pairs
                    .find_entry(self.hasher.hash_one(ends), |&other| other == edge)
                    .map(|entry| entry.remove())
            }
            None => self.only_targets[ends[OUT].index() as usize] = OnlyTarget::default(),
        }
        self.free.push(edge);
        if self.free.len() == self.edges.len() {
            // The next links are then laid out in the order made, which walks tend to follow.
            self.edges.clear();
            self.orders.clear();
            self.free.clear();
        }
    }

    /// Whether a link with these ends would close a cycle.
    #[inline]
    pub(crate) fn would_loop(&self, [source, target]: [Entity; 2]) -> bool {
        source == target || (self.first(source, IN).is_some() && self.reaches(target, source))
    }

    fn reaches(&self, mut from: Entity, goal: Entity) -> bool {
        let (mut branches, mut seen) = (Vec::new(), HashSet::new());
        while from != goal {
            let mut next = None;
            let mut edge = self.head(from, OUT);
            while let Some(link) = self.edges.get(edge as usize) {
                // Paths can meet again only where a source has several targets.
                if self.pairs.is_none() || seen.insert(link.ends[IN]) {
                    branches.extend(next.replace(link.ends[IN]));
                }
                edge = link.next[OUT];
            }
            let Some(next) = next.or_else(|| branches.pop()) else { return false };
            from = next;
        }
        true
    }

    #[inline]
    fn node(&self, entity: Entity) -> Option<&Node> {
        self.nodes.get(entity.index() as usize).filter(|node| node.entity == entity)
    }

    #[inline]
    fn allocate(&mut self, StoredLink { ends, ranks, position }: StoredLink) -> u32 {
        let (new, order) =
            (Edge { ends, next: [NONE; 2], previous: [NONE; 2] }, EdgeOrder { ranks, position });
        let edge = if let Some(edge) = self.free.pop() {
            (self.edges[edge as usize], self.orders[edge as usize]) = (new, order);
            edge
        } else {
            assert!(self.edges.len() < NONE as usize, "a relation holds fewer than 2^32 links");
            let count = self.edges.len() + 1;
            grow(&mut self.edges, count, new);
            grow(&mut self.orders, count, order);
            self.edges.len() as u32 - 1
        };
        if let Some(pairs) = &mut self.pairs {
            let hash = |&edge: &u32| self.hasher.hash_one(self.edges[edge as usize].ends);
            pairs.insert_unique(hash(&edge), edge, hash);
        } else {
            let source = ends[OUT].index() as usize;
            if source >= self.only_targets.len() {
                grow(
                    &mut self.only_targets,
                    (source + 1).next_multiple_of(64),
                    OnlyTarget::default(),
                );
            }
            self.only_targets[source] =
                OnlyTarget { target: Some(ends[IN]), source_generation: ends[OUT].generation() };
        }
        edge
    }

    /// Puts `edge` in one of its lists: after `previous`, or first if that is `NONE`.
    #[inline]
    fn insert_after(&mut self, previous: u32, edge: u32, side: usize) {
        let entity = self.ends(edge)[side];
        let index = entity.index() as usize;
        if index >= self.nodes.len() {
            let unlinked = Node { entity, first: [NONE; 2], last: [NONE; 2] };
            grow(&mut self.nodes, index + 1, unlinked);
        }
        // A slot's lists are emptied when its entity dies, so the next one can take it over.
        let node = &mut self.nodes[index];
        node.entity = entity;
        let next = match self.edges.get_mut(previous as usize) {
            Some(before) => core::mem::replace(&mut before.next[side], edge),
            None => core::mem::replace(&mut node.first[side], edge),
        };
        match self.edges.get_mut(next as usize) {
            Some(after) => after.previous[side] = edge,
            None => node.last[side] = edge,
        }
        let new = &mut self.edges[edge as usize];
        (new.previous[side], new.next[side]) = (previous, next);
        if side == IN && [previous, next] == [NONE; 2] {
            self.targeted.resize(self.targeted.len().max(index + 1), false);
            self.targeted[index] = true;
            self.target_count += 1;
        }
    }
}

/// Lengthens `list` to `len`. Its capacity grows by a quarter, since doubling would waste much.
#[inline]
fn grow<T: Clone>(list: &mut Vec<T>, len: usize, filler: T) {
    if len > list.capacity() {
        list.reserve_exact(len - list.len() + len / 4);
    }
    list.resize(len, filler);
}
