//! The rows that spawn, despawn, add and remove.
//!
//! There are no memory rows: flecs allocates in C, where the counting allocator cannot see it.

use bytemuck::cast_slice;
use flecs_ecs::prelude::*;
use workload::data::EXTRA;
use workload::store::{direct, round_trip};
use workload::{Route, rows};

use crate::queries::cached;
use crate::store::*;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::SPAWN_BATCH, "entity_bulk", spawn_batch),
        direct(&rows::SPAWN_EACH, "set", spawn_each),
        direct(&rows::SPAWN_EACH, "entity_bulk of one", spawn_singles),
        direct(&rows::DESPAWN_EACH, "destruct", despawn_each),
        direct(&rows::DESPAWN_ALL, "delete_entities_with", despawn_all),
        round_trip(&rows::TOGGLE_SPARSE, "DontFragment", |_| (), add_sparse, remove_sparse),
        direct(&rows::DEFERRED, "defer", defer),
    ];
    for row in [&rows::TOGGLE_2, &rows::TOGGLE_10] {
        routes.push(round_trip(row, "set", |_| (), add, remove));
    }
    for row in [&rows::BULK_2, &rows::BULK_10] {
        let prepare = |store: &mut Flecs| (cached(store), Vec::new());
        routes.push(round_trip(row, "set, remove_all", prepare, add_all, remove_all));
    }
    for row in [&rows::HALF_2, &rows::HALF_10] {
        routes.push(round_trip(row, "set, remove_all", |_| (), add_picked, remove_all));
    }
    routes
}

fn spawn_batch(f: &mut Fixture) {
    (f.store.0.entity_bulk(f.input.pos.len() as u32))
        .set::<Pos>(cast_slice(&f.input.pos))
        .set::<Vel>(cast_slice(&f.input.vel))
        .set::<Acc>(cast_slice(&f.input.acc))
        .set::<Rot>(cast_slice(&f.input.rot))
        .build();
}

fn spawn_each(f: &mut Fixture) {
    for (p, v, a, r) in f.input.rows() {
        f.store.0.entity().set(Pos(p)).set(Vel(v)).set(Acc(a)).set(Rot(r));
    }
}

/// Goes straight to the final table, where each `set` would move the entity.
fn spawn_singles(f: &mut Fixture) {
    for (p, v, a, r) in f.input.rows() {
        f.store
            .0
            .entity_bulk(1)
            .set(&[Pos(p)])
            .set(&[Vel(v)])
            .set(&[Acc(a)])
            .set(&[Rot(r)])
            .build();
    }
}

fn despawn_each(f: &mut Fixture) {
    f.ids.iter().for_each(|&id| f.store.0.entity_from_id(id).destruct());
}

fn despawn_all(f: &mut Fixture) {
    f.store.0.delete_entities_with(Extra::id());
}

fn for_listed(f: &Fixture, edit: impl Fn(EntityView) -> EntityView) {
    for &id in &f.ids {
        edit(f.store.0.entity_from_id(id));
    }
}

fn add(f: &mut Fixture, (): &mut ()) {
    for_listed(f, |entity| entity.set(Extra(EXTRA)));
}

fn remove(f: &mut Fixture, (): &mut ()) {
    for_listed(f, |entity| entity.remove(Extra::id()));
}

fn add_sparse(f: &mut Fixture, (): &mut ()) {
    for_listed(f, |entity| entity.set(SparseExtra(EXTRA)));
}

fn remove_sparse(f: &mut Fixture, (): &mut ()) {
    for_listed(f, |entity| entity.remove(SparseExtra::id()));
}

fn add_all(f: &mut Fixture, (query, ids): &mut (Query<&'static Pos>, Vec<Entity>)) {
    ids.clear();
    query.run(|mut table| {
        while table.next() {
            ids.extend_from_slice(table.entities());
        }
    });
    add_backwards(&f.store.0, ids);
}

fn add_picked(f: &mut Fixture, (): &mut ()) {
    add_backwards(&f.store.0, &f.ids);
}

/// Edits the last row first, so that few rows have to move into a hole.
fn add_backwards(world: &World, ids: &[Entity]) {
    for &id in ids.iter().rev() {
        world.entity_from_id(id).set(Extra(EXTRA));
    }
}

fn remove_all<K>(f: &mut Fixture, _: &mut K) {
    f.store.0.remove_all(Extra::id());
}

fn defer(f: &mut Fixture) {
    f.store.0.defer(|| for_listed(f, |entity| entity.set(Extra(EXTRA))));
}
