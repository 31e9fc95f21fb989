//! The game of seven branchy systems.

use hecs::World;
use workload::digest::Digest;
use workload::kernel::advance;
use workload::ordinary::branchy::{self as rules, parts};
use workload::ordinary::{BRANCHY_1M, BRANCHY_16K};
use workload::{Route, Steps};

use crate::store::{Pos, Vel};

pub fn routes() -> Vec<Route> {
    let open = |count| Steps { state: start(count), step, checksum };
    [&BRANCHY_16K, &BRANCHY_1M].map(|row| Route::sized(row, "query_mut", open)).into()
}

struct Health(rules::Health);

struct Arms(rules::Arms);

struct Mind(rules::Mind);

struct Sprite(u8);

fn start(count: usize) -> World {
    let mut world = World::new();
    for parts in (0..count).map(parts) {
        let id = world.spawn((Pos(parts.pos), Health(parts.health), Sprite(0)));
        parts.vel.inspect(|&vel| world.insert_one(id, Vel(vel)).unwrap());
        parts.arms.inspect(|&arms| world.insert_one(id, Arms(arms)).unwrap());
        parts.mind.inspect(|&mind| world.insert_one(id, Mind(mind)).unwrap());
    }
    world
}

fn step(world: &mut World) {
    [think, wander, bounce, travel, fight, revive, dress].iter().for_each(|system| system(world));
}

fn checksum(world: &mut World) -> u64 {
    let mut digest = Digest::default();
    for (pos, health, sprite) in world.query_mut::<(&Pos, &Health, &Sprite)>() {
        digest.add(&rules::summary(&pos.0, &health.0, sprite.0));
    }
    digest.finish()
}

fn think(world: &mut World) {
    for mind in world.query_mut::<&mut Mind>() {
        rules::think(&mut mind.0);
    }
}

fn wander(world: &mut World) {
    for (mind, vel) in world.query_mut::<(&Mind, &mut Vel)>() {
        rules::wander(&mind.0, &mut vel.0);
    }
}

fn bounce(world: &mut World) {
    for (pos, vel) in world.query_mut::<(&Pos, &mut Vel)>() {
        rules::bounce(&pos.0, &mut vel.0);
    }
}

fn travel(world: &mut World) {
    for (pos, vel) in world.query_mut::<(&mut Pos, &Vel)>() {
        advance(&mut pos.0, &vel.0);
    }
}

fn fight(world: &mut World) {
    for (arms, health) in world.query_mut::<(&Arms, &mut Health)>() {
        rules::fight(&arms.0, &mut health.0);
    }
}

fn revive(world: &mut World) {
    for health in world.query_mut::<&mut Health>() {
        rules::revive(&mut health.0);
    }
}

fn dress(world: &mut World) {
    for (health, arms, sprite) in world.query_mut::<(&Health, Option<&Arms>, &mut Sprite)>() {
        rules::dress(&health.0, arms.map(|arms| &arms.0), &mut sprite.0);
    }
}
