//! Who is in the arena.

use serde::{Deserialize, Serialize};
use shoal_ecs::{game::*, prelude::*};

use crate::space::Offset;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
#[require(Offset, Health(20), Name::new("knight"))]
pub(crate) struct Knight;

/// It takes a step each time that its timer finishes.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
#[require(Offset, Name::new("goblin"))]
pub(crate) struct Goblin(pub(crate) Timer);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Health(pub(crate) u32);

/// A child of its bearer. It hits the bearer's foes who are in its cell.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Weapon {
    pub(crate) damage: u32,
    /// How many cells from its bearer it is held.
    pub(crate) reach: i32,
    pub(crate) cooldown: Timer,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Coin;

fn weapon(damage: u32, reach: i32, cooldown: f32) -> (Weapon, Offset) {
    let cooldown = Timer::from_seconds(cooldown, TimerMode::Once);
    (Weapon { damage, reach, cooldown }, Offset([reach, 0]))
}

/// His sword has an edge and a tip.
pub(crate) fn knight() -> Tree {
    Tree::new(Knight).child(weapon(2, 1, 0.2)).child(weapon(3, 2, 0.2))
}

pub(crate) fn goblin(at: [i32; 2], health: u32, damage: u32) -> Tree {
    let pace = Timer::from_seconds(0.3, TimerMode::Repeating);
    Tree::new((Goblin(pace), Offset(at), Health(health))).child(weapon(damage, 0, 0.3))
}
