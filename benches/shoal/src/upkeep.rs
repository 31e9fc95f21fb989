//! The rows on how a world ages: memory after `shrink`, allocations, and iteration after churn.

use shoal_ecs::prelude::*;
use workload::data::{self, EXTRA};
use workload::digest::Digest;
use workload::heap::{allocations_in, held_by};
use workload::kernel::advance;
use workload::store::{Shape, Store};
use workload::{Case, Route, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    vec![
        Route::weighed(&rows::MEMORY_SHRINK, "shrink", pages_after_shrink),
        Route::weighed(&rows::ALLOCATIONS, "Schedule", steady_allocations),
        Route::new(&rows::CHURN, "for_each", || Moving(churned())),
        Route::new(&rows::CHURN_FRESH, "for_each", || Moving(rebuilt(&churned()))),
    ]
}

const TICKS: usize = 1000;

/// Every id ever issued keeps a few bytes. So the pages are what the world holds beyond a twin
/// with the same ids and no components.
fn pages_after_shrink() -> u64 {
    let survivors = rows::MEMORY_SHRINK.count;
    let world = |stripped: bool| {
        let mut store = Shoal::new();
        let mut ids: Vec<_> = (0..survivors * 100).map(|i| store.spawn(Shape::Pair, i)).collect();
        data::shuffle(&mut ids, 0);
        ids[survivors..].iter().for_each(|&id| store.0.despawn(id).unwrap());
        if stripped {
            store.0.select::<()>().remove::<(Pos, Vel)>();
        }
        store.0.shrink();
        store
    };
    held_by(|| world(false)) - held_by(|| world(true))
}

#[derive(Component)]
struct Age(usize);

#[derive(Event)]
struct Expired(Entity);

/// The world is small enough for the schedule to stay on one thread.
fn steady_allocations() -> u64 {
    const LIFETIME: usize = 100;
    let newborn = |age| (Age(age), Pos::default(), Vel(EXTRA));
    let movement = |mut query: Query<(&mut Pos, &Vel)>| {
        query.for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
    };
    let age = |mut query: Query<(Entity, &mut Age)>,
               mut commands: Commands,
               mut expired: EventWriter<Expired>| {
        query.for_each(|(id, age)| {
            age.0 += 1;
            match age.0 {
                20 => commands.insert(id, Extra(EXTRA)),
                40 => commands.insert(id, SparseExtra(EXTRA)),
                60 => commands.remove::<(Extra, SparseExtra)>(id),
                LIFETIME => expired.send(Expired(id)),
                _ => {}
            }
        });
    };
    let replace = move |mut expired: EventReader<Expired>, mut commands: Commands| {
        for Expired(id) in expired.read() {
            commands.despawn(*id);
            commands.spawn(newborn(0));
        }
    };

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.spawn_batch((0..5000).map(|i| newborn(i % LIFETIME)));
    schedule.add_systems((movement, age, replace).chain());
    let mut play = || (0..TICKS).for_each(|_| schedule.run(&mut world).unwrap());
    play();
    allocations_in(play)
}

/// Each tick replaces or edits one entity in twenty: half of them singly, and half in bulk.
fn churned() -> World {
    let count = rows::CHURN.count;
    let body = |i| (Pos(data::pos(i)), Vel(data::vel(i)));
    let mut world = World::new();
    let mut ids: Vec<_> = world.spawn_batch((0..count).map(body)).collect();
    for tick in 0..TICKS {
        data::shuffle(&mut ids, tick as u64);
        let mut shares = ids.chunks_mut(count / 120);
        let [die, gain, lose, all_die, all_gain, all_lose] =
            [(); 6].map(|()| shares.next().unwrap());
        die.iter().for_each(|&id| world.despawn(id).unwrap());
        gain.iter().for_each(|&id| world.insert(id, Extra(EXTRA)).unwrap());
        lose.iter().for_each(|&id| world.remove::<Extra>(id).unwrap());
        world.select_entities(all_die).despawn();
        world.select_entities(all_gain).insert(Acc(EXTRA));
        world.select_entities(all_lose).remove::<Acc>();
        die.fill_with(|| world.spawn(body(tick)));
        let born = world.spawn_batch((0..all_die.len()).map(body));
        all_die.copy_from_slice(born.as_slice());
    }
    world
}

/// A new world with the same entities in the same archetypes, each spawned in one batch.
fn rebuilt(old: &World) -> World {
    let having = |wanted| {
        let rows = old.query::<(&Pos, &Vel, Has<Extra>, Has<Acc>)>().into_iter();
        rows.filter(move |row| (row.2, row.3) == wanted).map(|row| (*row.0, *row.1))
    };
    let mut world = World::new();
    world.spawn_batch(having((false, false)));
    world.spawn_batch(having((true, false)).map(|body| (body, Extra(EXTRA))));
    world.spawn_batch(having((false, true)).map(|body| (body, Acc(EXTRA))));
    world.spawn_batch(having((true, true)).map(|body| (body, Extra(EXTRA), Acc(EXTRA))));
    world
}

struct Moving(World);

impl Case for Moving {
    fn step(&mut self) {
        let mut query = self.0.query_mut::<(&mut Pos, &Vel)>();
        query.for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
    }

    fn checksum(&mut self) -> u64 {
        assert_eq!(self.0.len(), rows::CHURN.count);
        let mut digest = Digest::default();
        self.0.query::<&Pos>().into_iter().for_each(|pos| digest.add(&[pos.0]));
        digest.finish()
    }
}
