//! The starting world: five players with their fleets, a belt of asteroids, and a scene.

use std::f32::consts::TAU;

use fastrand::Rng;
use shoal_ecs::game::Name;
use shoal_ecs::prelude::*;

use crate::game::*;

const PLAYERS: [(&str, Banner); 5] = [
    ("Azure League", Banner::Azure),
    ("Ember Court", Banner::Ember),
    ("Iris Compact", Banner::Iris),
    ("Rose Dominion", Banner::Rose),
    ("Tide Union", Banner::Tide),
];
const FLEETS: [&str; 4] = ["Home fleet", "Second fleet", "Third fleet", "Far fleet"];
const CLASSES: [(&str, i32); 4] =
    [("Scout", 60), ("Corvette", 80), ("Frigate", 100), ("Cruiser", 140)];
/// More would make the game slow to start, and show nothing new.
const MAX_SHIPS_A_FLEET: usize = 2500;

pub(crate) fn populate(app: &mut App, entities: usize) -> anyhow::Result<()> {
    let mut rng = Rng::with_seed(7);
    app.load_scene("Veil nebula", "nebula")?;
    let world = app.world_mut();
    let ships_a_fleet = (entities / 2 / (PLAYERS.len() * FLEETS.len())).min(MAX_SHIPS_A_FLEET);

    let players = PLAYERS
        .map(|(name, banner)| world.spawn((Name::new(name), Player { credits: 1000 }, banner)));
    world.link(players[0], players[1], AtWar { since: 12 })?;
    world.link(players[0], players[3], AtWar { since: 40 })?;
    world.link(players[2], players[4], AtWar { since: 3 })?;
    let flagship = spawn_flagship(world, players[0])?;
    for (arm, &player) in players.iter().enumerate() {
        for (rank, name) in FLEETS.into_iter().enumerate() {
            let fleet = world.spawn_child(player, Name::new(name))?;
            for number in 0..ships_a_fleet {
                let ship = spawn_ship(world, &mut rng, fleet, (arm, rank))?;
                world.link(ship, player, OwnedBy)?;
                if number % 10 == 0 {
                    let turret = Turret { heat: 100.0 * rng.f32(), armed: rng.bool() };
                    world.spawn_child(ship, (Name::new("Turret"), turret))?;
                } else if number % 50 == 1 && arm == 0 {
                    world.insert(ship, Orders::Escort { ward: flagship, distance: 25.0 })?;
                }
            }
        }
    }

    world.in_scene("Veil nebula", |world| {
        for number in 1..=entities / 200 {
            let place = polar(rng.f32() * 70.0, rng.f32() * TAU);
            let place = Pos { x: place.x + 1050.0, y: place.y + 820.0 };
            world.spawn((Name::new(format!("Comet {number}")), place, Ore(rng.u16(..900))));
        }
    })?;

    let belt = world.spawn(Name::new("Asteroid belt"));
    let rocks = (world.len()..entities).map(|_| {
        let radius = 1080.0 + 90.0 * scatter(&mut rng);
        (polar(radius, rng.f32() * TAU), Orbit(0.01), Ore(rng.u16(..900)))
    });
    for rock in world.spawn_batch(rocks).as_slice().to_vec() {
        world.set_parent(rock, belt)?;
    }
    Ok(())
}

/// It stays so near the star that every flare hits it.
fn spawn_flagship(world: &mut World, player: Entity) -> anyhow::Result<Entity> {
    let slots =
        [("fuel", 40), ("iron ore", 12)].map(|(item, count)| Stack { item: item.into(), count });
    let body =
        (Pos { x: 60.0, y: 0.0 }, Orbit(0.5), Hp { now: 100, max: 100 }, Sprite("flagship.png"));
    let extras =
        (Name::new("Aurora"), Ship, Banner::Azure, Orders::Patrol, Cargo { slots: slots.into() });
    let flagship = world.spawn_child(player, (body, extras))?;
    world.link(flagship, player, OwnedBy)?;
    Ok(flagship)
}

/// Each player's fleets lie one behind the other along an arm of a spiral.
fn spawn_ship(
    world: &mut World,
    rng: &mut Rng,
    fleet: Entity,
    (arm, rank): (usize, usize),
) -> anyhow::Result<Entity> {
    let along = (rank as f32 + rng.f32()) / FLEETS.len() as f32;
    let angle = TAU * arm as f32 / PLAYERS.len() as f32 - 3.2 * along + 0.45 * scatter(rng);
    let place = polar(130.0 + 780.0 * along + 40.0 * scatter(rng), angle);
    let (class, max) = CLASSES[rng.usize(..CLASSES.len())];
    let name = Name::new(format!("{class} {}", world.len()));
    let state = (place, Orbit(0.03), Hp { now: rng.i32(10..=max), max }, Orders::Patrol);
    Ok(world.spawn_child(fleet, (name, Ship, PLAYERS[arm].1, state))?)
}

fn polar(radius: f32, angle: f32) -> Pos {
    Pos { x: radius * angle.cos(), y: radius * angle.sin() }
}

/// From -1 to 1, and mostly near 0.
fn scatter(rng: &mut Rng) -> f32 {
    (rng.f32() + rng.f32() + rng.f32()) / 1.5 - 1.0
}
