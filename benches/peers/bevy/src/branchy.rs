//! The game of seven branchy systems.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use workload::digest::Digest;
use workload::kernel::advance;
use workload::ordinary::branchy::{self as rules, parts};
use workload::ordinary::{BRANCHY_1M, BRANCHY_16K};
use workload::{Route, Steps};

use crate::store::{Pos, Vel};

pub fn routes() -> Vec<Route> {
    let route = |row, name, single_threaded| {
        Route::sized(row, name, move |count| Steps {
            state: start(count, single_threaded),
            step,
            checksum,
        })
    };
    let both =
        |row| [route(row, "default executor", false), route(row, "single-threaded executor", true)];
    [&BRANCHY_16K, &BRANCHY_1M].into_iter().flat_map(both).collect()
}

#[derive(Component)]
struct Health(rules::Health);

#[derive(Component)]
struct Arms(rules::Arms);

#[derive(Component)]
struct Mind(rules::Mind);

#[derive(Component)]
struct Sprite(u8);

fn start(count: usize, single_threaded: bool) -> (World, Schedule) {
    ComputeTaskPool::get_or_init(TaskPool::default);
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    if single_threaded {
        schedule.set_executor(SingleThreadedExecutor::new());
    }
    for parts in (0..count).map(parts) {
        let mut entity = world.spawn((Pos(parts.pos), Health(parts.health), Sprite(0)));
        parts.vel.inspect(|&vel| _ = entity.insert(Vel(vel)));
        parts.arms.inspect(|&arms| _ = entity.insert(Arms(arms)));
        parts.mind.inspect(|&mind| _ = entity.insert(Mind(mind)));
    }
    schedule.add_systems(((think, wander, bounce, travel).chain(), (fight, revive, dress).chain()));
    (world, schedule)
}

fn step((world, schedule): &mut (World, Schedule)) {
    schedule.run(world);
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    let mut digest = Digest::default();
    for (pos, health, sprite) in world.query::<(&Pos, &Health, &Sprite)>().iter(world) {
        digest.add(&rules::summary(&pos.0, &health.0, sprite.0));
    }
    digest.finish()
}

fn think(mut query: Query<&mut Mind>) {
    for mut mind in &mut query {
        rules::think(&mut mind.0);
    }
}

fn wander(mut query: Query<(&Mind, &mut Vel)>) {
    for (mind, mut vel) in &mut query {
        rules::wander(&mind.0, &mut vel.0);
    }
}

fn bounce(mut query: Query<(&Pos, &mut Vel)>) {
    for (pos, mut vel) in &mut query {
        rules::bounce(&pos.0, &mut vel.0);
    }
}

fn travel(mut query: Query<(&mut Pos, &Vel)>) {
    for (mut pos, vel) in &mut query {
        advance(&mut pos.0, &vel.0);
    }
}

fn fight(mut query: Query<(&Arms, &mut Health)>) {
    for (arms, mut health) in &mut query {
        rules::fight(&arms.0, &mut health.0);
    }
}

fn revive(mut query: Query<&mut Health>) {
    for mut health in &mut query {
        rules::revive(&mut health.0);
    }
}

fn dress(mut query: Query<(&Health, Option<&Arms>, &mut Sprite)>) {
    for (health, arms, mut sprite) in &mut query {
        rules::dress(&health.0, arms.map(|arms| &arms.0), &mut sprite.0);
    }
}
