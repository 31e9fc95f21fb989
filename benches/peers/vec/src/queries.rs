//! The iteration and seek rows.

use workload::digest::tally;
use workload::kernel::{advance, advance_flat, advance_rows, orbit_rows};
use workload::store::direct;
use workload::{Route, rows};

use crate::store::Fixture;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::MOVE_FLAT, "zip", move_flat),
        direct(&rows::MOVE_LOOP, "zip", move_loop),
        direct(&rows::ORBIT, "zip", orbit_slices),
        direct(&rows::SEEK_10K, "index", seek),
        direct(&rows::SEEK_1M, "index", seek),
        direct(&rows::GET, "index", seek),
        direct(&rows::PICK, "index", seek),
    ];
    for row in [&rows::MOVE_10K, &rows::MOVE_1M, &rows::FRAGMENTED] {
        routes.push(direct(row, "slices", move_slices));
        routes.push(direct(row, "zip", move_loop));
    }
    routes
}

fn move_slices(f: &mut Fixture) {
    advance_rows(&mut f.store.columns.pos, &f.store.columns.vel);
}

fn move_flat(f: &mut Fixture) {
    advance_flat(f.store.columns.pos.as_flattened_mut(), f.store.columns.vel.as_flattened());
}

fn move_loop(f: &mut Fixture) {
    for (pos, vel) in f.store.columns.pos.iter_mut().zip(&f.store.columns.vel) {
        advance(pos, vel);
    }
}

fn orbit_slices(f: &mut Fixture) {
    let [x, y, z, dx, dy, dz] = &mut f.store.scalars;
    orbit_rows(x, y, z, dx, dy, dz);
}

fn seek(f: &mut Fixture) {
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &f.store.columns.pos[id as usize]));
}
