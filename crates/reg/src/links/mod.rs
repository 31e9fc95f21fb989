//! Links between the world's entities, and how systems read them.

mod by_kind;
mod history;
mod join;
mod propagate;
mod related;

use std::marker::PhantomData;
use std::ops::Deref;

use shoal_ids::{ComponentId, Entity};
use shoal_orch::{Access, Context, Filter, Key, Setup, SystemParam};
use shoal_query::{Query, QueryData, QueryFilter, With, Without};
use shoal_rel::__private::{AnyLink, Outgoing};
use shoal_rel::{LinkError, LinkKind, LinkShape, LinkView, Relation, Relations};

pub(crate) use self::propagate::propagate;
pub use self::related::{Parent, Related};
use crate::command::{Command, Target, Values};
use crate::{CommandBuffer, World};

impl World {
    /// Links `source` to `target`, last in the order of both. If they are linked already, only
    /// the data is replaced. No row moves.
    ///
    /// ```
    /// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::IntoSystems, shoal_query::*, shoal_reg::*};
    /// #[derive(Relation, Clone)]
    /// struct Owes(u32);
    ///
    /// let mut world = World::new();
    /// let [debtor, bank] = [(); 2].map(|()| world.spawn(()));
    /// world.link(debtor, bank, Owes(30))?;
    /// assert!(world.links::<Owes>().sources(bank).eq([debtor]));
    /// assert_eq!(world.unlink::<Owes>(debtor, bank).unwrap().0, 30);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[inline]
    pub fn link<R: Relation>(
        &mut self,
        source: Entity,
        target: Entity,
        data: R,
    ) -> Result<(), LinkError> {
        self.check_same_scene(source, target)?;
        if self.observes_links::<R>() {
            let link =
                |world: &mut World| world.relations.link(&mut world.store, source, target, data);
            return self.edit_observed_links(&LinkKind::of::<R>(), [source, target], link);
        }
        self.relations.link(&mut self.store, source, target, data)
    }

    #[inline]
    fn check_same_scene(&self, source: Entity, target: Entity) -> Result<(), LinkError> {
        if self.membership.has_scenes() && self.scene_of(source) != self.scene_of(target) {
            // A dead end is in no scene, and is the likelier mistake.
            if self.contains(source) && self.contains(target) {
                return Err(LinkError::across_scenes(source, target));
            }
        }
        Ok(())
    }

    /// Calls `edit`, which links or unlinks `a` and `b`, and tells observers what came and went.
    #[cold]
    fn edit_observed_links<T>(
        &mut self,
        kind: &LinkKind,
        [a, b]: [Entity; 2],
        edit: impl FnOnce(&mut World) -> T,
    ) -> T {
        // The link itself, those that an exclusive one replaces, and the reverse of each.
        let replaced = |end| {
            Some([
                end,
                self.relations.targets_of(kind, end).next().filter(|_| kind.is_exclusive())?,
            ])
        };
        let mut affected: Vec<[Entity; 2]> = Vec::new();
        for [from, to] in [Some([a, b]), replaced(a), replaced(b)].into_iter().flatten() {
            for ends in [[from, to], [to, from]] {
                if !affected.contains(&ends) {
                    affected.push(ends);
                }
            }
        }
        let existing = |world: &World| {
            let ends = affected
                .iter()
                .filter(|&&ends| world.relations.get_any(&world.store, kind, ends).is_some());
            ends.map(|&ends| AnyLink { kind: kind.relation(), ends }).collect::<Vec<_>>()
        };
        let (before, result, after) = (existing(self), edit(self), existing(self));
        let only_in = |these: &[AnyLink], others: &[AnyLink]| {
            these.iter().copied().filter(|link| !others.contains(link)).collect::<Vec<_>>()
        };
        self.finish_link_edit(&only_in(&before, &after), &only_in(&after, &before));
        result
    }

    /// Cuts the link from `source` to `target` in constant time, and gives its data.
    pub fn unlink<R: Relation>(&mut self, source: Entity, target: Entity) -> Option<R> {
        let unlink = |world: &mut World| world.relations.unlink(&mut world.store, source, target);
        if self.observes_links::<R>() {
            self.edit_observed_links(&LinkKind::of::<R>(), [source, target], unlink)
        } else {
            unlink(self)
        }
    }

