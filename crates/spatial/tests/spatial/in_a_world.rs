//! Answers come in one order on any number of threads, and after a restore or load.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_orch::IntoSystems;
use shoal_query::{Query, With};
use shoal_reg::{Commands, Schedule, World};
use shoal_spatial::{Aabb, Bounded, Nearby, SpatialIndex};

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
struct Pos([f32; 2]);

impl Bounded<2> for Pos {
    fn bounds(&self) -> Aabb<2> {
        Aabb::around(self.0, [0.25; 2])
    }
}

/// A hash of all that the entity has found, which depends on the order of the finds.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
struct Seen(u64);

fn look(mut all: Query<(&Pos, &mut Seen)>, mut nearby: Nearby<Pos, 2>, mut commands: Commands) {
    let index = nearby.index();
    all.par_for_each(|(pos, seen)| {
        for near in index.within(pos.0, 2.0).chain(index.nearest(pos.0, 3)) {
            seen.0 = seen.0.wrapping_mul(31).wrapping_add(near.item.to_bits());
        }
    });
    index.pairs().into_iter().step_by(3).for_each(|[first, _]| commands.despawn(first));
}

fn wander(mut all: Query<(&mut Pos, &Seen)>) {
    all.for_each(|(pos, seen)| pos.0[seen.0 as usize % 2] += 1.0);
}

fn schedule() -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add_systems((look, wander).chain());
    schedule
}

/// Points on a lattice, so that many are equally far apart.
fn crowd(count: usize, seekers: usize) -> World {
    let (mut world, mut rng) = (World::new(), Rng::with_seed(1));
    let mut place = || Pos([(); 2].map(|()| rng.usize(..2 * count.isqrt()) as f32));
    world.spawn_batch((0..seekers).map(|_| (place(), Seen(0))));
    world.spawn_batch((seekers..count).map(|_| place()));
    world
}

fn play(world: &mut World, schedule: &mut Schedule) -> Vec<(Entity, Option<u64>)> {
    (0..2).for_each(|_| schedule.run(world).unwrap());
    let all = world.query::<(Entity, Option<&Seen>)>();
    all.iter().map(|(entity, seen)| (entity, seen.map(|seen| seen.0))).collect()
}

#[test]
fn one_two_and_eight_threads_give_one_result() {
    let results = [1, 2, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| play(&mut crowd(17_000, 300), &mut schedule()))
    });
    assert!(results[0].len() < 16_500);
    assert!(results[0] == results[1] && results[0] == results[2]);
}

#[test]
fn a_restored_or_loaded_world_goes_on_as_the_first_did() {
    let (mut world, mut schedule) = (crowd(600, 200), schedule());
    play(&mut world, &mut schedule);
    let (snapshot, mut save) = (world.snapshot().unwrap(), Vec::new());
    world.save(&mut save).unwrap();
    let expected = play(&mut world, &mut schedule);

    world.restore(&snapshot).unwrap();
    assert_eq!(play(&mut world, &mut schedule), expected);

    let mut loaded = crowd(5, 5);
    loaded.load(&save[..]).unwrap();
    assert_eq!(play(&mut loaded, &mut self::schedule()), expected);
}

#[test]
fn a_rebuild_keeps_nothing_of_what_the_index_held() {
    let mut index = SpatialIndex::new();
    let locate = |(entity, pos): (Entity, &Pos)| (entity, pos.bounds());
    for count in [5_000, 70, 0, 9, 600] {
        let mut world = crowd(count, count / 2);
        let lost = world.spawn(Pos([f32::NAN; 2]));
        let query = world.query::<(Entity, &Pos)>();
        index.rebuild(query, locate);
        let fresh: SpatialIndex<2> = query.iter().map(locate).collect();
        assert!(index.iter().eq(fresh.iter()) && index.pairs() == fresh.pairs());
        assert_eq!((index.len(), index.skipped()), (count, &[lost][..]));
    }
}

#[test]
fn the_parameter_indexes_only_what_passes_its_filter() {
    let count = |mut seekers: Nearby<Pos, 2, With<Seen>>| seekers.index().len();
    assert_eq!(crowd(50, 20).run_system(count).unwrap(), 20);
}
