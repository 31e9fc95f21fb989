//! The iteration and seek rows.

use bytemuck::{cast_slice, cast_slice_mut};
use hecs::{PreparedQuery, World};
use workload::digest::tally;
use workload::kernel::{advance, advance_flat, advance_rows, orbit};
use workload::store::{direct, prepared};
use workload::{Route, rows};

use crate::store::*;

type Moving = PreparedQuery<(&'static mut Pos, &'static Vel)>;
pub type Orbiting = PreparedQuery<(
    &'static mut X,
    &'static mut Y,
    &'static mut Z,
    &'static mut Dx,
    &'static mut Dy,
    &'static mut Dz,
)>;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::MOVE_FLAT, "archetype columns", move_flat),
        direct(&rows::MOVE_LOOP, "query_mut", move_loop),
        prepared(&rows::ORBIT, "PreparedQuery", |_| Orbiting::new(), orbit_each),
        direct(&rows::SEEK_10K, "View::get", seek),
        direct(&rows::SEEK_1M, "View::get", seek),
        direct(&rows::PICK, "View::get", seek),
        direct(&rows::GET, "World::get", get),
        direct(&rows::GET, "query_one_mut", query_one),
    ];
    for row in [&rows::MOVE_10K, &rows::MOVE_1M, &rows::FRAGMENTED] {
        routes.push(direct(row, "query_mut", move_loop));
        routes.push(prepared(row, "PreparedQuery", |_| Moving::new(), move_each));
        routes.push(direct(row, "archetype columns", move_slices));
    }
    routes
}

fn move_each(f: &mut Fixture, query: &mut Moving) {
    query.query_mut(&mut f.store.0).for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
}

fn move_slices(f: &mut Fixture) {
    for_columns(&f.store.0, |pos, vel| advance_rows(cast_slice_mut(pos), cast_slice(vel)));
}

fn move_flat(f: &mut Fixture) {
    for_columns(&f.store.0, |pos, vel| advance_flat(cast_slice_mut(pos), cast_slice(vel)));
}

fn for_columns(world: &World, visit: impl Fn(&mut [Pos], &[Vel])) {
    for archetype in world.archetypes() {
        if let (Some(mut pos), Some(vel)) = (archetype.get::<&mut Pos>(), archetype.get::<&Vel>()) {
            visit(&mut pos, &vel);
        }
    }
}

fn move_loop(f: &mut Fixture) {
    for (pos, vel) in f.store.0.query_mut::<(&mut Pos, &Vel)>() {
        advance(&mut pos.0, &vel.0);
    }
}

fn orbit_each(f: &mut Fixture, query: &mut Orbiting) {
    query.query_mut(&mut f.store.0).for_each(|(x, y, z, dx, dy, dz)| {
        orbit(&mut x.0, &mut y.0, &mut z.0, &mut dx.0, &mut dy.0, &mut dz.0);
    });
}

fn seek(f: &mut Fixture) {
    let view = f.store.0.view_mut::<&Pos>();
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &view.get(id).unwrap().0));
}

fn get(f: &mut Fixture) {
    let world = &f.store.0;
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &world.get::<&Pos>(id).unwrap().0));
}

fn query_one(f: &mut Fixture) {
    let world = &mut f.store.0;
    let read = |sum, &id| tally(sum, &world.query_one_mut::<&Pos>(id).unwrap().0);
    f.found = f.ids.iter().fold(0, read);
}
