//! Listing, cutting and copying links whatever their kinds, for edits of whole entities.

use alloc::vec::Vec;
use core::any::TypeId;

use hashbrown::HashSet;
use shoal_ent::Store;
use shoal_ids::{Entity, EntityMap};

use crate::graph::{IN, OUT};
use crate::outgoing::CutData;
use crate::{Neighbors, Relation, Relations};

/// One link, without its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AnyLink {
    /// The type of the [`Relation`].
    pub kind: TypeId,
    /// The source and the target.
    pub ends: [Entity; 2],
}

#[doc(hidden)]
impl Relations {
    /// The entities, followed by all that a despawn of them would take along. Each comes once.
    pub fn with_dependents(&self, entities: &[Entity]) -> Vec<Entity> {
        let mut seen = HashSet::new();
        let mut all: Vec<_> =
            entities.iter().copied().filter(|&entity| seen.insert(entity)).collect();
        let mut next = 0;
        while let Some(&entity) = all.get(next) {
            next += 1;
            for of_kind in self.kinds.iter().filter(|of_kind| of_kind.kind.cascade) {
                let sources = Neighbors::new(Some(&of_kind.graph), entity, IN);
                all.extend(sources.filter(|&source| seen.insert(source)));
            }
        }
        all
    }

    /// Each link with an end among `entities`, which are distinct, and whether it has both there.
    pub fn links_of(&self, entities: &[Entity]) -> Vec<(AnyLink, bool)> {
        let (inside, mut links) = (entities.iter().collect::<HashSet<_>>(), Vec::new());
        for of_kind in &self.kinds {
            let link = |ends| AnyLink { kind: of_kind.kind.type_id, ends };
            for &entity in entities {
                let neighbors = |side| Neighbors::new(Some(&of_kind.graph), entity, side);
                links.extend(neighbors(OUT).map(|to| (link([entity, to]), inside.contains(&to))));
                let outside = neighbors(IN).filter(|from| !inside.contains(from));
                links.extend(outside.map(|from| (link([from, entity]), false)));
            }
        }
        links
    }

    /// Cuts the links, and then drops their data.
    pub fn cut_all(&mut self, store: &mut Store, links: &[AnyLink]) {
        self.start_edition();
        let mut cut_data = CutData::new();
        for link in links {
            let of_kind = self.kinds.iter_mut().find(|of_kind| of_kind.kind.type_id == link.kind);
            if let Some(of_kind) = of_kind
                && let Some(edge) = of_kind.graph.find(link.ends)
            {
                of_kind.cut(store, edge, &mut cut_data);
            }
        }
    }

    /// Gives each copy the links that its original is the source of, and lists the new links. A
    /// target that was copied too is replaced by its copy.
    pub fn copy_links(
        &mut self,
        store: &mut Store,
        originals: &[Entity],
        copies: &EntityMap,
    ) -> Vec<AnyLink> {
        for (link, _) in self.links_of(originals) {
            let of_kind = self.kinds.iter().find(|of_kind| of_kind.kind.type_id == link.kind);
            let copy = of_kind.expect("the link was listed").kind.copy;
            copy(self, store, link.ends, copies);
        }
        let copies: Vec<_> =
            originals.iter().filter_map(|&original| copies.get(original)).collect();
        self.links_of(&copies).into_iter().map(|(link, _)| link).collect()
    }
}

/// Repeats one link for the copy of its source, if that has one. It takes no partner from the original.
pub(crate) fn copy_link<R: Relation>(
    relations: &mut Relations,
    store: &mut Store,
    [source, target]: [Entity; 2],
    copies: &EntityMap,
) -> Option<()> {
    let shared = (!(R::SYMMETRIC && R::EXCLUSIVE)).then_some(target);
    let (from, to) = (copies.get(source)?, copies.get(target).or(shared)?);
    let mut data = relations.view::<R>(store).get(source, target)?.clone();
    data.map_data(&mut |entity| copies.get(entity).unwrap_or(entity));
    relations.link(store, from, to, data).ok()
}
