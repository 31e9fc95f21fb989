//! The small game of sixty systems. The multi-threaded executor only slows a chain of small systems.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use workload::digest::Digest;
use workload::kernel::advance;
use workload::ordinary::SMALL;
use workload::ordinary::small::*;
use workload::{Route, Steps, data, for_each_stat};

use crate::store::{Pos, Vel};

pub fn routes() -> Vec<Route> {
    vec![Route::new(&SMALL, "single-threaded executor", || Steps {
        state: start(),
        step,
        checksum,
    })]
}

#[derive(Component)]
struct Stat<const N: usize>(u32);

#[derive(Component)]
struct Hp(u32);

#[derive(Component)]
struct Target(Entity);

#[derive(Component)]
struct Stunned;

#[derive(Message)]
struct Healed<const N: usize>(Entity);

#[derive(Resource)]
struct Score(u32);

fn start() -> (World, Schedule) {
    let (mut world, mut schedule) = (World::new(), Schedule::default());
    schedule.set_executor(SingleThreadedExecutor::new());
    for_each_stat!(|A, _B| world.insert_resource(Messages::<Healed<A>>::default()));
    world.insert_resource(Score(0));
    let body = |i| (Pos(data::pos(i)), Vel(data::vel(i)), Hp(1000));
    let units: Vec<_> = (0..SMALL.count).map(|i| world.spawn(body(i)).id()).collect();
    for (i, &unit) in units.iter().enumerate() {
        world.entity_mut(unit).insert(Target(units[target_of(i)]));
        for_each_stat!(|A, _B| if has_stat(i, A) {
            world.entity_mut(unit).insert(Stat::<A>(first_value(i, A)));
        });
    }
    let [a, b, c, d, e] = for_each_stat!(|A, B| {
        let first = (grow::<A>, walk::<A, B>, boost::<A, B>, hurt::<A>, notice::<A>, aim::<A, B>);
        let then = (pray::<A>, heal::<A>, stun::<A>, wake::<A>, scout::<A>, decay::<A>);
        (first.chain(), then.chain()).chain()
    });
    schedule.add_systems((a, b, c, d, e).chain());
    let mut game = (world, schedule);
    (0..WARM_UP).for_each(|_| step(&mut game));
    game
}

fn step((world, schedule): &mut (World, Schedule)) {
    schedule.run(world);
    for_each_stat!(|A, _B| world.resource_mut::<Messages<Healed<A>>>().update());
    world.clear_trackers();
}

fn checksum((world, _): &mut (World, Schedule)) -> u64 {
    let mut digest = Digest::default();
    for (pos, hp, stunned) in world.query::<(&Pos, &Hp, Has<Stunned>)>().iter(world) {
        digest.add(&[pos.0, [hp.0 as f32, stunned.into(), 0.0]]);
    }
    for_each_stat!(|A, _B| for stat in world.query::<&Stat<A>>().iter(world) {
        digest.add_bits(stat.0.into());
    });
    digest.finish() ^ u64::from(world.resource::<Score>().0)
}

fn grow<const A: usize>(mut units: Query<&mut Stat<A>>) {
    for mut stat in &mut units {
        stat.0 = stat.0.wrapping_add(1);
    }
}

fn walk<const A: usize, const B: usize>(
    mut units: Query<(&mut Pos, &Vel), (With<Stat<A>>, Without<Stat<B>>, Without<Stunned>)>,
) {
    for (mut pos, vel) in &mut units {
        advance(&mut pos.0, &vel.0);
    }
}

fn boost<const A: usize, const B: usize>(mut units: Query<(&mut Stat<A>, Option<&Stat<B>>)>) {
    for (mut stat, other) in &mut units {
        stat.0 = stat.0.wrapping_add(other.map_or(1, |other| other.0 % 4));
    }
}

fn hurt<const A: usize>(mut units: Query<(&Stat<A>, &mut Hp)>) {
    for (stat, mut hp) in &mut units {
        if happens(stat.0, 64) {
            hp.0 = hp.0.saturating_sub(1);
        }
    }
}

fn notice<const A: usize>(
    hurt: Query<&Hp, (Changed<Hp>, With<Stat<A>>)>,
    mut score: ResMut<Score>,
) {
    for hp in &hurt {
        score.0 = score.0.wrapping_add(hp.0);
    }
}

fn aim<const A: usize, const B: usize>(
    mut units: Query<(&Target, &mut Stat<A>), With<Stat<B>>>,
    targets: Query<&Hp>,
) {
    for (target, mut stat) in &mut units {
        if let Ok(hp) = targets.get(target.0) {
            stat.0 = stat.0.wrapping_add(hp.0 % 2);
        }
    }
}

fn pray<const A: usize>(units: Query<(Entity, &Stat<A>)>, mut healed: MessageWriter<Healed<A>>) {
    for (unit, stat) in &units {
        if happens(stat.0, 64) {
            healed.write(Healed(unit));
        }
    }
}

fn heal<const A: usize>(mut healed: MessageReader<Healed<A>>, mut units: Query<&mut Hp>) {
    for Healed(unit) in healed.read() {
        units.get_mut(*unit).unwrap().0 += 1;
    }
}

fn stun<const A: usize>(
    units: Query<(Entity, &Stat<A>), Without<Stunned>>,
    mut commands: Commands,
) {
    for (unit, stat) in &units {
        if happens(stat.0, 256) {
            commands.entity(unit).insert(Stunned);
        }
    }
}

fn wake<const A: usize>(units: Query<(Entity, &Stat<A>), With<Stunned>>, mut commands: Commands) {
    for (unit, stat) in &units {
        if happens(!stat.0, 64) {
            commands.entity(unit).remove::<Stunned>();
        }
    }
}

fn scout<const A: usize>(units: Query<&Pos, With<Stat<A>>>, mut score: ResMut<Score>) {
    let mut seen = 0;
    for pos in &units {
        seen += u32::from(pos.0[0] > 0.0);
    }
    score.0 = score.0.wrapping_add(seen);
}

fn decay<const A: usize>(mut score: ResMut<Score>) {
    score.0 -= score.0 >> (A + 4);
}
