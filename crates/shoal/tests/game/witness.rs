//! Observers that note what they are told, for the model to check against what changed.

use shoal_ecs::{game::*, prelude::*};

use crate::{Cell, Likes, Needs, Paired};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fact {
    /// The entity has a `Cell`.
    Keyed(Entity),
    /// The model's number for a kind of link, and the link's source and target.
    Linked(usize, Entity, Entity),
}

#[derive(Resource, Debug, Default, PartialEq)]
#[resource(transient)]
pub(crate) struct Told {
    pub(crate) began: Vec<Fact>,
    pub(crate) ended: Vec<Fact>,
    /// The entities with a `Cell` that were about to be despawned, each with its parent.
    pub(crate) dying: Vec<(Entity, Option<Entity>)>,
}

pub(crate) fn observe(world: &mut World) {
    fn observe_links<R: Relation>(world: &mut World, kind: usize) {
        world.add_observer(move |on: On<Link<R>>, mut told: ResMut<Told>| {
            told.began.push(Fact::Linked(kind, on.entity(), on.target()));
        });
        world.add_observer(move |on: On<Unlink<R>>, mut told: ResMut<Told>| {
            told.ended.push(Fact::Linked(kind, on.entity(), on.target()));
        });
    }
    world.insert_resource(Told::default());
    let kinds = [
        observe_links::<ChildOf>,
        observe_links::<Likes>,
        observe_links::<Needs>,
        observe_links::<Paired>,
    ];
    kinds.into_iter().enumerate().for_each(|(kind, observe)| observe(world, kind));
    world.add_observer(|on: On<Add<Cell>>, mut told: ResMut<Told>| {
        told.began.push(Fact::Keyed(on.entity()));
    });
    world.add_observer(|on: On<Remove<Cell>>, mut told: ResMut<Told>| {
        told.ended.push(Fact::Keyed(on.entity()));
    });
    world.add_observer(|on: On<Despawn<Cell>>, tree: Hierarchy, mut told: ResMut<Told>| {
        told.dying.push((on.entity(), tree.parent(on.entity())));
    });
}

/// What the observers have been told since the last call, sorted. It is `None` if there are none.
pub(crate) fn take_told(world: &mut World) -> Option<Told> {
    let mut told = std::mem::take(world.get_resource_mut::<Told>()?);
    told.began.sort_unstable();
    told.ended.sort_unstable();
    told.dying.sort_unstable();
    Some(told)
}
