//! The index of one kind's links: each is in a list of its source's and a list of its target's.

use alloc::vec::Vec;

use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashSet, HashTable};
use shoal_ids::Entity;

use crate::outgoing::StoredLink;
use crate::ranks::Ranks;

/// The side of a link's source, whose list holds the links that leave it.
pub(crate) const OUT: usize = 0;
/// The side of a link's target.
pub(crate) const IN: usize = 1;
/// No edge. It is out of range, so that one bounds check also ends a list.
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    /// By entity slot: the first edge of each list. That edge names the entity whose list it is.
    heads: Vec<[u32; 2]>,
    edges: Vec<Edge>,
    /// By side. Walks never read these, so they are kept out of `edges`. If a source has only one
    /// link, there are none for that side.
    ranks: [Ranks; 2],
    /// By edge: its index in its source's component, unless a source has only one.
    positions: Vec<u32>,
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
pub(crate) struct Edge {
    pub(crate) ends: [Entity; 2],
    pub(crate) next: [u32; 2],
    /// For the first edge of a list, this is the last.
    previous: [u32; 2],
}

impl Graph {
    pub(crate) fn new(exclusive: bool) -> Self {
        Self { pairs: (!exclusive).then(HashTable::new), ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.edges.len() - self.free.len()
    }

    pub(crate) fn clear(&mut self) {
        self.heads.clear();
        self.clear_edges();
        self.only_targets.clear();
        self.targeted.clear();
        self.target_count = 0;
        self.pairs.iter_mut().for_each(HashTable::clear);
    }

    fn clear_edges(&mut self) {
        self.edges.clear();
        self.ranks.iter_mut().for_each(Ranks::clear);
        self.positions.clear();
        self.free.clear();
    }

    #[inline]
    pub(crate) fn edges(&self) -> &[Edge] {
        &self.edges
    }

    /// The start of one of the entity's lists, which is out of range if the list is empty.
    #[inline]
    pub(crate) fn head(&self, entity: Entity, side: usize) -> u32 {
        self.first(entity, side).unwrap_or(NONE)
    }

    #[inline]
    pub(crate) fn first(&self, entity: Entity, side: usize) -> Option<u32> {
        let first = self.heads.get(entity.index() as usize)?[side];
        (self.edges.get(first as usize)?.ends[side] == entity).then_some(first)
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
        self.first(entity, OUT).is_some() || self.first(entity, IN).is_some()
    }

    /// Every entity that is an end of a link.
    pub(crate) fn linked(&self) -> impl Iterator<Item = Entity> {
        self.heads.iter().filter_map(|heads| {
            let side = heads.iter().position(|&first| first != NONE)?;
            Some(self.ends(heads[side])[side])
        })
    }

    #[inline]
    pub(crate) fn ends(&self, edge: u32) -> [Entity; 2] {
        self.edges[edge as usize].ends
    }

    #[inline]
    pub(crate) fn position(&self, edge: u32) -> u32 {
        self.positions.get(edge as usize).copied().unwrap_or(0)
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
        if let Some(old) = self.find(ends).and_then(|edge| self.positions.get_mut(edge as usize)) {
            *old = position;
        }
    }

    /// Adds an edge at the end of both its lists, and gives its ranks there.
    #[inline]
    pub(crate) fn push(&mut self, ends: [Entity; 2], position: u32) -> [u64; 2] {
        let last = [self.last(ends[OUT], OUT), self.last(ends[IN], IN)];
        let rank =
            |side: usize| self.ranks[side].get(last[side]).map_or(0, |it| it.saturating_add(1));
        let ranks = [rank(OUT), rank(IN)];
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
                let mut previous = self.last(list[0].0.ends[side], side);
                for &(link, edge) in list.iter().rev() {
                    while let Some(rank) = self.ranks[side].get(previous)
                        && let other = self.edges[previous as usize]
                        && (rank, other.ends) > (link.ranks[side], link.ends)
                    {
                        let is_first = previous == self.head(link.ends[side], side);
                        previous = if is_first { NONE } else { other.previous[side] };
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
            let first = &mut self.heads[ends[side].index() as usize][side];
            if *first == edge {
                *first = next[side];
            } else {
                self.edges[previous[side] as usize].next[side] = next[side];
            }
            let after = if next[side] == NONE { *first } else { next[side] };
            if let Some(after) = self.edges.get_mut(after as usize) {
                after.previous[side] = previous[side];
            }
        }
        if previous[IN] == edge {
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
            self.clear_edges();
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

    /// The end of one list of the entity's slot, which is out of range if the list is empty.
    #[inline]
    fn last(&self, entity: Entity, side: usize) -> u32 {
        let first = self.heads.get(entity.index() as usize).map_or(NONE, |heads| heads[side]);
        self.edges.get(first as usize).map_or(NONE, |first| first.previous[side])
    }

    #[inline]
    fn allocate(&mut self, StoredLink { ends, ranks, position }: StoredLink) -> u32 {
        let edge = self.free.pop().unwrap_or_else(|| {
            assert!(self.edges.len() < NONE as usize, "a relation holds fewer than 2^32 links");
            self.edges.len() as u32
        });
        set(&mut self.edges, edge, Edge { ends, next: [NONE; 2], previous: [edge; 2] });
        self.ranks[IN].set(edge, ranks[IN]);
        if let Some(pairs) = &mut self.pairs {
            self.ranks[OUT].set(edge, ranks[OUT]);
            set(&mut self.positions, edge, position);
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
        let index = self.ends(edge)[side].index() as usize;
        if index >= self.heads.len() {
            grow(&mut self.heads, (index + 1).next_multiple_of(64), [NONE; 2]);
        }
        // A slot's lists are emptied when its entity dies, so the next one can take it over.
        let first = &mut self.heads[index][side];
        let next = match self.edges.get_mut(previous as usize) {
            Some(before) => core::mem::replace(&mut before.next[side], edge),
            None => core::mem::replace(first, edge),
        };
        if [previous, next] != [NONE; 2] {
            let after = if next == NONE { *first } else { next };
            let previous = core::mem::replace(&mut self.edges[after as usize].previous[side], edge);
            let new = &mut self.edges[edge as usize];
            (new.previous[side], new.next[side]) = (previous, next);
        } else if side == IN {
            if index >= self.targeted.len() {
                grow(&mut self.targeted, index + 1, false);
            }
            self.targeted[index] = true;
            self.target_count += 1;
        }
    }
}

/// Writes the entry of `edge`, which is at most one past the end of `list`.
#[inline]
pub(crate) fn set<T>(list: &mut Vec<T>, edge: u32, value: T) {
    match list.get_mut(edge as usize) {
        Some(old) => *old = value,
        None => shoal_colstore::push_with_slow_growth(list, value),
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Neighbors;

    #[test]
    fn ranks_beyond_four_bytes_keep_their_order_and_go_on_rising() {
        for exclusive in [false, true] {
            let (mut graph, target) = (Graph::new(exclusive), Entity::first(9));
            let ends = |source| [Entity::first(source), target];
            let edge = u64::from(u32::MAX);
            for (source, rank) in [(0, 1 << 40), (1, edge - 1), (2, edge + 1), (3, edge), (4, 0)] {
                graph.extend(&[StoredLink { ends: ends(source), ranks: [0, rank], position: 0 }]);
            }
            let sources = Neighbors::new(Some(&graph), target, IN).map(Entity::index);
            assert!(sources.eq([4, 1, 3, 2, 0]));
            assert_eq!(graph.push(ends(5), 0), [0, (1 << 40) + 1]);
            [5, 0, 2, 3].into_iter().for_each(|n| graph.remove(graph.find(ends(n)).unwrap()));
            assert_eq!([6, 7].map(|n| graph.push(ends(n), 0)[IN]), [edge, edge + 1]);
        }
    }
}
