//! The query term that reads the entity at the other end of a link.

use std::marker::PhantomData;

use shoal_ids::Entity;
use shoal_query::__private::{Follow, LinkTarget, Term};
use shoal_query::{QueryData, ReadOnlyQueryData};
use shoal_rel::__private::Outgoing;
use shoal_rel::Relation;

use crate::ChildOf;

/// Yields `D` of the entity's target in the exclusive relation `R`. `D` only reads.
///
/// An entity with no target, or whose target lacks `D`, does not match; wrap the term in `Option`
/// to keep it. Each row costs two random lookups. The read may be of any entity, so the same query
/// cannot write that component; to hand a value down a hierarchy, use `propagate`.
///
/// ```
/// # use {shoal_ids::Entity, shoal_macros::*, shoal_orch::{Condition, If, In, IntoSystems}, shoal_query::*, shoal_reg::*};
/// #[derive(Relation, Clone)]
/// #[relation(exclusive)]
/// struct Chases;
/// #[derive(Component)]
/// struct Pos(f32);
/// #[derive(Component)]
/// struct Heading(f32);
///
/// let mut world = World::new();
/// let (wolf, deer) = (world.spawn((Pos(1.0), Heading(0.0))), world.spawn(Pos(9.0)));
/// world.link(wolf, deer, Chases)?;
/// for (heading, pos, prey) in world.query_mut::<(&mut Heading, &Pos, Related<Chases, &Pos>)>() {
///     heading.0 = prey.0 - pos.0;
/// }
/// assert_eq!(world.get::<Heading>(wolf).unwrap().0, 8.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Related<R, D>(PhantomData<fn() -> (R, D)>);

/// Yields `D` of the entity's parent, as [`Related`] does.
pub type Parent<D> = Related<ChildOf, D>;

/// Tells the query layer where links of kind `R` are stored.
#[derive(Debug)]
pub struct TargetOf<R>(PhantomData<R>);

impl<R: Relation> LinkTarget for TargetOf<R> {
    type Holder = Outgoing<R>;

    #[inline(always)]
    fn target(links: &Outgoing<R>) -> Option<Entity> {
        const { assert!(R::EXCLUSIVE, "`Related` needs an exclusive relation; use `Links` for others") };
        links.only_target()
    }
}

impl<R: Relation, D: ReadOnlyQueryData> QueryData for Related<R, D> {
    type Item<'a> = D::Item<'a>;
    type ReadOnly = Self;
    type Term = Follow<TargetOf<R>, D::Term>;

    #[inline(always)]
    fn item<'a>(raw: <D::Term as Term>::Item<'a>) -> D::Item<'a> {
        D::item(raw)
    }
}
