//! Making and cutting links.

use alloc::vec::Vec;
use core::any::{TypeId, type_name};

use hashbrown::HashMap;
use shoal_colstore::SetFinder;
use shoal_ent::{NoSuchEntity, Selection, Store};
use shoal_ids::{ComponentId, Entity};

use crate::graph::{Graph, OUT};
use crate::outgoing::{CutData, Kind, Link, Outgoing, StoredLink, take};
use crate::{LinkError, LinkShape, LinkView, Relation};

/// The index of every kind of link in one store.
///
/// The index stays correct while that store's despawns go through it. After anything else that adds or
/// removes linked entities, such as a restore, call [`rebuild`](Self::rebuild).
#[derive(Clone, Debug, Default)]
pub struct Relations {
    /// By name, so that the order of first use does not show.
    pub(crate) kinds: Vec<KindIndex>,
    /// Each kind's index in `kinds`.
    pub(crate) by_type: HashMap<TypeId, usize>,
    /// Finds the kinds that an entity is an end of.
    pub(crate) finder: SetFinder,
    /// A number for the present set of links. A restore brings back an earlier one.
    pub(crate) edition: u64,
    /// The highest edition so far, so that none is used for two sets of links.
    last_edition: u64,
    /// Memory that despawns reuse.
    pub(crate) to_despawn: Vec<Entity>,
    pub(crate) selection: Selection,
}

