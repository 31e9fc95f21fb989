//! Making and cutting links.

use alloc::vec::Vec;
use core::any::{TypeId, type_name};

use shoal_ent::{NoSuchEntity, Selection, Store};
use shoal_ids::{ComponentId, Entity};

use crate::graph::{Graph, OUT};
use crate::outgoing::{Kind, Link, Outgoing, Trash, take};
use crate::{LinkError, LinkShape, LinkView, Relation};

/// The index of every kind of link in one store.
///
/// It stays true while that store's despawns go through it. After anything else that adds or
/// removes linked entities, such as a restore, call [`rebuild`](Self::rebuild).
#[derive(Clone, Debug, Default)]
pub struct Relations {
    /// By name, so that the order of first use does not show.
    pub(crate) kinds: Vec<Indexed>,
    /// Names the present links, and the last name given out.
    pub(crate) edition: u64,
    editions: u64,
    /// Memory that despawns reuse.
    pub(crate) doomed: Vec<Entity>,
    pub(crate) selection: Selection,
}

#[derive(Clone, Debug)]
pub(crate) struct Indexed {
    pub(crate) kind: Kind,
    pub(crate) graph: Graph,
}

impl Relations {
    /// An index of no links.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether there is no link of any kind.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.kinds.iter().all(|indexed| indexed.graph.len() == 0)
    }

    /// Returns the memory of the kinds that have no links, and of past despawns.
    pub fn shrink(&mut self) {
        self.kinds.retain(|indexed| indexed.graph.len() > 0);
        (self.doomed, self.selection) = Default::default();
    }

    /// A number that changes with the links, to keep beside a snapshot for
    /// [`restore`](Self::restore).
    pub fn edition(&self) -> u64 {
        self.edition
    }

    #[inline]
    pub(crate) fn revise(&mut self) {
        self.editions += 1;
        self.edition = self.editions;
    }

    /// Makes the kind known to the store, as a load needs.
    pub fn register<R: Relation>(store: &mut Store) -> ComponentId {
        store.register::<Outgoing<R>>()
    }

    /// Whether links are stored in this component, which nothing else may then edit.
    pub fn owns(component: &shoal_comp::Descriptor) -> bool {
        component.slot::<Kind>().is_some()
    }

    /// Which entities the links of one kind join, without their data, and so without the store.
    #[doc(hidden)]
    #[inline]
    pub fn shape<R: Relation>(&self) -> LinkShape<'_> {
        LinkShape(self.position::<R>().map(|index| &self.kinds[index].graph))
    }

    /// The links of one kind, to read.
    #[inline]
    pub fn view<'a, R: Relation>(&'a self, store: &'a Store) -> LinkView<'a, R> {
        LinkView::new(self.position::<R>().map(|index| &self.kinds[index].graph), store)
    }

    /// Links `source` to `target`, last in the order of both. If they are linked already, only
    /// the data is replaced.
    pub fn link<R: Relation>(
        &mut self,
        store: &mut Store,
        source: Entity,
        target: Entity,
        data: R,
    ) -> Result<(), LinkError> {
        let ends = [source, target];
        if let Some(dead) = ends.into_iter().find(|&end| !store.contains(end)) {
            return Err(NoSuchEntity::new(dead).into());
        }
        let index = self.position::<R>().unwrap_or_else(|| self.open(Kind::of::<R>()));
        self.revise();
        let graph = &mut self.kinds[index].graph;
        if R::ACYCLIC && graph.would_loop(ends) {
            return Err(LinkError::Cycle { relation: type_name::<R>(), from: source, to: target });
        }
        let linked = graph.first(source, OUT);
        let Some((first, Outgoing(links))) =
            linked.and_then(|edge| Some((edge, store.get_mut::<Outgoing<R>>(source)?)))
        else {
            let link = Link { target, ranks: graph.push(ends, 0), data };
            return Ok(store.insert(source, Outgoing([link].into()))?);
        };
        if let Some(edge) = graph.find(ends) {
            links[graph.slot(edge) as usize].data = data;
        } else if R::EXCLUSIVE {
            graph.remove(first);
            links[0] = Link { target, ranks: graph.push(ends, 0), data };
        } else {
            links.push(Link { target, ranks: graph.push(ends, links.len() as u32), data });
        }
        Ok(())
    }

    /// Cuts the link from `source` to `target` in constant time, and gives its data.
    pub fn unlink<R: Relation>(
        &mut self,
        store: &mut Store,
        source: Entity,
        target: Entity,
    ) -> Option<R> {
        let index = self.position::<R>()?;
        self.revise();
        let graph = &mut self.kinds[index].graph;
        let edge = graph.find([source, target])?;
        let slot = graph.slot(edge);
        graph.remove(edge);
        let (data, moved) = take::<R>(store, source, slot)?;
        moved.into_iter().for_each(|moved| graph.reslot([source, moved], slot));
        Some(data)
    }

    /// The data of the link from `source` to `target`, to write.
    pub fn get_mut<'a, R: Relation>(
        &self,
        store: &'a mut Store,
        source: Entity,
        target: Entity,
    ) -> Option<&'a mut R> {
        let graph = &self.kinds[self.position::<R>()?].graph;
        let slot = graph.slot(graph.find([source, target])?);
        Some(&mut store.get_mut::<Outgoing<R>>(source)?.0[slot as usize].data)
    }

    #[inline]
    fn position<R: Relation>(&self) -> Option<usize> {
        self.kinds.iter().position(|indexed| indexed.kind.type_id == TypeId::of::<R>())
    }

    /// The place of `kind`, which is added if it is new.
    #[cold]
    pub(crate) fn open(&mut self, kind: Kind) -> usize {
        let known = self.kinds.iter().position(|indexed| indexed.kind.type_id == kind.type_id);
        known.unwrap_or_else(|| {
            let index = self.kinds.partition_point(|indexed| indexed.kind.name < kind.name);
            self.kinds.insert(index, Indexed { kind, graph: Graph::new(kind.exclusive) });
            index
        })
    }
}

impl Indexed {
    /// Removes a link from both the index and its source.
    pub(crate) fn cut(&mut self, store: &mut Store, edge: u32, trash: &mut Trash) {
        let (source, slot) = (self.graph.ends(edge)[OUT], self.graph.slot(edge));
        self.graph.remove(edge);
        if let Some(moved) = (self.kind.cut)(store, source, slot, trash) {
            self.graph.reslot([source, moved], slot);
        }
    }
}
