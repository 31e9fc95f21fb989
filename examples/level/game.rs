//! The types that this game's levels may hold. They need serde's derives, and `save` or `reflect`.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

pub(crate) fn register(world: &mut World) {
    world.register::<(Transform, Hp, Weapon, Loot, Orders, Boss, Weather, Fears)>();
}

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save)]
#[serde(default)]
struct Transform {
    at: Vec2,
    turn: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Hp {
    max: u32,
    /// A level may leave out a field that has a default.
    #[serde(default)]
    lost: u32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Weapon {
    damage: f32,
    reach: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Loot(BTreeMap<String, u32>);

/// In a level, an entity is given by its label.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
enum Orders {
    Sleep,
    Guard(#[entity] Entity),
    Patrol { stops: Vec<Vec2>, speed: f32 },
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Boss;

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Weather {
    wind: Vec2,
    rain: Option<f32>,
}

/// How much one entity fears another.
#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(save)]
struct Fears(f32);
