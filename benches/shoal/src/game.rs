//! The whole-game row, written as a game would be: plain systems, commands and the hierarchy.

use shoal_ecs::prelude::*;
use workload::digest::Digest;
use workload::game::{POISON_DAMAGE, POISON_TICKS, UNITS, WARM_UP, bitten, carries, health};
use workload::kernel::{advance, compose};
use workload::{Case, Route, V3, data, rows};

use crate::store::{Pos, Vel};

pub fn routes() -> Vec<Route> {
    vec![Route::new(&rows::GAME, "default executor", Game::new)]
}

#[derive(Component)]
struct Serial(usize);

#[derive(Component)]
struct Hp(i32);

#[derive(Component)]
#[component(sparse)]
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
    fn new() -> Self {
        let mut world = World::new();
        world.insert_resource(Clock(0));
        let muster = |mut commands: Commands, mut spawner: Spawner| {
            (0..UNITS).for_each(|serial| recruit(&mut commands, &mut spawner, serial));
        };
        world.run_system(muster).unwrap();
        let mut schedule = Schedule::new();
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
        self.schedule.run(&mut self.world).unwrap();
    }

    fn checksum(&mut self) -> u64 {
        let mut digest = Digest::default();
        for (serial, pos, hp) in self.world.query::<(&Serial, &Pos, &Hp)>() {
            digest.add(&[pos.0, [serial.0 as f32, hp.0 as f32, 0.0]]);
        }
        for poisoned in self.world.query::<&Poisoned>() {
            digest.add_bits(poisoned.0.into());
        }
        for (offset, place) in self.world.query::<(&Offset, &Place)>() {
            digest.add(&[offset.0, place.0]);
        }
        digest.finish()
    }
}

fn recruit(commands: &mut Commands, spawner: &mut Spawner, serial: usize) {
    let body = (Pos(data::pos(serial)), Vel(data::vel(serial)));
    let unit = spawner.reserve();
    commands.insert(unit, (Serial(serial), Hp(health(serial)), body));
    if carries(serial) {
        let child = spawner.reserve();
        commands.insert(child, (Offset(data::acc(serial)), Place([0.0; 3])));
        commands.set_parent(child, unit);
    }
}

fn movement(mut units: Query<(&mut Pos, &Vel)>) {
    units.for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
}

fn follow(mut carried: Query<(&Offset, &mut Place)>, units: Query<&Pos>, tree: Hierarchy) {
    tree.join(&mut carried, &units, |(offset, place), pos| place.0 = compose(&pos.0, &offset.0));
}

fn wear(mut units: Query<&mut Hp>) {
    units.for_each(|hp| hp.0 -= 1);
}

fn poison(mut commands: Commands, mut sick: Query<(Entity, &mut Hp, &mut Poisoned)>) {
    sick.for_each(|(unit, hp, poisoned)| {
        hp.0 -= POISON_DAMAGE;
        poisoned.0 -= 1;
        if poisoned.0 == 0 {
            commands.remove::<Poisoned>(unit);
        }
    });
}

fn bite(mut commands: Commands, units: Query<(Entity, &Serial)>, clock: Res<Clock>) {
    units.for_each(|(unit, serial)| {
        if bitten(serial.0, clock.0) {
            commands.insert(unit, Poisoned(POISON_TICKS));
        }
    });
}

fn reap(mut commands: Commands, mut spawner: Spawner, units: Query<(Entity, &Serial, &Hp)>) {
    units.for_each(|(unit, serial, hp)| {
        if hp.0 <= 0 {
            commands.despawn(unit);
            recruit(&mut commands, &mut spawner, serial.0 + UNITS);
        }
    });
}
