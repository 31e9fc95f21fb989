//! The ordinary rows that read and write: tiny archetypes, tracked writes, parents and lists.

use shoal_ecs::prelude::*;
use workload::digest::{Digest, tally};
use workload::kernel::compose;
use workload::ordinary::*;
use workload::store::{direct, prepared};
use workload::{Route, Steps, V3, data};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&TINY, "World::query_mut", |f: &mut Fixture| nudge(f.store.0.query_mut())),
        prepared(
            &TINY,
            "QueryState",
            |Shoal(world)| QueryState::new(world),
            |f, state| {
                nudge(state.query_mut(&mut f.store.0));
            },
        ),
        direct(&LISTS, "iter_many", lists),
        Route::new(&TRACKED, "get_mut", tracked),
    ];
    routes
        .extend([&PARENT_2K, &PARENT_100K].map(|row| Route::sized(row, "parent and get", family)));
    routes
}

fn nudge(query: Query<&mut X>) {
    for x in query {
        x.0 = 1.0 - x.0;
    }
}

fn lists(f: &mut Fixture) {
    let (query, mut sum) = (f.store.0.query::<&Pos>(), 0);
    for list in f.ids.chunks(LIST_LEN) {
        for pos in query.iter_many(list) {
            sum = tally(sum, &pos.0);
        }
    }
    f.found = sum;
}

#[derive(Component)]
#[component(tracked)]
struct Watched(V3);

fn tracked() -> Steps<(World, Vec<Entity>)> {
    let mut world = World::new();
    let mut ids: Vec<_> = (0..TRACKED.count).map(|i| world.spawn(Watched(data::pos(i)))).collect();
    data::shuffle(&mut ids, 0);
    Steps {
        state: (world, ids),
        step: |(world, ids)| {
            let mut query = world.query_mut::<&mut Watched>();
            for &id in &*ids {
                query.get_mut(id).unwrap().0[0] += 1.0;
            }
        },
        checksum: |(world, _)| {
            let mut digest = Digest::default();
            world.query::<&Watched>().for_each(|watched| digest.add(&[watched.0]));
            digest.finish()
        },
    }
}

fn follow(mut children: Query<(Entity, &Vel, &mut Acc)>, parents: Query<&Pos>, tree: Hierarchy) {
    for (child, offset, place) in &mut children {
        let parent = parents.get(tree.parent(child).unwrap()).unwrap();
        place.0 = compose(&parent.0, &offset.0);
    }
}

fn family(count: usize) -> Steps<(World, Schedule)> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let parents: Vec<_> = (0..count / 4).map(|i| world.spawn(Pos(data::pos(i)))).collect();
    for i in 0..count {
        let child = world.spawn((Vel(data::vel(i)), Acc::default()));
        world.set_parent(child, parents[parent_of(i, count)]).unwrap();
    }
    schedule.add_systems(follow);
    Steps {
        state: (world, schedule),
        step: |(world, schedule)| schedule.run(world).unwrap(),
        checksum: |(world, _)| {
            let mut digest = Digest::default();
            world.query::<&Acc>().for_each(|place| digest.add(&[place.0]));
            digest.finish()
        },
    }
}
