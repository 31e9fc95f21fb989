//! The game of seven branchy systems.

use shoal_ecs::prelude::*;
use workload::digest::Digest;
use workload::kernel::advance;
use workload::ordinary::branchy::{self as rules, parts};
use workload::ordinary::{BRANCHY_1M, BRANCHY_16K};
use workload::{Route, Steps};

use crate::store::{Pos, Vel};

pub fn routes() -> Vec<Route> {
    let open = |count| Steps { state: start(count), step, checksum };
    [&BRANCHY_16K, &BRANCHY_1M].map(|row| Route::sized(row, "default executor", open)).into()
}

#[derive(Component)]
struct Health(rules::Health);

#[derive(Component)]
struct Arms(rules::Arms);

#[derive(Component)]
struct Mind(rules::Mind);

#[derive(Component)]
struct Sprite(u8);

fn start(count: usize) -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    for parts in (0..count).map(parts) {
        let id = world.spawn((Pos(parts.pos), Health(parts.health), Sprite(0)));
        parts.vel.inspect(|&vel| world.insert(id, Vel(vel)).unwrap());
        parts.arms.inspect(|&arms| world.insert(id, Arms(arms)).unwrap());
        parts.mind.inspect(|&mind| world.insert(id, Mind(mind)).unwrap());
    }
    schedule.add_systems(((think, wander, bounce, travel).chain(), (fight, revive, dress).chain()));
    (world, schedule)
}

fn step((world, schedule): &mut (World, Schedule)) {
    schedule.run(world).unwrap();
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    let mut digest = Digest::default();
    for (pos, health, sprite) in world.query::<(&Pos, &Health, &Sprite)>() {
        digest.add(&rules::summary(&pos.0, &health.0, sprite.0));
    }
    digest.finish()
}

fn think(mut query: Query<&mut Mind>) {
    for mind in &mut query {
        rules::think(&mut mind.0);
    }
}

fn wander(mut query: Query<(&Mind, &mut Vel)>) {
    for (mind, vel) in &mut query {
        rules::wander(&mind.0, &mut vel.0);
    }
}

fn bounce(mut query: Query<(&Pos, &mut Vel)>) {
    for (pos, vel) in &mut query {
        rules::bounce(&pos.0, &mut vel.0);
    }
}

fn travel(mut query: Query<(&mut Pos, &Vel)>) {
    for (pos, vel) in &mut query {
        advance(&mut pos.0, &vel.0);
    }
}

fn fight(mut query: Query<(&Arms, &mut Health)>) {
    for (arms, health) in &mut query {
        rules::fight(&arms.0, &mut health.0);
    }
}

fn revive(mut query: Query<&mut Health>) {
    for health in &mut query {
        rules::revive(&mut health.0);
    }
}

fn dress(mut query: Query<(&Health, Option<&Arms>, &mut Sprite)>) {
    for (health, arms, sprite) in &mut query {
        rules::dress(&health.0, arms.map(|arms| &arms.0), &mut sprite.0);
    }
}
