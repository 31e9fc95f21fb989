//! Telling which entity of an edited level is which of the old one.
//!
//! A label settles it. Among the other children of one parent, those that are most alike are paired
//! first, and those that are equally alike go in order.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use shoal_ids::Entity;

use crate::Level;
use crate::content::Node;

/// For each node of `new`, its position in `old`, if it has one.
pub(super) fn pair(old: &Level, new: &Level) -> Vec<Option<usize>> {
    let sides = [Side::new(old), Side::new(new)];
    let mut pairing = Pairing {
        old_of: vec![None; sides[1].nodes.len()],
        is_taken: vec![false; sides[0].nodes.len()],
    };

    let (before, after) = (&old.shared.content.labels, &new.shared.content.labels);
    let mut labelled: Vec<_> =
        after.iter().filter_map(|(label, &at)| Some([*before.get(label)?, at])).collect();
    labelled.sort_unstable();
    labelled.into_iter().for_each(|[old, new]| pairing.join(old as usize, new as usize));

    pairing.siblings(&sides, sides.each_ref().map(|side| &side.roots[..]));
    // A parent comes before its children, so its own pair is known in time.
    for (at, children) in sides[1].children.iter().enumerate().filter(|(_, it)| !it.is_empty()) {
        if let Some(old) = pairing.old_of[at] {
            pairing.siblings(&sides, [&sides[0].children[old], children]);
        }
    }
    pairing.old_of
}

/// The positions of each node's children, in order.
pub(super) fn children_of(nodes: &[Node]) -> Vec<Vec<usize>> {
    let mut children = vec![Vec::new(); nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        node.parent.into_iter().for_each(|parent| children[parent as usize].push(at));
    }
    children
}

struct Side<'a> {
    nodes: &'a [Node],
    roots: Vec<usize>,
    children: Vec<Vec<usize>>,
    hashes: Vec<Hashes>,
}

#[derive(Clone, Copy, Default)]
struct Hashes {
    /// Of the values of the node and all below it.
    tree: u64,
    values: u64,
    types: u64,
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl<'a> Side<'a> {
    fn new(level: &'a Level) -> Self {
        let nodes = &level.shared.content.nodes[..];
        let (children, mut hashes, mut text) =
            (children_of(nodes), vec![Hashes::default(); nodes.len()], String::new());
        for (at, node) in nodes.iter().enumerate().rev() {
            text.clear();
            let types =
                node.components.iter().fold(0, |all, it| hash((all, level.component(it).id())));
            for entry in &node.components {
                // The number of a node changes whenever one is added before it.
                let mut value = std::borrow::Cow::Borrowed(&entry.value);
                if entry.has_references {
                    value.to_mut().map_entities(&mut |_| Entity::PLACEHOLDER);
                }
                _ = write!(text, "{value},");
            }
            let values = hash((types, &text));
            let tree =
                children[at].iter().fold(values, |all, &child| hash((all, hashes[child].tree)));
            hashes[at] = Hashes { tree, values, types };
        }
        let roots = (0..nodes.len()).filter(|&at| nodes[at].parent.is_none()).collect();
        Self { nodes, roots, children, hashes }
    }
}

struct Pairing {
    old_of: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairing {
    fn join(&mut self, old: usize, new: usize) {
        if !self.is_taken[old] && self.old_of[new].is_none() {
            (self.is_taken[old], self.old_of[new]) = (true, Some(old));
        }
    }

    fn unpaired(&self, [old, new]: [&[usize]; 2]) -> [Vec<usize>; 2] {
        let old = old.iter().copied().filter(|&at| !self.is_taken[at]);
        [old.collect(), new.iter().copied().filter(|&at| self.old_of[at].is_none()).collect()]
    }

    /// Pairs two lists of siblings, the old and the new.
    fn siblings(&mut self, sides: &[Side<'_>; 2], lists: [&[usize]; 2]) {
        // A label within a prefab that was placed without one is known only among its siblings.
        self.by_key(sides, lists, |side, at| side.nodes[at].label.as_ref().map(hash));

        // Among identical twins, only the place tells which one was edited.
        let [old, new] = self.unpaired(lists);
        let is_same = |&(&old, &new): &(&usize, &usize)| {
            sides[0].hashes[old].tree == sides[1].hashes[new].tree
        };
        if old.len() == new.len() {
            old.iter().zip(&new).filter(is_same).for_each(|(&old, &new)| self.join(old, new));
        }
        old.iter().zip(&new).take_while(is_same).for_each(|(&old, &new)| self.join(old, new));
        old.iter()
            .rev()
            .zip(new.iter().rev())
            .take_while(is_same)
            .for_each(|(&old, &new)| self.join(old, new));

        self.by_key(sides, lists, |side, at| Some(side.hashes[at].tree));
        // From here on the values differ, so a new label means a new entity.
        let unlabelled =
            |side: &Side<'_>, at: usize| side.nodes[at].label.is_none().then_some(side.hashes[at]);
        self.by_key(sides, lists, |side, at| unlabelled(side, at).map(|it| it.values));
        self.by_key(sides, lists, |side, at| unlabelled(side, at).map(|it| it.types));
        let [old, new] = self.unpaired(lists);
        if old.len() == new.len() {
            self.by_key(sides, lists, |side, at| unlabelled(side, at).map(|_| 0));
        }
    }

    /// Pairs, in order, those that are left and have equal keys.
    fn by_key(
        &mut self,
        sides: &[Side<'_>; 2],
        lists: [&[usize]; 2],
        key: impl Fn(&Side<'_>, usize) -> Option<u64>,
    ) {
        let ([old, new], mut waiting) =
            (self.unpaired(lists), HashMap::<u64, VecDeque<usize>>::new());
        for at in old {
            key(&sides[0], at)
                .into_iter()
                .for_each(|key| waiting.entry(key).or_default().push_back(at));
        }
        for at in new {
            if let Some(old) = key(&sides[1], at).and_then(|key| waiting.get_mut(&key)?.pop_front())
            {
                self.join(old, at);
            }
        }
    }
}
