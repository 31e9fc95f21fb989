//! Who is in the arena.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use crate::space::{Cell, Offset};

/// The player, who knows his sword.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Knight(#[entity] pub(crate) Entity);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Goblin;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Health(pub(crate) u32);

/// Takes this much health from a foe of its bearer who is in its cell.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Edge(pub(crate) u32);

pub(crate) struct Weapon;
pub(crate) struct Tip;

fn thing(offset: [i32; 2]) -> Prefab {
    Prefab::new().with(Offset(offset)).with(Cell::default())
}

pub(crate) fn knight() -> Prefab<Slot<Weapon, (), Slot<Tip>>> {
    let blade = thing([1, 0]).with(Edge(2));
    let body =
        thing([0, 0]).with(Health(20)).child(Weapon, &blade.child(Tip, &blade.with(Edge(3))));
    body.with_fn(|own| Knight(own.slot(Weapon).entity()))
}

pub(crate) fn goblin() -> Prefab<Slot<Weapon>> {
    thing([0, 0]).with(Goblin).with(Health(3)).child(Weapon, &thing([0, 0]).with(Edge(1)))
}

pub(crate) fn chief() -> Prefab<Slot<Weapon>> {
    goblin().with(Health(12)).replace_child(Weapon, &thing([0, 0]).with(Edge(2)))
}
