//! The whole-game row, written as a game would be: plain systems, commands and `ChildOf`.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use workload::digest::Digest;
use workload::game::{POISON_DAMAGE, POISON_TICKS, UNITS, WARM_UP, bitten, carries, health};
use workload::kernel::{advance, compose};
use workload::{Case, Route, V3, data, rows};

use crate::store::{Pos, Vel};

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(&rows::GAME, "default executor", || Game::new(false)),
        Route::new(&rows::GAME, "single-threaded executor", || Game::new(true)),
    ]
}

#[derive(Component)]
struct Serial(usize);

#[derive(Component)]
struct Hp(i32);

#[derive(Component)]
#[component(storage = "SparseSet")]
struct Poisoned(u32);

#[derive(Component)]
struct Offset(V3);

#[derive(Component)]
struct Place(V3);

#[derive(Resource)]
struct Clock(u32);

struct Game {
    world: World,
    schedule: Schedule,
}

impl Game {
    fn new(single_threaded: bool) -> Self {
        ComputeTaskPool::get_or_init(TaskPool::default);
        let mut world = World::new();
        world.insert_resource(Clock(0));
        (0..UNITS).for_each(|serial| recruit(&mut world.commands(), serial));
        world.flush();
        let mut schedule = Schedule::default();
        if single_threaded {
            schedule.set_executor(SingleThreadedExecutor::new());
        }
        schedule.add_systems((movement, follow.after(movement), (wear, poison, bite).chain()));
        schedule.add_systems(reap.after(follow).after(bite));
        let mut game = Self { world, schedule };
        (0..WARM_UP).for_each(|_| game.step());
        game
    }
}

impl Case for Game {
    fn step(&mut self) {
        self.world.resource_mut::<Clock>().0 += 1;
        self.schedule.run(&mut self.world);
        self.world.clear_trackers();
    }

    fn checksum(&mut self) -> u64 {
        let (world, mut digest) = (&mut self.world, Digest::default());
        for (serial, pos, hp) in world.query::<(&Serial, &Pos, &Hp)>().iter(world) {
            digest.add(&[pos.0, [serial.0 as f32, hp.0 as f32, 0.0]]);
        }
        for poisoned in world.query::<&Poisoned>().iter(world) {
            digest.add_bits(poisoned.0.into());
        }
        for (offset, place) in world.query::<(&Offset, &Place)>().iter(world) {
            digest.add(&[offset.0, place.0]);
        }
        digest.finish()
    }
}

fn recruit(commands: &mut Commands, serial: usize) {
    let body = (Pos(data::pos(serial)), Vel(data::vel(serial)));
    let unit = commands.spawn((Serial(serial), Hp(health(serial)), body)).id();
    if carries(serial) {
        commands.spawn((Offset(data::acc(serial)), Place([0.0; 3]), ChildOf(unit)));
    }
}

fn movement(mut units: Query<(&mut Pos, &Vel)>) {
    units.iter_mut().for_each(|(mut pos, vel)| advance(&mut pos.0, &vel.0));
}

fn follow(mut carried: Query<(&ChildOf, &Offset, &mut Place)>, units: Query<&Pos>) {
    carried.iter_mut().for_each(|(child_of, offset, mut place)| {
        place.0 = compose(&units.get(child_of.parent()).unwrap().0, &offset.0);
    });
}

fn wear(mut units: Query<&mut Hp>) {
    units.iter_mut().for_each(|mut hp| hp.0 -= 1);
}

fn poison(mut commands: Commands, mut sick: Query<(Entity, &mut Hp, &mut Poisoned)>) {
    sick.iter_mut().for_each(|(unit, mut hp, mut poisoned)| {
        hp.0 -= POISON_DAMAGE;
        poisoned.0 -= 1;
        if poisoned.0 == 0 {
            commands.entity(unit).remove::<Poisoned>();
        }
    });
}

fn bite(mut commands: Commands, units: Query<(Entity, &Serial)>, clock: Res<Clock>) {
    units.iter().for_each(|(unit, serial)| {
        if bitten(serial.0, clock.0) {
            commands.entity(unit).insert(Poisoned(POISON_TICKS));
        }
    });
}

fn reap(mut commands: Commands, units: Query<(Entity, &Serial, &Hp)>) {
    units.iter().for_each(|(unit, serial, hp)| {
        if hp.0 <= 0 {
            commands.entity(unit).despawn();
            recruit(&mut commands, serial.0 + UNITS);
        }
    });
}
