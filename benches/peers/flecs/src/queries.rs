//! The iteration and seek rows, through cached queries. flecs has no iterator for a `for` loop,
//! so that row loops over each table's rows.

use bytemuck::{cast_slice, cast_slice_mut};
use flecs_ecs::prelude::*;
use workload::digest::tally;
use workload::kernel::{advance, advance_flat, advance_rows, orbit_rows};
use workload::store::{direct, prepared};
use workload::{Route, rows};

use crate::store::*;

type Moving = Query<(&'static mut Pos, &'static Vel)>;
type Orbiting = Query<(
    &'static mut X,
    &'static mut Y,
    &'static mut Z,
    &'static mut Dx,
    &'static mut Dy,
    &'static mut Dz,
)>;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        prepared(&rows::MOVE_FLAT, "run", cached, move_flat),
        prepared(&rows::MOVE_LOOP, "run", cached, move_loop),
        prepared(&rows::ORBIT, "run", cached, orbit_slices),
    ];
    for row in [&rows::MOVE_10K, &rows::MOVE_1M, &rows::FRAGMENTED] {
        routes.push(prepared(row, "run, by row", cached, move_loop));
        routes.push(prepared(row, "each", cached, move_each));
        routes.push(prepared(row, "run", cached, move_slices));
    }
    routes.extend(
        [&rows::SEEK_10K, &rows::SEEK_1M, &rows::GET].map(|row| direct(row, "cloned", get)),
    );
    routes
}

pub fn cached<T: QueryTuple>(store: &mut Flecs) -> Query<T> {
    store.0.query::<T>().set_cached().build()
}

fn move_each(_: &mut Fixture, query: &mut Moving) {
    query.each(|(pos, vel)| advance(&mut pos.0, &vel.0));
}

fn move_slices(_: &mut Fixture, query: &mut Moving) {
    for_columns(query, |pos, vel| advance_rows(cast_slice_mut(pos), cast_slice(vel)));
}

fn move_flat(_: &mut Fixture, query: &mut Moving) {
    for_columns(query, |pos, vel| advance_flat(cast_slice_mut(pos), cast_slice(vel)));
}

fn for_columns(query: &Moving, visit: impl Fn(&mut [Pos], &[Vel])) {
    query.run(|mut table| {
        while table.next() {
            visit(table.field_mut::<Pos>(0).as_mut_slice(), table.field::<Vel>(1).as_slice());
        }
    });
}

fn move_loop(_: &mut Fixture, query: &mut Moving) {
    query.run(|mut table| {
        while table.next() {
            let (mut pos, vel) = (table.field_mut::<Pos>(0), table.field::<Vel>(1));
            for row in table.iter() {
                advance(&mut pos[row].0, &vel[row].0);
            }
        }
    });
}

fn orbit_slices(_: &mut Fixture, query: &mut Orbiting) {
    query.run(|mut table| {
        while table.next() {
            orbit_rows(
                cast_slice_mut(table.field_mut::<X>(0).as_mut_slice()),
                cast_slice_mut(table.field_mut::<Y>(1).as_mut_slice()),
                cast_slice_mut(table.field_mut::<Z>(2).as_mut_slice()),
                cast_slice_mut(table.field_mut::<Dx>(3).as_mut_slice()),
                cast_slice_mut(table.field_mut::<Dy>(4).as_mut_slice()),
                cast_slice_mut(table.field_mut::<Dz>(5).as_mut_slice()),
            );
        }
    });
}

/// `cloned` skips the locking and deferring that `get` wraps around its callback.
fn get(f: &mut Fixture) {
    let world = &f.store.0;
    let read = |sum, &id| tally(sum, &world.entity_from_id(id).cloned::<&Pos>().0);
    f.found = f.ids.iter().fold(0, read);
}
