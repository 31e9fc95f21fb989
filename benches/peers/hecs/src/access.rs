//! The ordinary rows that read and write: tiny archetypes, parents and lists.

use hecs::{Entity, PreparedQuery, World};
use workload::digest::{Digest, tally};
use workload::kernel::compose;
use workload::ordinary::*;
use workload::store::{direct, prepared};
use workload::{Route, Steps, data};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&TINY, "query_mut", |f: &mut Fixture| nudge(f.store.0.query_mut::<&mut X>())),
        prepared(
            &TINY,
            "PreparedQuery",
            |_: &mut Hecs| PreparedQuery::<&mut X>::new(),
            |f, query| {
                nudge(query.query_mut(&mut f.store.0));
            },
        ),
        direct(&LISTS, "View", lists),
    ];
    routes.extend([&PARENT_2K, &PARENT_100K].map(|row| Route::sized(row, "View", family)));
    routes
}

fn nudge<'a>(query: impl IntoIterator<Item = &'a mut X>) {
    for x in query {
        x.0 = 1.0 - x.0;
    }
}

fn lists(f: &mut Fixture) {
    let (view, mut sum) = (f.store.0.view_mut::<&Pos>(), 0);
    for list in f.ids.chunks(LIST_LEN) {
        for pos in list.iter().filter_map(|&id| view.get(id)) {
            sum = tally(sum, &pos.0);
        }
    }
    f.found = sum;
}

struct Parent(Entity);

fn family(count: usize) -> Steps<World> {
    let mut world = World::new();
    let parents: Vec<_> = (0..count / 4).map(|i| world.spawn((Pos(data::pos(i)),))).collect();
    for i in 0..count {
        world.spawn((Vel(data::vel(i)), Acc::default(), Parent(parents[parent_of(i, count)])));
    }
    Steps {
        state: world,
        step: |world| {
            let parents = world.view::<&Pos>();
            for (parent, offset, place) in &mut world.query::<(&Parent, &Vel, &mut Acc)>() {
                place.0 = compose(&parents.get(parent.0).unwrap().0, &offset.0);
            }
        },
        checksum: |world| {
            let mut digest = Digest::default();
            world.query_mut::<&Acc>().into_iter().for_each(|place| digest.add(&[place.0]));
            digest.finish()
        },
    }
}
