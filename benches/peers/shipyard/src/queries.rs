//! The iteration and seek rows. shipyard lends no mutable slices, so it sits out the flat row.

use shipyard::{Get, IntoIter, View, ViewMut};
use workload::digest::tally;
use workload::kernel::{advance, orbit};
use workload::store::direct;
use workload::{Route, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    vec![
        direct(&rows::MOVE_10K, "for_each", move_each),
        direct(&rows::MOVE_1M, "for_each", move_each),
        direct(&rows::MOVE_10K, "zipped sets", move_zipped),
        direct(&rows::MOVE_1M, "zipped sets", move_zipped),
        direct(&rows::MOVE_10K, "iter", move_loop),
        direct(&rows::MOVE_1M, "iter", move_loop),
        direct(&rows::FRAGMENTED, "iter", move_loop),
        direct(&rows::MOVE_LOOP, "iter", move_loop),
        direct(&rows::ORBIT, "for_each", orbit_each),
        direct(&rows::FRAGMENTED, "for_each", move_each),
        direct(&rows::FRAGMENTED, "zipped sets", move_zipped),
        direct(&rows::SEEK_10K, "View::get", seek),
        direct(&rows::SEEK_1M, "View::get", seek),
        direct(&rows::GET, "World::get", get),
    ]
}

fn move_each(f: &mut Fixture) {
    f.store.0.run(|mut pos: ViewMut<Pos>, vel: View<Vel>| {
        (&mut pos, &vel).iter().for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
    });
}

/// Skips the join, which is right only because both sets hold the same entities in the same order.
fn move_zipped(f: &mut Fixture) {
    f.store.0.run(|mut pos: ViewMut<Pos>, vel: View<Vel>| {
        let vel = vel.as_slice();
        (&mut pos).iter().enumerate().for_each(|(i, pos)| advance(&mut pos.0, &vel[i].0));
    });
}

fn move_loop(f: &mut Fixture) {
    f.store.0.run(|mut pos: ViewMut<Pos>, vel: View<Vel>| {
        for (pos, vel) in (&mut pos, &vel).iter() {
            advance(&mut pos.0, &vel.0);
        }
    });
}

fn orbit_each(f: &mut Fixture) {
    type Views<'a, A, B, C> = (ViewMut<'a, A>, ViewMut<'a, B>, ViewMut<'a, C>);
    let (mut x, mut y, mut z) = f.store.0.borrow::<Views<X, Y, Z>>().unwrap();
    let (mut dx, mut dy, mut dz) = f.store.0.borrow::<Views<Dx, Dy, Dz>>().unwrap();
    (&mut x, &mut y, &mut z, &mut dx, &mut dy, &mut dz).iter().for_each(|(x, y, z, dx, dy, dz)| {
        orbit(&mut x.0, &mut y.0, &mut z.0, &mut dx.0, &mut dy.0, &mut dz.0);
    });
}

fn seek(f: &mut Fixture) {
    let view = f.store.0.borrow::<View<Pos>>().unwrap();
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &view.get(id).unwrap().0));
}

fn get(f: &mut Fixture) {
    let world = &f.store.0;
    f.found = f.ids.iter().fold(0, |sum, &id| tally(sum, &world.get::<&Pos>(id).unwrap().0));
}