    /// The links of one kind, to read.
    #[inline]
    pub fn links<R: Relation>(&self) -> Links<'_, R> {
        Links(self.relations.view(&self.store), self.relations.shape::<R>())
    }

    /// The sparse component in which sources keep their links of kind `R`. Its values are private,
    /// but its pages tell a [`PageCursor`](shoal_ent::PageCursor) whose links may have changed.
    #[doc(hidden)]
    pub fn link_component_id<R: Relation>(&mut self) -> ComponentId {
        Relations::register::<R>(&mut self.store)
    }

    /// The data of the link from `source` to `target`, to write.
    pub fn link_mut<R: Relation>(&mut self, source: Entity, target: Entity) -> Option<&mut R> {
        self.relations.get_mut(&mut self.store, source, target)
    }
}

impl CommandBuffer {
    /// Links `source` to `target`. A link that is refused is skipped and reported.
    pub fn link<R: Relation>(&mut self, source: Entity, target: Entity, data: R) {
        self.push::<Link<R>>(data, &[source, target]);
    }

    /// Cuts the link from `source` to `target`, if there is one.
    pub fn unlink<R: Relation>(&mut self, source: Entity, target: Entity) {
        self.queue(move |world| drop(world.unlink::<R>(source, target)));
    }
}

struct Link<R>(PhantomData<R>);

impl<R: Relation> Command for Link<R> {
    type Value = R;

    fn apply(values: Values<'_, R>, Target { world, entities, report, .. }: Target<'_>) {
        for (&[source, target], data) in entities.as_chunks().0.iter().zip(values) {
            match world.link(source, target, data) {
                Ok(()) => {}
                Err(LinkError::NoSuchEntity(dead)) => report.note("link", dead.entity(), Err(())),
                Err(refusal) => report.refuse("link", Some(source), &refusal),
            }
        }
    }
}

/// Reads the links of kind `R`, with the methods of [`LinkView`]. It is a system parameter.
#[derive(Debug)]
pub struct Links<'w, R>(LinkView<'w, R>, LinkShape<'w>);

impl<R: Relation> Links<'_, R> {
    /// Visits the query's entities, each parent before its children, and hands each child what
    /// `visit` returned for its parent. Roots, which have no target, get `None`.
    ///
    /// Below an entity that does not match the query, nothing is visited. It does not build
    /// unless `R` is exclusive and acyclic.
    pub fn propagate<D: QueryData, F: QueryFilter, T>(
        &self,
        query: &mut Query<'_, '_, D, F>,
        visit: impl FnMut(Option<&T>, D::Item<'_>) -> T,
    ) {
        const { assert!(R::EXCLUSIVE && R::ACYCLIC, "only an exclusive, acyclic kind has parents") };
        propagate(self.1, query, visit);
    }
}

impl<'w, R> Deref for Links<'w, R> {
    type Target = LinkView<'w, R>;

    #[inline]
    fn deref(&self) -> &LinkView<'w, R> {
        &self.0
    }
}

// SAFETY: the parameter declares the read of the links' data. The rest changes only under `&mut World`.
unsafe impl<R: Relation> SystemParam<World> for Links<'_, R> {
    #[doc(hidden)]
    type Cache = ();
    type Item<'w> = Links<'w, R>;

    fn init(world: &mut World, setup: &mut Setup) {
        Relations::register::<R>(&mut world.store);
        // The links' data is in a component, which a query can name through the derives' plumbing.
        for key in [Key::of::<R>("relation"), Key::of::<Outgoing<R>>("component")] {
            setup.declare(Access::new().read(key, &Filter::any()));
        }
    }

    #[inline]
    unsafe fn fetch<'w>(_: &'w mut (), context: Context<'w, World>) -> Links<'w, R> {
        context.state().links()
    }
}

/// Passes entities that are the source of a link of kind `R`. It is tested per row.
#[derive(Debug)]
pub struct Linked<R>(PhantomData<fn() -> R>);

/// Passes entities that are the source of no link of kind `R`. It is tested per row.
#[derive(Debug)]
pub struct Unlinked<R>(PhantomData<fn() -> R>);

impl<R: Relation> QueryFilter for Linked<R> {
    type Term = <With<Outgoing<R>> as QueryFilter>::Term;
}

impl<R: Relation> QueryFilter for Unlinked<R> {
    type Term = <Without<Outgoing<R>> as QueryFilter>::Term;
}
