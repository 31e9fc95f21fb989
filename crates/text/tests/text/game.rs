//! The types that the tests' levels use, and short ways to load and look at those.

use std::collections::BTreeMap;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::{Component, Fields, Relation, Resource};
use shoal_reflect::{Definition, FieldType, Types};
use shoal_reg::{Register, World};
use shoal_text::{LevelInstance, Loader, TextError};

#[derive(Component, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[component(save)]
pub(crate) struct Pos(pub(crate) Vec2);

#[derive(Component, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[component(save, tracked)]
pub(crate) struct Hp {
    pub(crate) now: u8,
    #[serde(default = "ten")]
    pub(crate) max: u8,
}

fn ten() -> u8 {
    10
}

#[derive(Component, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[component(save)]
pub(crate) struct Boss;

#[derive(Component, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[component(save)]
pub(crate) enum Plan {
    Rest,
    Guard(Entity),
    Walk { speed: f32, to: Option<Entity> },
}

#[derive(Component, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
#[component(save)]
#[serde(default)]
pub(crate) struct Bag {
    pub(crate) slots: Vec<u8>,
    pub(crate) prices: BTreeMap<String, u8>,
    pub(crate) note: String,
    pub(crate) purse: Purse,
}

#[derive(Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
pub(crate) struct Purse {
    pub(crate) gold: u8,
    pub(crate) silver: u8,
}

#[derive(Fields)]
#[component(save)]
pub(crate) struct Body {
    pub(crate) mass: f32,
    pub(crate) drag: f64,
}

#[derive(Component)]
pub(crate) struct Secret;

#[derive(Resource, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[resource(save)]
pub(crate) struct Rules {
    pub(crate) lives: u8,
    pub(crate) start: Option<Entity>,
}

#[derive(Relation, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[relation(save)]
pub(crate) struct Owes(pub(crate) u32);

#[derive(Relation, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[relation(save, symmetric, exclusive)]
pub(crate) struct Married;

pub(crate) fn world() -> World {
    let mut world = World::new();
    world.register::<(Pos, Hp, Boss, Plan, Bag, Body, Secret, Rules, Owes, Married)>();
    let mana = Definition::new("mod.mana").field("now", FieldType::F32, 5);
    mana.field("source", FieldType::Entity, ()).define(&mut world).unwrap();
    world
}

/// Spawns the first of `files`, each a name and its text.
pub(crate) fn load(files: &[(&str, &str)]) -> Result<(World, LevelInstance), TextError> {
    let mut world = world();
    let level = Loader::from_memory(files.iter().copied()).read(&mut world, files[0].0)?;
    let instance = level.spawn(&mut world)?;
    Ok((world, instance))
}

/// The entity's components, on one line.
pub(crate) fn shown(world: &World, entity: Entity) -> String {
    let types = Types::of(world);
    let components = types.components_of(world, entity).unwrap().into_iter();
    let shown =
        components.map(|it| format!("{} {}", it.name(), it.get(world, entity, "").unwrap()));
    shown.collect::<Vec<_>>().join(", ")
}
