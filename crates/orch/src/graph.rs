//! Works a schedule's constraints into one fixed order.
//!
//! Every node, system or set, is two vertices: its start, where it runs, and its end. Ordering two
//! sets is then one edge, however many members they have.

use std::collections::btree_set::Range;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::node::Outline;
use crate::{RunError, RunErrorKind};

/// Vertex `2 * n` is the start of node `n`, and `2 * n + 1` its end.
pub(crate) struct Graph {
    pub(crate) predecessors: Vec<Vec<usize>>,
    successors: Vec<Vec<usize>>,
    parents: Vec<Vec<usize>>,
    /// For each node that runs, its place when nothing says otherwise.
    ranks: Vec<Option<Rank>>,
}

/// A node's default place in the order: the index of its system (for a set with conditions, of its
/// first member), whether the node is that system, and the node's own index.
type Rank = (usize, bool, usize);

impl Graph {
    pub(crate) fn new(
        nodes: &[Outline<'_>],
        order: &[(usize, usize)],
        membership: &[(usize, usize)],
    ) -> Self {
        let lists = |len| vec![Vec::new(); len];
        let (mut predecessors, mut successors) = (lists(nodes.len() * 2), lists(nodes.len() * 2));
        let mut parents = lists(nodes.len());
        let mut edge = |from: usize, to: usize| {
            successors[from].push(to);
            predecessors[to].push(from);
        };
        (0..nodes.len()).for_each(|node| edge(2 * node, 2 * node + 1));
        order.iter().for_each(|&(earlier, later)| edge(2 * earlier + 1, 2 * later));
        for &(member, set) in membership {
            edge(2 * set, 2 * member);
            edge(2 * member + 1, 2 * set + 1);
            parents[member].push(set);
        }
        let mut graph = Self { predecessors, successors, parents, ranks: vec![None; nodes.len()] };
        for system in (0..nodes.len()).filter(|&node| nodes[node].is_system) {
            for guard in graph.guards(nodes, system) {
                graph.ranks[guard].get_or_insert((system, false, guard));
            }
            graph.ranks[system] = Some((system, true, system));
        }
        graph
    }

    /// Orders each set that has conditions after all that every one of its systems is ordered
    /// after. The conditions then see what those systems would see.
    pub(crate) fn delay_conditions(&mut self, nodes: &[Outline<'_>]) {
        let mut common: BTreeMap<usize, BTreeSet<usize>> = BTreeMap::new();
        for system in (0..nodes.len()).filter(|&node| nodes[node].is_system) {
            for guard in self.guards(nodes, system) {
                if common.get(&guard).is_none_or(|earlier| !earlier.is_empty()) {
                    // What comes before the set itself needs no new edge, so the search stops there.
                    let ancestors = reach_except(&self.predecessors, 2 * system, 2 * guard);
                    let earlier = common.entry(guard).or_insert_with(|| ancestors.clone());
                    earlier.retain(|vertex| is_end(*vertex) && ancestors.contains(vertex));
                }
            }
        }
        for (guard, earlier) in common.into_iter().filter(|(_, earlier)| !earlier.is_empty()) {
            // An empty set within this one can be ordered before all of its systems.
            for &vertex in earlier.difference(&reach(&self.successors, 2 * guard)) {
                self.successors[vertex].push(2 * guard);
                self.predecessors[2 * guard].push(vertex);
            }
        }
    }

    /// The sets around `node`, at any depth, that have conditions.
    fn guards(&self, nodes: &[Outline<'_>], node: usize) -> Vec<usize> {
        self.sets_around(node).into_iter().filter(|&set| nodes[set].has_conditions).collect()
    }

    pub(crate) fn sets_around(&self, node: usize) -> Vec<usize> {
        reach(&self.parents, node).into_iter().collect()
    }

    /// The node that runs at `vertex`, if any does.
    pub(crate) fn runs_at(&self, vertex: usize) -> Option<usize> {
        self.rank(vertex).map(|(.., node)| node)
    }

    fn rank(&self, vertex: usize) -> Option<Rank> {
        self.ranks[vertex / 2].filter(|_| vertex.is_multiple_of(2))
    }

    /// Every vertex, in an order that obeys the constraints and, wherever they allow it, keeps
    /// conflicting systems as they were added.
    pub(crate) fn sort(&self, nodes: &[Outline<'_>]) -> Result<Vec<usize>, RunError> {
        let mut waiting: Vec<usize> = self.predecessors.iter().map(Vec::len).collect();
        let mut freed: Vec<usize> = (0..waiting.len()).filter(|&v| waiting[v] == 0).collect();
        let mut unplaced: BTreeSet<Rank> = self.ranks.iter().flatten().copied().collect();
        let mut ready = BTreeSet::new();
        let mut blockers = vec![None; nodes.len()];
        let mut followers = HashMap::new();
        let mut order = Vec::with_capacity(waiting.len());
        loop {
            let vertex = if let Some(vertex) = freed.pop() {
                if let Some(rank) = self.rank(vertex) {
                    ready.insert(rank);
                    continue;
                }
                vertex
            } else {
                let mut is_free = |rank: &&Rank| {
                    if ready.len() == 1 {
                        return true;
                    }
                    let blocker = &mut blockers[rank.2];
                    if blocker.is_none_or(|blocker| !unplaced.contains(&blocker)) {
                        let from = self.skip_followers(&mut followers, &unplaced, **rank);
                        *blocker = self.blocker(nodes, unplaced.range(from..**rank), **rank);
                    }
                    blocker.is_none()
                };
                // If every ready node would overtake an earlier one that it conflicts with, then the
                // constraints force some pair to swap.
                let Some(&rank) = ready.iter().find(&mut is_free).or(ready.first()) else { break };
                ready.remove(&rank);
                unplaced.remove(&rank);
                2 * rank.2
            };
            order.push(vertex);
            for &next in &self.successors[vertex] {
                waiting[next] -= 1;
                freed.extend((waiting[next] == 0).then_some(next));
            }
        }
        if order.len() == waiting.len() { Ok(order) } else { Err(self.cycle(nodes, &waiting)) }
    }

    /// A rank below which every unplaced node is ordered after one of the sets around `rank`.
    ///
    /// `followers` has, for each set, what is ordered after it and the answer so far. Without it,
    /// every member of a set would search again through a large set that was added earlier.
    fn skip_followers(
        &self,
        followers: &mut HashMap<usize, (BTreeSet<usize>, Rank)>,
        unplaced: &BTreeSet<Rank>,
        rank: Rank,
    ) -> Rank {
        if unplaced.first() == Some(&rank) {
            return rank;
        }
        let leads = |set: &usize| self.successors[2 * set + 1].iter().any(|v| v.is_multiple_of(2));
        let skipped = self.sets_around(rank.2).into_iter().filter(leads).map(|set| {
            let search = || (reach(&self.successors, 2 * set + 1), Rank::default());
            let (after, from) = followers.entry(set).or_insert_with(search);
            let mut others =
                unplaced.range(*from..).filter(|other| !after.contains(&(2 * other.2)));
            *from = others.next().map_or(rank, |&other| other);
            *from
        });
        skipped.max().unwrap_or_default().min(rank)
    }

    /// The last of `earlier` that conflicts with `rank` and is not ordered after it.
    fn blocker(&self, nodes: &[Outline<'_>], earlier: Range<'_, Rank>, rank: Rank) -> Option<Rank> {
        let node = &nodes[rank.2];
        let mut later = None;
        earlier.rev().copied().find(|&(.., other)| {
            let conflicts = node.exclusive
                || nodes[other].exclusive
                || node.access.conflict(nodes[other].access).is_some();
            let descendants = || reach(&self.successors, 2 * rank.2);
            conflicts && !later.get_or_insert_with(descendants).contains(&(2 * other))
        })
    }

    fn cycle(&self, nodes: &[Outline<'_>], waiting: &[usize]) -> RunError {
        // Each vertex left over waits for another, so walking backwards must close a loop.
        let stuck = |vertex: &usize| waiting[*vertex] > 0;
        let mut seen = vec![false; waiting.len()];
        let mut path = Vec::new();
        let mut vertex = (0..waiting.len()).find(stuck).expect("a vertex is left over");
        while !std::mem::replace(&mut seen[vertex], true) {
            path.push(vertex);
            vertex = self.predecessors[vertex].iter().copied().find(stuck).expect("it waits");
        }
        let cycle = path.iter().skip_while(|&&v| v != vertex).map(|v| nodes[v / 2].name);
        let mut names: Vec<_> = cycle.filter(|n| !n.is_empty()).map(|n| format!("`{n}`")).collect();
        names.reverse();
        names.dedup();
        if names.len() == 1 || names.first() != names.last() {
            names.push(names[0].clone());
        }
        let cycle = names.join(" -> ");
        let message = format!("the order has a cycle: {cycle}; remove one of these constraints");
        RunError::new(RunErrorKind::Cycle, message)
    }
}

fn is_end(vertex: usize) -> bool {
    !vertex.is_multiple_of(2)
}

/// Everything that following `edges` from `start` leads to.
fn reach(edges: &[Vec<usize>], start: usize) -> BTreeSet<usize> {
    reach_except(edges, start, usize::MAX)
}

/// As [`reach`], without passing through the vertex `barrier`.
fn reach_except(edges: &[Vec<usize>], start: usize, barrier: usize) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    let mut stack = vec![start];
    while let Some(from) = stack.pop() {
        stack.extend(edges[from].iter().filter(|&&to| to != barrier && found.insert(to)));
    }
    found
}
