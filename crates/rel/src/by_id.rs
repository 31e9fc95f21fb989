//! Links of a kind whose Rust type is known only at run time, for tools.

use core::any::{Any, TypeId};

use shoal_comp::Descriptor;
use shoal_ent::Store;
use shoal_ids::Entity;

use crate::graph::{IN, OUT};
use crate::outgoing::Kind;
use crate::{LinkError, Neighbors, Relation, Relations};

type Ends = [Entity; 2];

#[derive(Clone, Copy, Debug)]
pub(crate) struct ById {
    get: for<'a> fn(&'a Relations, &'a Store, Ends) -> Option<&'a dyn Any>,
    link: fn(&mut Relations, &mut Store, Ends, &dyn Any) -> Result<(), LinkError>,
    unlink: fn(&mut Relations, &mut Store, Ends) -> bool,
}

impl ById {
    pub(crate) fn of<R: Relation>() -> Self {
        Self {
            get: |links, store, [from, to]| Some(links.view::<R>(store).get(from, to)?),
            link: |links, store, [from, to], data| {
                let data = data.downcast_ref::<R>().expect("the data is not of the link's kind");
                links.link(store, from, to, data.clone())
            },
            unlink: |links, store, [from, to]| links.unlink::<R>(store, from, to).is_some(),
        }
    }
}

/// A [`Relation`] as a value. It works with any store.
///
/// ```
/// # use {shoal_ent::Store, shoal_macros::Relation, shoal_rel::*};
/// # let (mut store, mut relations) = (Store::new(), Relations::new());
/// #[derive(Relation, Clone)]
/// struct Owes(u32);
///
/// let id = Relations::register::<Owes>(&mut store);
/// let kind = LinkKind::stored_in(store.registry().descriptor(id)).unwrap();
/// let [ann, bob] = [store.spawn(()), store.spawn(())];
/// relations.link_any(&mut store, &kind, [ann, bob], &Owes(5)).unwrap();
/// assert!(relations.sources_of(&kind, bob).eq([ann]));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct LinkKind(Kind);

impl LinkKind {
    /// The kind `R`.
    pub fn of<R: Relation>() -> Self {
        Self(Kind::of::<R>())
    }

    /// The relation's Rust type.
    pub fn relation(&self) -> TypeId {
        self.0.type_id
    }

    /// Whether a link always comes with its reverse.
    pub fn is_symmetric(&self) -> bool {
        self.0.symmetric
    }

    /// The kind whose links this component holds, if it holds any.
    pub fn stored_in(component: &Descriptor) -> Option<Self> {
        component.slot::<Kind>().copied().map(Self)
    }

    /// The relation's full Rust name.
    pub fn type_name(&self) -> &'static str {
        self.0.name
    }

    /// Whether a source has at most one target.
    pub fn is_exclusive(&self) -> bool {
        self.0.exclusive
    }

    /// Whether a link that would close a cycle is refused.
    pub fn is_acyclic(&self) -> bool {
        self.0.acyclic
    }
}

/// Each of these does what the typed method does. `ends` are the source and the target.
impl Relations {
    /// The targets of `source`, in order.
    pub fn targets_of(&self, kind: &LinkKind, source: Entity) -> Neighbors<'_> {
        self.neighbors(kind, source, OUT)
    }

    /// The sources of `target`, in order.
    pub fn sources_of(&self, kind: &LinkKind, target: Entity) -> Neighbors<'_> {
        self.neighbors(kind, target, IN)
    }

    /// The data of a link.
    pub fn get_any<'a>(
        &'a self,
        store: &'a Store,
        kind: &LinkKind,
        ends: [Entity; 2],
    ) -> Option<&'a dyn Any> {
        (kind.0.by_id.get)(self, store, ends)
    }

    /// Makes a link with a clone of `data`.
    ///
    /// # Panics
    /// If `data` is not of the kind's type.
    pub fn link_any(
        &mut self,
        store: &mut Store,
        kind: &LinkKind,
        ends: [Entity; 2],
        data: &dyn Any,
    ) -> Result<(), LinkError> {
        (kind.0.by_id.link)(self, store, ends, data)
    }

    /// Cuts a link, and tells whether there was one.
    pub fn unlink_any(&mut self, store: &mut Store, kind: &LinkKind, ends: [Entity; 2]) -> bool {
        (kind.0.by_id.unlink)(self, store, ends)
    }

    fn neighbors(&self, kind: &LinkKind, entity: Entity, side: usize) -> Neighbors<'_> {
        let index = self.by_type.get(&kind.0.type_id);
        Neighbors::new(index.map(|&index| &self.kinds[index].graph), entity, side)
    }
}
