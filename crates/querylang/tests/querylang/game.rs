//! The types that the tests share, and a small world of them.

use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::{Component, Relation};
use shoal_querylang::{RunOptions, TextQuery};
use shoal_reg::{ChildOf, Disabled, Index, Name, Register, World};

#[derive(Component, Clone)]
pub(crate) struct Ship;

#[derive(Component, Clone)]
#[component(sparse)]
pub(crate) struct Docked;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(reflect, tracked)]
pub(crate) struct Hp {
    pub(crate) now: i32,
    pub(crate) max: i32,
}

impl Index for Hp {
    type Component = Self;
    type Key = i32;
    const FIELD: Option<&'static str> = Some("now");

    fn key(hp: &Self) -> i32 {
        hp.now
    }
}

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(reflect, tracked, sparse)]
pub(crate) enum Mode {
    Idle,
    Fleeing,
    Moving { speed: u8 },
}

impl Index for Mode {
    type Component = Self;
    type Key = Self;
    const FIELD: Option<&'static str> = Some("");

    fn key(mode: &Self) -> Self {
        *mode
    }
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(reflect)]
pub(crate) struct Target(pub(crate) Option<Entity>);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(reflect)]
pub(crate) struct Cargo {
    pub(crate) label: String,
    pub(crate) weights: Vec<f32>,
    pub(crate) sealed: bool,
}

#[derive(Relation, Clone)]
#[relation(exclusive)]
pub(crate) struct OwnedBy;

#[derive(Relation, Clone)]
#[relation(symmetric)]
pub(crate) struct AtWar;

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(reflect)]
pub(crate) struct Owes {
    pub(crate) amount: i32,
}

pub(crate) fn empty_world() -> World {
    let mut world = World::new();
    world.register::<(Ship, Docked, Hp, Mode, Target, Cargo, Name, Disabled)>();
    world.register::<(OwnedBy, AtWar, Owes, ChildOf)>();
    world
}

/// Three players, of whom two are at war, and three ships, one with a turret that has a gun.
pub(crate) fn small_world() -> World {
    let mut world = empty_world();
    let [ann, bob, cy] = ["Ann", "Bob", "Cy"].map(|name| world.spawn(Name::new(name)));
    let [scout, hauler, raider] = [("scout", 10, ann), ("hauler", 15, ann), ("raider", 90, bob)]
        .map(|(name, now, owner)| {
            let ship = world.spawn((Name::new(name), Ship, Hp { now, max: 100 }));
            world.link(ship, owner, OwnedBy).unwrap();
            ship
        });
    let cargo = Cargo { label: "iron \"ore\"".into(), weights: vec![0.1, f32::NAN], sealed: true };
    world.insert(hauler, (Docked, Mode::Idle, Target(None), cargo)).unwrap();
    world.insert(raider, (Mode::Moving { speed: 7 }, Target(Some(scout)))).unwrap();
    let turret = world.spawn_child(raider, Name::new("turret")).unwrap();
    world.spawn_child(turret, Name::new("gun")).unwrap();
    world.link(ann, bob, AtWar).unwrap();
    world.link(ann, cy, Owes { amount: 5 }).unwrap();
    world.link(bob, cy, Owes { amount: 50 }).unwrap();
    world
}

/// The rows as text: names joined by spaces, with `-` for none, and commas between rows.
#[track_caller]
pub(crate) fn ask(world: &World, text: &str) -> String {
    ask_with(world, text, &RunOptions::new())
}

#[track_caller]
pub(crate) fn ask_with(world: &World, text: &str, options: &RunOptions) -> String {
    let query = TextQuery::compile(world, text).unwrap_or_else(|error| panic!("{error}"));
    let rows = query.run_with(world, options).unwrap_or_else(|error| panic!("{error}"));
    let name = |entity: Option<Entity>| entity.map_or("-", |it| world.names().get(it).unwrap());
    let rows = rows.iter().map(|row| Vec::from_iter(row.entities().map(name)).join(" "));
    Vec::from_iter(rows).join(", ")
}
