//! Reading the links of one kind.

use alloc::vec;
use core::iter::FusedIterator;
use core::marker::PhantomData;

use hashbrown::HashSet;
use shoal_ent::Store;
use shoal_ids::Entity;

use crate::Relation;
use crate::graph::{Edge, Graph, IN, OUT, OnlyTarget};
use crate::outgoing::Outgoing;

/// The links of kind `R`. A dead entity has none.
///
/// Each step along a list takes constant time.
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
/// let owes = relations.view::<Owes>(&store);
/// assert!(owes.targets(ann).eq([bob]) && owes.sources(bob).eq([ann]));
/// ```
#[derive(Debug)]
pub struct LinkView<'a, R> {
    graph: Option<&'a Graph>,
    /// The graph's table of them. A loop that writes would load it from there for each entity.
    only_targets: &'a [OnlyTarget],
    store: &'a Store,
    kind: PhantomData<fn() -> R>,
}

impl<'a, R: Relation> LinkView<'a, R> {
    #[inline]
    pub(crate) fn new(graph: Option<&'a Graph>, store: &'a Store) -> Self {
        let only_targets = graph.map_or(&[][..], Graph::only_targets);
        Self { graph, only_targets, store, kind: PhantomData }
    }

    /// What `source` links to, in the order linked.
    #[inline]
    pub fn targets(&self, source: Entity) -> Neighbors<'a> {
        Neighbors::new(self.graph, source, OUT)
    }

    /// The first of the [`targets`](Self::targets): for an exclusive kind, the only one.
    #[inline]
    pub fn target(&self, source: Entity) -> Option<Entity> {
        match R::EXCLUSIVE {
            true => OnlyTarget::of(source, self.only_targets),
            false => self.graph?.target(source),
        }
    }

    /// What links to `target`, in the order linked.
    #[inline]
    pub fn sources(&self, target: Entity) -> Neighbors<'a> {
        Neighbors::new(self.graph, target, IN)
    }

    /// The data of the link from `source` to `target`, if there is one.
    pub fn get(&self, source: Entity, target: Entity) -> Option<&'a R> {
        let position = self.graph?.position(self.graph?.find([source, target])?);
        Some(&self.store.get::<Outgoing<R>>(source)?.0[position as usize].data)
    }

    /// All that `source` reaches by following links: depth first, each once, without itself.
    pub fn ancestors(&self, source: Entity) -> impl Iterator<Item = Entity> + use<'a, R> {
        self.walk(source, OUT)
    }

    /// All that reach `target` by following links: depth first, each once, without itself.
    ///
    /// Unless the kind is exclusive and acyclic, the walk keeps a hash set of what it has visited.
    ///
    /// ```
    /// # use shoal_ent::Store;
    /// # use shoal_macros::Relation;
    /// # use shoal_rel::Relations;
    /// # let (mut store, mut relations) = (Store::new(), Relations::new());
    /// # #[derive(Relation, Clone, Debug, PartialEq)]
    /// # struct Owes(u32);
    /// let [ann, bob, cy] = [(); 3].map(|()| store.spawn(()));
    /// relations.link(&mut store, ann, bob, Owes(5)).unwrap();
    /// relations.link(&mut store, bob, cy, Owes(5)).unwrap();
    /// assert!(relations.view::<Owes>(&store).descendants(cy).eq([bob, ann]));
    /// ```
    pub fn descendants(&self, target: Entity) -> impl Iterator<Item = Entity> + use<'a, R> {
        self.walk(target, IN)
    }

    fn walk(&self, start: Entity, side: usize) -> impl Iterator<Item = Entity> + use<'a, R> {
        let graph = self.graph;
        let (mut current, mut path) = (Neighbors::new(graph, start, side), vec![]);
        // In a forest no walk meets an entity twice.
        let mut seen = (!(R::EXCLUSIVE && R::ACYCLIC)).then(|| HashSet::<Entity>::from([start]));
        core::iter::from_fn(move || {
            loop {
                let Some(entity) = current.next() else {
                    current = path.pop()?;
                    continue;
                };
                if seen.as_mut().is_none_or(|seen| seen.insert(entity)) {
                    let rest =
                        core::mem::replace(&mut current, Neighbors::new(graph, entity, side));
                    if !rest.is_empty() {
                        path.push(rest);
                    }
                    return Some(entity);
                }
            }
        })
    }
}

impl<R> Clone for LinkView<'_, R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for LinkView<'_, R> {}

/// Which entities the links of one kind join.
#[derive(Clone, Copy, Debug)]
pub struct LinkShape<'a>(pub(crate) Option<&'a Graph>);

impl<'a> LinkShape<'a> {
    /// For each entity slot, whether anything links to its occupant; and how many such there are.
    #[inline]
    pub fn targeted(self) -> (&'a [bool], usize) {
        self.0.map_or((&[], 0), Graph::targeted)
    }

    /// Where in memory [`target`](Self::target) looks first, to prefetch it.
    #[inline]
    pub fn entry(self, source: Entity) -> *const [u8; 12] {
        let by_slot = self.0.map_or(&[][..], Graph::only_targets);
        by_slot.as_ptr().wrapping_add(source.index() as usize).cast()
    }

    /// The first that `source` links to.
    #[inline]
    pub fn target(self, source: Entity) -> Option<Entity> {
        self.0?.target(source)
    }

    /// What links to `target`, in the order linked.
    #[inline]
    pub fn sources(self, target: Entity) -> Neighbors<'a> {
        Neighbors::new(self.0, target, IN)
    }
}

/// The targets of one source, or the sources of one target.
#[derive(Clone, Debug)]
pub struct Neighbors<'a> {
    edges: &'a [Edge],
    next: u32,
    incoming: bool,
}

impl<'a> Neighbors<'a> {
    #[inline]
    pub(crate) fn new(graph: Option<&'a Graph>, entity: Entity, side: usize) -> Self {
        let (edges, next) = graph.map_or((&[][..], 0), |g| (g.edges(), g.head(entity, side)));
        Self { edges, next, incoming: side == IN }
    }

    /// Whether none is left.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next as usize >= self.edges.len()
    }
}

impl Iterator for Neighbors<'_> {
    type Item = Entity;

    #[inline]
    fn next(&mut self) -> Option<Entity> {
        let edge = self.edges.get(self.next as usize)?;
        self.next = edge.next[usize::from(self.incoming)];
        Some(edge.ends[usize::from(!self.incoming)])
    }
}

impl FusedIterator for Neighbors<'_> {}
