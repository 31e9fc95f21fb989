//! What a schedule has been told about the order of its nodes and the sets that they are in.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use crate::graph::Graph;
use crate::label::Label;
use crate::node::Outline;

/// The constraints between nodes, as they were given.
#[derive(Default)]
pub(crate) struct Constraints {
    /// Earlier, later.
    pub(crate) order: Vec<(usize, usize)>,
    /// Member, set.
    pub(crate) membership: Vec<(usize, usize)>,
    /// Each system, with the label that stands for its function.
    pub(crate) labels: Vec<(usize, Label)>,
    sets: HashMap<Label, usize>,
    /// For a set and a scope: the subset that holds the members of that scope.
    scoped_sets: BTreeMap<(usize, u64), usize>,
}

/// Adds a node with this name and scope and no system, and gives its index.
type AddSet<'a> = &'a mut dyn FnMut(String, Option<u64>) -> usize;

impl Constraints {
    /// The subset of a set that belongs to `scope`, or the whole set if there is no scope.
    pub(crate) fn set(&mut self, label: Label, scope: Option<u64>, add: AddSet<'_>) -> usize {
        let separator = if label.variant.is_empty() { "" } else { "::" };
        let name = || format!("{}{separator}{}", label.name, label.variant);
        let set = *self.sets.entry(label).or_insert_with(|| add(name(), None));
        let Some(scope) = scope else { return set };
        *self.scoped_sets.entry((set, scope)).or_insert_with(|| {
            let part = add(name(), Some(scope));
            self.membership.push((part, set));
            part
        })
    }

    /// Updates every node index, and drops the constraints and labels of nodes that have no new one.
    pub(crate) fn renumber(&mut self, new_indices: &[Option<usize>]) {
        let renumber = |node: &mut usize| new_indices[*node].map(|place| *node = place).is_some();
        for pairs in [&mut self.order, &mut self.membership] {
            pairs.retain_mut(|(a, b)| renumber(a) && renumber(b));
        }
        self.sets.retain(|_, set| renumber(set));
        self.labels.retain_mut(|(system, _)| renumber(system));
        for ((set, scope), part) in mem::take(&mut self.scoped_sets) {
            if let (Some(set), Some(part)) = (new_indices[set], new_indices[part]) {
                self.scoped_sets.insert((set, scope), part);
            }
        }
    }

    /// The constraints as they were given, and those that follow from them.
    pub(crate) fn graph(&self, nodes: &[Outline<'_>]) -> Graph {
        let mut membership = self.membership.clone();
        let named = |(system, label): &(usize, Label)| Some((*system, *self.sets.get(label)?));
        membership.extend(self.labels.iter().filter_map(named));
        if !self.scoped_sets.is_empty() {
            // A scope's subsets nest as their sets do.
            let whole = Graph::new(nodes, &self.order, &membership);
            for (&(set, scope), &part) in &self.scoped_sets {
                let outer = whole
                    .sets_around(set)
                    .into_iter()
                    .filter_map(|set| self.scoped_sets.get(&(set, scope)));
                membership.extend(outer.map(|&outer| (part, outer)));
            }
        }
        let mut graph = Graph::new(nodes, &self.order, &membership);
        graph.delay_conditions(nodes);
        graph
    }
}
