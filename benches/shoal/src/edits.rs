//! The rows that spawn, despawn, add and remove, and the memory rows.

use bytemuck::cast_slice;
use shoal_ecs::prelude::*;
use workload::data::EXTRA;
use workload::store::{Shape, Store, direct, memory, prepared, round_trip};
use workload::{Case, Route, Steps, ordinary, rows};

use crate::ordinary::add_sparse_types;
use crate::store::*;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::SPAWN_BATCH, "factory", spawn_columns),
        direct(&rows::SPAWN_BATCH, "spawn_batch", spawn_batch),
        direct(&rows::SPAWN_EACH, "spawn", spawn_each),
        direct(&rows::DESPAWN_EACH, "despawn", despawn_each),
        direct(&rows::DESPAWN_ALL, "select", despawn_all),
        round_trip(&rows::TOGGLE_SPARSE, "insert", |_| (), add_sparse, remove_sparse),
        direct(&ordinary::SPAWN_FRESH, "factory", spawn_columns),
        direct(&ordinary::SPAWN_FRESH, "spawn_batch", spawn_batch),
        round_trip(&ordinary::OBSERVED, "insert", observe_another_type, add, remove),
        prepared(&ordinary::DESPAWN_SPARSE, "select", add_300_sparse_types, |f, ()| despawn_all(f)),
        Route::sized(&ordinary::SPARSE_REMOVE, "select", remove_all_sparse),
    ];
    for row in [&rows::TOGGLE_2, &rows::TOGGLE_10] {
        routes.push(round_trip(row, "insert", |_| (), add, remove));
    }
    for row in [&rows::BULK_2, &rows::BULK_10] {
        routes.push(round_trip(row, "select", |_| (), add_all, remove_all));
    }
    for row in [&rows::HALF_2, &rows::HALF_10] {
        routes.push(round_trip(row, "select_entities", |_| (), add_picked, remove_all));
    }
    routes.extend(memory::<Shoal>());
    routes
}

fn spawn_columns(f: &mut Fixture) {
    let (input, mut done) = (&f.input, 0);
    let world = &mut f.store.0;
    world.factory::<(Pos, Vel, Acc, Rot)>().spawn(input.pos.len(), |ids, (pos, vel, acc, rot)| {
        let rows = done..done + ids.len();
        done = rows.end;
        pos.copy_from_slice(cast_slice(&input.pos[rows.clone()]));
        vel.copy_from_slice(cast_slice(&input.vel[rows.clone()]));
        acc.copy_from_slice(cast_slice(&input.acc[rows.clone()]));
        rot.copy_from_slice(cast_slice(&input.rot[rows]));
    });
}

fn spawn_batch(f: &mut Fixture) {
    f.store.0.spawn_batch(f.input.rows().map(|(p, v, a, r)| (Pos(p), Vel(v), Acc(a), Rot(r))));
}

fn spawn_each(f: &mut Fixture) {
    for (p, v, a, r) in f.input.rows() {
        f.store.0.spawn((Pos(p), Vel(v), Acc(a), Rot(r)));
    }
}

fn despawn_each(f: &mut Fixture) {
    for &id in &f.ids {
        f.store.0.despawn(id).unwrap();
    }
}

fn despawn_all(f: &mut Fixture) {
    f.store.0.select::<With<Extra>>().despawn();
}

fn add(f: &mut Fixture, (): &mut ()) {
    for &id in &f.ids {
        f.store.0.insert(id, Extra(EXTRA)).unwrap();
    }
}

fn remove(f: &mut Fixture, (): &mut ()) {
    for &id in &f.ids {
        f.store.0.remove::<Extra>(id).unwrap();
    }
}

fn add_sparse(f: &mut Fixture, (): &mut ()) {
    for &id in &f.ids {
        f.store.0.insert(id, SparseExtra(EXTRA)).unwrap();
    }
}

fn remove_sparse(f: &mut Fixture, (): &mut ()) {
    for &id in &f.ids {
        f.store.0.remove::<SparseExtra>(id).unwrap();
    }
}

fn add_all(f: &mut Fixture, (): &mut ()) {
    f.store.0.select::<With<Pos>>().insert(Extra(EXTRA));
}

fn add_picked(f: &mut Fixture, (): &mut ()) {
    f.store.0.select_entities(&f.ids).insert(Extra(EXTRA));
}

fn remove_all(f: &mut Fixture, (): &mut ()) {
    f.store.0.select::<With<Extra>>().remove::<Extra>();
}

fn observe_another_type(Shoal(world): &mut Shoal) {
    world.on_remove::<Acc>(|_, _, _, _| {});
}

fn add_300_sparse_types(Shoal(world): &mut Shoal) {
    let holder = world.spawn(());
    add_sparse_types(world, 300, holder);
}

fn remove_all_sparse(count: usize) -> impl Case {
    let mut store = Shoal::new();
    let ids: Vec<_> = (0..count).map(|i| store.spawn(Shape::Pair, i)).collect();
    let steps = Steps {
        state: (store.0, ids),
        step: |(world, _)| _ = world.select::<With<SparseExtra>>().remove::<SparseExtra>(),
        checksum: |(world, _)| {
            world.query::<&Pos>().filter::<Without<SparseExtra>>().count() as u64
        },
    };
    steps.with_reset(|(world, ids)| {
        ids.iter().for_each(|&id| world.insert(id, SparseExtra(EXTRA)).unwrap());
    })
}
