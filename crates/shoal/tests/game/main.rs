//! Links, indexes, prefabs and scenes together, through the facade.

#![cfg(feature = "persist")]

mod flow;
mod indexes;
mod links;
mod model;
mod names;
mod replay;
mod scenes;
mod systems;
mod witness;

use proptest::test_runner::{Config, RngSeed};
use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

/// Indexed by its own value.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, tracked)]
struct Cell(u8);

impl Index for Cell {
    type Component = Self;
    type Key = u8;

    fn key(cell: &Self) -> u8 {
        cell.0
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
struct Aim(#[entity] Entity);

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save)]
struct Likes(u8);

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, acyclic, cascade)]
struct Needs;

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, symmetric, exclusive)]
struct Paired;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
#[require(Cell(2))]
struct Leaf;

#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[resource(save)]
struct Score(u32);

fn prepare(world: &mut World) {
    world.register::<(Cell, Aim, Leaf, Likes, Needs, Paired, Score)>();
    world.add_index::<Cell>();
}

fn world() -> World {
    let mut world = World::new();
    prepare(&mut world);
    world
}

fn spawn<const N: usize>(world: &mut World) -> [Entity; N] {
    [(); N].map(|()| world.spawn(()))
}

fn saved(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    assert!(world.save(&mut bytes).unwrap().left_out().is_empty());
    bytes
}

fn reloaded(original: &World) -> World {
    let mut copy = world();
    copy.load(&saved(original)[..]).unwrap();
    copy
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}
