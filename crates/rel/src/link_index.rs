//! Following many links of a kind that is known only at run time.

use shoal_ids::Entity;

use crate::graph::{Graph, IN, OUT};
use crate::{LinkKind, Neighbors, Relations};

/// Which entities the links of one kind join. The kind is looked up once, and no data is read.
///
/// ```
/// # use {shoal_ent::Store, shoal_macros::Relation, shoal_rel::*};
/// # let (mut store, mut relations) = (Store::new(), Relations::new());
/// #[derive(Relation, Clone)]
/// struct Likes;
///
/// let id = Relations::register::<Likes>(&mut store);
/// let kind = LinkKind::stored_in(store.registry().descriptor(id)).unwrap();
/// let [ann, bob] = [store.spawn(()), store.spawn(())];
/// relations.link(&mut store, ann, bob, Likes).unwrap();
/// let likes = relations.link_index(&kind);
/// assert!(likes.len() == 1 && likes.contains(ann, bob) && !likes.contains(bob, ann));
/// ```
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct LinkIndex<'a> {
    graph: Option<&'a Graph>,
    is_exclusive: bool,
}

impl Relations {
    /// The index of one kind of link.
    #[doc(hidden)]
    pub fn link_index(&self, kind: &LinkKind) -> LinkIndex<'_> {
        let found = self.kinds.iter().find(|index| index.kind.type_id == kind.relation());
        LinkIndex { graph: found.map(|index| &index.graph), is_exclusive: kind.is_exclusive() }
    }
}

impl<'a> LinkIndex<'a> {
    /// How many links there are. A symmetric one counts in both directions.
    pub fn len(self) -> usize {
        self.graph.map_or(0, Graph::len)
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// How many entities are the target of a link.
    pub fn target_count(self) -> usize {
        self.graph.map_or(0, |graph| graph.targeted().1)
    }

    /// Whether a source has at most one target.
    pub fn is_exclusive(self) -> bool {
        self.is_exclusive
    }

    /// Whether `source` links to `target`. It takes constant time.
    #[inline]
    pub fn contains(self, source: Entity, target: Entity) -> bool {
        self.graph.is_some_and(|graph| graph.find([source, target]).is_some())
    }

    /// The first of the [`targets`](Self::targets): for an exclusive kind, the only one.
    #[inline]
    pub fn target(self, source: Entity) -> Option<Entity> {
        self.graph?.target(source)
    }

    /// What `source` links to, in the order linked.
    #[inline]
    pub fn targets(self, source: Entity) -> Neighbors<'a> {
        Neighbors::new(self.graph, source, OUT)
    }

    /// What links to `target`, in the order linked.
    #[inline]
    pub fn sources(self, target: Entity) -> Neighbors<'a> {
        Neighbors::new(self.graph, target, IN)
    }
}
