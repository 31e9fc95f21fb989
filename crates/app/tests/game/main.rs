//! Plugins, phases, time, scenes and prefabs, with no facade.

#![cfg(feature = "persist")]

mod app;
mod frames;
mod hooks;
mod older_saves;
mod phases;
mod plugins;
mod prefabs;
mod states;
mod timers;

mod prelude {
    pub(crate) use serde::{Deserialize, Serialize};
    pub(crate) use shoal_app::Phase::*;
    pub(crate) use shoal_app::*;
    pub(crate) use shoal_ids::Entity;
    pub(crate) use shoal_macros::*;
    pub(crate) use shoal_orch::IntoSystems;
    pub(crate) use shoal_reg::*;
}

use prelude::*;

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

fn world() -> World {
    let mut world = World::new();
    world.add_index::<Cell>();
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
