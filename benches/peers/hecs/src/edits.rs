//! The rows that spawn, despawn, add and remove, and the memory rows.

use bytemuck::cast_slice;
use hecs::{ColumnBatchBuilder, ColumnBatchType, CommandBuffer, Component, Entity, With, World};
use workload::data::EXTRA;
use workload::store::{direct, memory, prepared, round_trip};
use workload::{Route, ordinary, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::SPAWN_BATCH, "spawn_column_batch", spawn_columns),
        direct(&rows::SPAWN_BATCH, "spawn_batch", spawn_batch),
        direct(&rows::SPAWN_EACH, "spawn", spawn_each),
        direct(&rows::DESPAWN_EACH, "despawn", despawn_each),
        prepared(&rows::DESPAWN_ALL, "collected, backwards", |_| Vec::new(), despawn_all),
        prepared(&rows::DEFERRED, "queue", |_| CommandBuffer::new(), defer_closures),
        prepared(&rows::DEFERRED, "insert_one", |_| CommandBuffer::new(), defer_inserts),
        direct(&ordinary::SPAWN_FRESH, "spawn_column_batch", spawn_columns),
        direct(&ordinary::SPAWN_FRESH, "spawn_batch", spawn_batch),
        round_trip(
            &ordinary::DEFERRED_MIXED,
            "queue",
            |_| CommandBuffer::new(),
            in_turn::<0>,
            in_turn::<1>,
        ),
    ];
    for row in [&ordinary::DEFERRED_SHUFFLED, &ordinary::DEFERRED_TRACKED] {
        routes.push(prepared(row, "queue", |_| CommandBuffer::new(), defer_closures));
        routes.push(prepared(row, "insert_one", |_| CommandBuffer::new(), defer_inserts));
    }
    for row in [&rows::TOGGLE_2, &rows::TOGGLE_10, &rows::TOGGLE_SPARSE] {
        routes.push(round_trip(row, "insert_one", |_| Vec::new(), add_listed, remove_listed));
    }
    for row in [&rows::BULK_2, &rows::BULK_10] {
        routes.push(round_trip(row, "collected, backwards", |_| Vec::new(), add_all, remove_all));
    }
    for row in [&rows::HALF_2, &rows::HALF_10] {
        routes.push(round_trip(row, "backwards", |_| Vec::new(), add_picked, remove_all));
    }
    routes.extend(memory::<Hecs>());
    routes
}

/// An empty batch with the four columns.
pub fn quad_batch(count: usize) -> ColumnBatchBuilder {
    let mut types = ColumnBatchType::new();
    types.add::<Pos>().add::<Vel>().add::<Acc>().add::<Rot>();
    types.into_batch(count as u32)
}

pub fn write_column<T: Component + Copy>(batch: &ColumnBatchBuilder, values: &[T]) {
    let mut writer = batch.writer::<T>().unwrap();
    for &value in values {
        // `build` reports a column of the wrong length.
        let _ = writer.push(value);
    }
}

fn spawn_columns(f: &mut Fixture) {
    let batch = quad_batch(f.input.pos.len());
    write_column::<Pos>(&batch, cast_slice(&f.input.pos));
    write_column::<Vel>(&batch, cast_slice(&f.input.vel));
    write_column::<Acc>(&batch, cast_slice(&f.input.acc));
    write_column::<Rot>(&batch, cast_slice(&f.input.rot));
    f.store.0.spawn_column_batch(batch.build().unwrap());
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
    f.ids.iter().for_each(|&id| f.store.0.despawn(id).unwrap());
}

/// Edits the last row first, so that no row has to move into a hole.
fn backwards<T: Component>(
    f: &mut Fixture,
    ids: &mut Vec<Entity>,
    edit: impl Fn(&mut World, Entity),
) {
    ids.clear();
    ids.extend(f.store.0.query_mut::<With<Entity, &T>>());
    ids.iter().rev().for_each(|&id| edit(&mut f.store.0, id));
}

fn despawn_all(f: &mut Fixture, ids: &mut Vec<Entity>) {
    backwards::<Extra>(f, ids, |world, id| world.despawn(id).unwrap());
}

fn add(world: &mut World, id: Entity) {
    world.insert_one(id, Extra(EXTRA)).unwrap();
}

fn remove(world: &mut World, id: Entity) {
    world.remove_one::<Extra>(id).unwrap();
}

fn add_listed(f: &mut Fixture, _: &mut Vec<Entity>) {
    f.ids.iter().for_each(|&id| add(&mut f.store.0, id));
}

fn remove_listed(f: &mut Fixture, _: &mut Vec<Entity>) {
    f.ids.iter().for_each(|&id| remove(&mut f.store.0, id));
}

fn add_picked(f: &mut Fixture, _: &mut Vec<Entity>) {
    f.ids.iter().rev().for_each(|&id| add(&mut f.store.0, id));
}

fn add_all(f: &mut Fixture, ids: &mut Vec<Entity>) {
    backwards::<Pos>(f, ids, add);
}

fn remove_all(f: &mut Fixture, ids: &mut Vec<Entity>) {
    backwards::<Extra>(f, ids, remove);
}

fn defer_closures(f: &mut Fixture, buffer: &mut CommandBuffer) {
    f.ids.iter().for_each(|&id| buffer.queue(move |world| add(world, id)));
    buffer.run_on(&mut f.store.0);
}

fn defer_inserts(f: &mut Fixture, buffer: &mut CommandBuffer) {
    f.ids.iter().for_each(|&id| buffer.insert_one(id, Extra(EXTRA)));
    buffer.run_on(&mut f.store.0);
}

fn in_turn<const FIRST: usize>(f: &mut Fixture, buffer: &mut CommandBuffer) {
    for pair in f.ids.chunks(2) {
        let (gains, loses) = (pair[FIRST], pair[1 - FIRST]);
        buffer.queue(move |world| add(world, gains));
        buffer.queue(move |world| _ = world.remove_one::<Extra>(loses));
    }
    buffer.run_on(&mut f.store.0);
}
