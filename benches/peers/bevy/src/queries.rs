//! The iteration and seek rows, with change detection bypassed wherever it can be.

use bevy_ecs::prelude::*;
use bytemuck::{cast_slice, cast_slice_mut};
use workload::digest::tally;
use workload::kernel::{advance, advance_flat, advance_rows, orbit_rows};
use workload::store::{direct, prepared};
use workload::{Route, rows};

use crate::store::*;

type Moving = QueryState<(&'static mut Pos, &'static Vel)>;
pub type Orbiting = QueryState<(
    &'static mut X,
    &'static mut Y,
    &'static mut Z,
    &'static mut Dx,
    &'static mut Dy,
    &'static mut Dz,
)>;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        prepared(&rows::MOVE_FLAT, "contiguous_iter_mut", query, move_flat),
        prepared(&rows::MOVE_LOOP, "iter_mut", query, move_loop),
        prepared(&rows::ORBIT, "contiguous_iter_mut", query, orbit_slices),
        prepared(&rows::SEEK_10K, "Query::get", query, seek),
        prepared(&rows::SEEK_1M, "Query::get", query, seek),
        direct(&rows::GET, "World::get", get),
    ];
    for row in [&rows::MOVE_10K, &rows::MOVE_1M, &rows::FRAGMENTED] {
        routes.push(prepared(row, "iter_mut", query, move_loop));
        routes.push(prepared(row, "for_each", query, move_each));
        routes.push(prepared(row, "contiguous_iter_mut", query, move_slices));
    }
    routes
}

pub fn query<D: bevy_ecs::query::QueryData>(store: &mut Bevy) -> QueryState<D> {
    store.0.query()
}

fn move_each(f: &mut Fixture, query: &mut Moving) {
    query.iter_mut(&mut f.store.0).for_each(|(mut pos, vel)| {
        advance(&mut pos.bypass_change_detection().0, &vel.0);
    });
}

fn move_slices(f: &mut Fixture, query: &mut Moving) {
    for (mut pos, vel) in query.contiguous_iter_mut(&mut f.store.0).unwrap() {
        advance_rows(cast_slice_mut(pos.bypass_change_detection()), cast_slice(vel));
    }
}

fn move_flat(f: &mut Fixture, query: &mut Moving) {
    for (mut pos, vel) in query.contiguous_iter_mut(&mut f.store.0).unwrap() {
        advance_flat(cast_slice_mut(pos.bypass_change_detection()), cast_slice(vel));
    }
}

fn move_loop(f: &mut Fixture, query: &mut Moving) {
    for (mut pos, vel) in query.iter_mut(&mut f.store.0) {
        advance(&mut pos.bypass_change_detection().0, &vel.0);
    }
}

fn orbit_slices(f: &mut Fixture, query: &mut Orbiting) {
    for mut table in query.contiguous_iter_mut(&mut f.store.0).unwrap() {
        orbit_rows(
            cast_slice_mut(table.0.bypass_change_detection()),
            cast_slice_mut(table.1.bypass_change_detection()),
            cast_slice_mut(table.2.bypass_change_detection()),
            cast_slice_mut(table.3.bypass_change_detection()),
            cast_slice_mut(table.4.bypass_change_detection()),
            cast_slice_mut(table.5.bypass_change_detection()),
        );
    }
}

fn seek(f: &mut Fixture, state: &mut QueryState<&'static Pos>) {
    let query = state.query(&f.store.0);
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &query.get(id).unwrap().0));
}

fn get(f: &mut Fixture) {
    let world = &f.store.0;
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &world.get::<Pos>(id).unwrap().0));
}
