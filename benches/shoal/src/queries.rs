//! The iteration and seek rows.

use bytemuck::{cast_slice, cast_slice_mut};
use shoal_ecs::prelude::*;
use workload::digest::tally;
use workload::kernel::{advance, advance_flat, advance_rows, orbit};
use workload::store::{direct, prepared};
use workload::{Route, rows};

use crate::store::*;

type Moving = QueryState<(&'static mut Pos, &'static Vel), ()>;

pub fn routes() -> Vec<Route> {
    let moving = |store: &mut Shoal| Moving::new(&mut store.0);
    let mut routes = vec![
        prepared(&rows::MOVE_FLAT, "for_each_chunk", moving, move_flat),
        direct(&rows::MOVE_LOOP, "query_mut", move_loop),
        direct(&rows::ORBIT, "for_each", orbit_each),
        direct(&rows::SEEK_10K, "Query::get", seek),
        direct(&rows::SEEK_1M, "Query::get", seek),
        direct(&rows::SEEK_10K, "Seeker::get", seek_remembering),
        direct(&rows::SEEK_1M, "Seeker::get", seek_remembering),
        direct(&rows::GET, "World::get", get),
    ];
    for row in [&rows::MOVE_10K, &rows::MOVE_1M, &rows::FRAGMENTED] {
        routes.push(prepared(row, "for_each", moving, move_each));
        routes.push(prepared(row, "for_each_chunk", moving, move_slices));
    }
    routes
}

fn move_each(f: &mut Fixture, query: &mut Moving) {
    query.query_mut(&mut f.store.0).for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
}

fn move_slices(f: &mut Fixture, query: &mut Moving) {
    query.query_mut(&mut f.store.0).for_each_chunk(|(pos, vel): (&mut [Pos], &[Vel])| {
        advance_rows(cast_slice_mut(pos), cast_slice(vel));
    });
}

fn move_flat(f: &mut Fixture, query: &mut Moving) {
    query.query_mut(&mut f.store.0).for_each_chunk(|(pos, vel): (&mut [Pos], &[Vel])| {
        advance_flat(cast_slice_mut(pos), cast_slice(vel));
    });
}

fn move_loop(f: &mut Fixture) {
    for (pos, vel) in f.store.0.query_mut::<(&mut Pos, &Vel)>() {
        advance(&mut pos.0, &vel.0);
    }
}

fn orbit_each(f: &mut Fixture) {
    let mut query = f.store.0.query_mut::<(&mut X, &mut Y, &mut Z, &mut Dx, &mut Dy, &mut Dz)>();
    query.for_each(|(x, y, z, dx, dy, dz)| {
        orbit(&mut x.0, &mut y.0, &mut z.0, &mut dx.0, &mut dy.0, &mut dz.0);
    });
}

fn seek(f: &mut Fixture) {
    let query = f.store.0.query::<&Pos>();
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &query.get(id).unwrap().0));
}

fn seek_remembering(f: &mut Fixture) {
    let mut seeker = f.store.0.query::<&Pos>().into_seeker();
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &seeker.get(id).unwrap().0));
}

fn get(f: &mut Fixture) {
    let world = &f.store.0;
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &world.get::<Pos>(id).unwrap().0));
}
