//! The part of an update that cuts, makes and orders links.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use shoal_ids::{ComponentId, Entity};
use shoal_reflect::LinkType;
use shoal_value::Value;

use super::pairing::children_of;
use super::{Edit, merge};
use crate::LevelInstance;
use crate::content::look_up;

/// A link that a level gives, with live handles.
struct Given<'a> {
    kind: &'a LinkType,
    ends: [Entity; 2],
    data: Cow<'a, Value>,
    /// The position of the source's node.
    node: usize,
}

impl Given<'_> {
    /// Either end may be the one that gives a symmetric link.
    fn key(&self) -> (ComponentId, [Entity; 2]) {
        let [source, target] = self.ends;
        let is_reversed = self.kind.is_symmetric() && target < source;
        (self.kind.id(), if is_reversed { [target, source] } else { self.ends })
    }
}

/// Every link of an instance, those of inline children too, in the order that a spawn makes them.
fn given(instance: &LevelInstance) -> Vec<Given<'_>> {
    let (level, handles, mut all) = (&instance.level, &instance.handles, Vec::new());
    let child_of = level.shared.types.link("shoal:child-of").expect("the loader registers it");
    for (at, (node, &source)) in instance.nodes().iter().zip(handles).enumerate() {
        let to_parent =
            node.parent.map(|parent| (child_of, handles[parent as usize], Cow::Owned(Value::Unit)));
        let others = node
            .links
            .iter()
            .map(|it| (level.kind(it), look_up(handles, it.target), it.data.with_handles(handles)));
        all.extend(to_parent.into_iter().chain(others).map(|(kind, target, data)| Given {
            kind,
            ends: [source, target],
            data,
            node: at,
        }));
    }
    all
}

impl Edit<'_> {
    pub(super) fn links(&mut self) {
        let (before, after) = (given(self.old), given(self.new));
        let wanted: HashSet<_> = after.iter().map(Given::key).collect();
        let staying: HashSet<_> = self.new.handles.iter().collect();
        for link in before.iter().filter(|link| !wanted.contains(&link.key())) {
            let was_cut = link.kind.unlink(self.world, link.ends[0], link.ends[1]);
            self.update.edited += usize::from(was_cut && staying.contains(&link.ends[0]));
        }

        let known: HashMap<_, _> = before.iter().map(|link| (link.key(), &link.data)).collect();
        for link in &after {
            let (kind, [source, target]) = (link.kind, link.ends);
            let data = match known.get(&link.key()) {
                Some(old) => merge::edited(kind, old, &link.data, || {
                    kind.get(&*self.world, source, target, "").ok()
                }),
                None => self.world.contains(source).then(|| link.data.clone().into_owned()),
            };
            match data.map(|data| kind.link(self.world, source, target, data)) {
                Some(Ok(())) => self.update.edited += usize::from(self.old_of[link.node].is_some()),
                Some(Err(_)) => self.update.refused_links += 1,
                None => {}
            }
        }
        self.order_children();
    }

    /// Where the edit changed a list of inline children, puts them in the file's order.
    fn order_children(&mut self) {
        let (old, new) = (self.old, self.new);
        let (before, after) = (children_of(old.nodes()), children_of(new.nodes()));
        for ((children, &parent), was) in after.iter().zip(&new.handles).zip(self.old_of) {
            let mut wanted: Vec<Entity> = children.iter().map(|&at| new.handles[at]).collect();
            if was.is_none_or(|was| before[was].iter().map(|&at| &old.handles[at]).eq(&wanted)) {
                continue;
            }
            wanted.retain(|&child| self.world.parent(child) == Some(parent));
            let listed: HashSet<_> = wanted.iter().collect();
            let live = self.world.children(parent).filter(|child| listed.contains(child));
            let in_place = live.zip(&wanted).take_while(|(live, wanted)| live == *wanted).count();
            for &child in &wanted[in_place..] {
                self.world.remove_parent(child);
                _ = self.world.set_parent(child, parent);
            }
            self.update.edited += usize::from(in_place < wanted.len());
        }
    }
}