#[derive(Clone, Debug)]
pub(crate) struct KindIndex {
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
        self.kinds.iter().all(|of_kind| of_kind.graph.len() == 0)
    }

    /// Returns the memory of the kinds that have no links, and of past despawns.
    pub fn shrink(&mut self) {
        (self.by_type, self.finder) = Default::default();
        for of_kind in
            core::mem::take(&mut self.kinds).into_iter().filter(|of_kind| of_kind.graph.len() > 0)
        {
            let index = self.open(of_kind.kind);
            self.kinds[index] = of_kind;
            self.note_ends(index);
        }
        (self.to_despawn, self.selection) = Default::default();
    }

    /// A number that changes with the links, to keep beside a snapshot for
    /// [`restore`](Self::restore).
    pub fn edition(&self) -> u64 {
        self.edition
    }

    #[inline]
    pub(crate) fn start_edition(&mut self) {
        self.last_edition += 1;
        self.edition = self.last_edition;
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
        LinkShape(self.index_of::<R>().map(|index| &self.kinds[index].graph))
    }

    /// The links of one kind, to read.
    #[inline]
    pub fn view<'a, R: Relation>(&'a self, store: &'a Store) -> LinkView<'a, R> {
        LinkView::new(self.index_of::<R>().map(|index| &self.kinds[index].graph), store)
    }

    /// Links `source` to `target`, last in the order of both. If they are linked already, only
    /// the data is replaced.
    ///
    /// It takes constant time. For an acyclic kind, if anything links to `source`, it also walks
    /// all that `target` reaches.
    ///
    /// ```
    /// # use shoal_ent::Store;
    /// # use shoal_macros::Relation;
    /// # use shoal_rel::Relations;
    /// # let (mut store, mut relations) = (Store::new(), Relations::new());
    /// # #[derive(Relation, Clone, Debug, PartialEq)]
    /// # struct Owes(u32);
    /// let [ann, bob] = [store.spawn(()), store.spawn(())];
    /// relations.link(&mut store, ann, bob, Owes(5)).unwrap();
    /// relations.link(&mut store, ann, bob, Owes(7)).unwrap();
    /// assert_eq!(relations.view::<Owes>(&store).get(ann, bob), Some(&Owes(7)));
    /// ```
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
        const { assert!(!(R::SYMMETRIC && R::ACYCLIC), "a symmetric link is a cycle of two") };
        if R::SYMMETRIC {
            return self.link_both_ways(store, ends, data);
        }
        self.link_one_way(store, ends, data)
    }

    fn link_both_ways<R: Relation>(
        &mut self,
        store: &mut Store,
        [a, b]: [Entity; 2],
        data: R,
    ) -> Result<(), LinkError> {
        let reverse = data.clone();
        // Held to the end, so that a panicking destructor leaves no link with one direction.
        let _replaced = [[a, b], [b, a]].map(|[end, new]| {
            let old =
                self.view::<R>(store).target(end).filter(|&old| R::EXCLUSIVE && old != new)?;
            Some([[end, old], [old, end]].map(|ends| self.unlink_one_way::<R>(store, ends)))
        });
        self.link_one_way(store, [a, b], data)?;
        self.link_one_way(store, [b, a], reverse)
    }

    /// Both ends are alive.
    #[inline]
    fn link_one_way<R: Relation>(
        &mut self,
        store: &mut Store,
        ends @ [source, target]: [Entity; 2],
        data: R,
    ) -> Result<(), LinkError> {
        let index = self.index_of::<R>().unwrap_or_else(|| self.open(Kind::of::<R>()));
        self.start_edition();
        ends.into_iter().for_each(|end| self.finder.note(end, index));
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
            links[graph.position(edge) as usize].data = data;
        } else if R::EXCLUSIVE {
            graph.remove(first);
            links[0] = Link { target, ranks: graph.push(ends, 0), data };
        } else {
            links.push(Link { target, ranks: graph.push(ends, links.len() as u32), data });
        }
        Ok(())
    }

    /// Cuts the link from `source` to `target` in constant time, and gives its data.
    ///
    /// ```
    /// # use shoal_ent::Store;
    /// # use shoal_macros::Relation;
    /// # use shoal_rel::Relations;
    /// # let (mut store, mut relations) = (Store::new(), Relations::new());
    /// # #[derive(Relation, Clone, Debug, PartialEq)]
    /// # struct Owes(u32);
    /// let [ann, bob] = [store.spawn(()), store.spawn(())];
    /// relations.link(&mut store, ann, bob, Owes(5)).unwrap();
    /// assert_eq!(relations.unlink::<Owes>(&mut store, ann, bob), Some(Owes(5)));
    /// assert!(relations.is_empty());
    /// ```
    pub fn unlink<R: Relation>(
        &mut self,
        store: &mut Store,
        source: Entity,
        target: Entity,
    ) -> Option<R> {
        let data = self.unlink_one_way(store, [source, target]);
        let reverse = R::SYMMETRIC.then(|| self.unlink_one_way(store, [target, source]));
        data.or(reverse.flatten())
    }

    fn unlink_one_way<R: Relation>(
        &mut self,
        store: &mut Store,
        [source, target]: [Entity; 2],
    ) -> Option<R> {
        let index = self.index_of::<R>()?;
        self.start_edition();
        let graph = &mut self.kinds[index].graph;
        let edge = graph.find([source, target])?;
        let position = graph.position(edge);
        graph.remove(edge);
        let (data, moved) = take::<R>(store, source, position)?;
        moved.into_iter().for_each(|moved| graph.set_position([source, moved], position));
        Some(data)
    }

    /// The data of the link from `source` to `target`, to write. It does not build for a symmetric
    /// kind, whose two directions would then differ; link the entities again.
    pub fn get_mut<'a, R: Relation>(
        &self,
        store: &'a mut Store,
        source: Entity,
        target: Entity,
    ) -> Option<&'a mut R> {
        const { assert!(!R::SYMMETRIC, "to change a symmetric link's data, link the entities again") };
        let graph = &self.kinds[self.index_of::<R>()?].graph;
        let position = graph.position(graph.find([source, target])?);
        Some(&mut store.get_mut::<Outgoing<R>>(source)?.0[position as usize].data)
    }

    #[inline]
    fn index_of<R: Relation>(&self) -> Option<usize> {
        match self.finder.has_masks() {
            true => self.by_type.get(&TypeId::of::<R>()).copied(),
            false => {
                self.kinds.iter().position(|of_kind| of_kind.kind.type_id == TypeId::of::<R>())
            }
        }
    }

    /// The index of `kind`, which is added if it is new.
    #[cold]
    pub(crate) fn open(&mut self, kind: Kind) -> usize {
        if let Some(&index) = self.by_type.get(&kind.type_id) {
            return index;
        }
        let index = self.kinds.partition_point(|of_kind| of_kind.kind.name < kind.name);
        self.kinds.insert(index, KindIndex { kind, graph: Graph::new(kind.exclusive) });
        self.by_type.values_mut().for_each(|other| *other += usize::from(*other >= index));
        self.by_type.insert(kind.type_id, index);
        if self.finder.insert_set(index) {
            (0..self.kinds.len()).for_each(|index| self.note_ends(index));
        }
        index
    }

    /// Indexes stored links of one kind.
    pub(crate) fn extend(&mut self, index: usize, links: &[StoredLink]) {
        self.kinds[index].graph.extend(links);
        links.iter().flat_map(|link| link.ends).for_each(|end| self.finder.note(end, index));
    }

    fn note_ends(&mut self, index: usize) {
        self.kinds[index].graph.linked().for_each(|end| self.finder.note(end, index));
    }
}

impl KindIndex {
    /// Removes a link from both the index and its source.
    pub(crate) fn cut(&mut self, store: &mut Store, edge: u32, cut_data: &mut CutData) {
        let (source, position) = (self.graph.ends(edge)[OUT], self.graph.position(edge));
        self.graph.remove(edge);
        if let Some(moved) = (self.kind.cut)(store, source, position, cut_data) {
            self.graph.set_position([source, moved], position);
        }
    }
}
