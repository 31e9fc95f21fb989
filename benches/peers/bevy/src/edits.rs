//! The rows that spawn, despawn, add and remove, and the memory rows.
//!
//! A step that removes ends in `clear_trackers`, as a frame does. Without it the log of removals
//! would grow for ever, and the growth would be charged to bevy_ecs.

use bevy_ecs::prelude::*;
use bevy_ecs::world::CommandQueue;
use workload::data::EXTRA;
use workload::store::{Shape, Store, direct, memory, prepared, round_trip};
use workload::{Case, Route, Steps, ordinary, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let mut routes = vec![
        direct(&rows::SPAWN_BATCH, "spawn_batch", spawn_batch),
        direct(&rows::SPAWN_EACH, "spawn", spawn_each),
        direct(&rows::DESPAWN_EACH, "despawn", despawn_each),
        direct(&rows::DESPAWN_ALL, "despawn_all", despawn_all),
        round_trip(&rows::TOGGLE_SPARSE, "SparseSet", |_| (), add_sparse, remove::<SparseExtra>),
        prepared(&rows::DEFERRED, "Commands", |_| CommandQueue::default(), defer),
        direct(&ordinary::SPAWN_FRESH, "spawn_batch", spawn_batch),
        prepared(&ordinary::DEFERRED_SHUFFLED, "Commands", |_| CommandQueue::default(), defer),
        prepared(&ordinary::DEFERRED_TRACKED, "Commands", |_| CommandQueue::default(), defer),
        round_trip(
            &ordinary::DEFERRED_MIXED,
            "Commands",
            |_| CommandQueue::default(),
            in_turn::<0>,
            in_turn::<1>,
        ),
        Route::sized(&ordinary::SPARSE_REMOVE, "collected, backwards", remove_all_sparse),
    ];
    for row in [&rows::TOGGLE_2, &rows::TOGGLE_10] {
        routes.push(round_trip(row, "insert", |_| (), add, remove::<Extra>));
    }
    for row in [&rows::BULK_2, &rows::BULK_10] {
        routes.push(round_trip(row, "insert_batch", Bulk::new, add_all, remove_all));
    }
    for row in [&rows::HALF_2, &rows::HALF_10] {
        routes.push(round_trip(row, "insert_batch", Bulk::new, add_picked, remove_all));
    }
    routes.extend(memory::<Bevy>());
    routes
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
        f.store.0.despawn(id);
    }
    f.store.0.clear_trackers();
}

fn despawn_all(f: &mut Fixture) {
    f.store.0.despawn_all::<With<Extra>>();
    f.store.0.clear_trackers();
}

fn add(f: &mut Fixture, (): &mut ()) {
    for &id in &f.ids {
        f.store.0.entity_mut(id).insert(Extra(EXTRA));
    }
}

fn add_sparse(f: &mut Fixture, (): &mut ()) {
    for &id in &f.ids {
        f.store.0.entity_mut(id).insert(SparseExtra(EXTRA));
    }
}

fn remove<T: Component>(f: &mut Fixture, (): &mut ()) {
    for &id in &f.ids {
        f.store.0.entity_mut(id).remove::<T>();
    }
    f.store.0.clear_trackers();
}

/// Matches are edited last row first, so that no row has to move into a hole.
struct Bulk {
    all: QueryState<Entity, With<Pos>>,
    marked: QueryState<Entity, With<Extra>>,
    ids: Vec<Entity>,
}

impl Bulk {
    fn new(Bevy(world): &mut Bevy) -> Self {
        Self { all: world.query_filtered(), marked: world.query_filtered(), ids: Vec::new() }
    }
}

fn add_all(f: &mut Fixture, Bulk { all, ids, .. }: &mut Bulk) {
    ids.clear();
    all.iter(&f.store.0).for_each(|id| ids.push(id));
    f.store.0.insert_batch(ids.iter().rev().map(|&id| (id, Extra(EXTRA))));
}

fn add_picked(f: &mut Fixture, _: &mut Bulk) {
    f.store.0.insert_batch(f.ids.iter().rev().map(|&id| (id, Extra(EXTRA))));
}

fn remove_all(f: &mut Fixture, Bulk { marked, ids, .. }: &mut Bulk) {
    ids.clear();
    marked.iter(&f.store.0).for_each(|id| ids.push(id));
    for &id in ids.iter().rev() {
        f.store.0.entity_mut(id).remove::<Extra>();
    }
    f.store.0.clear_trackers();
}

fn defer(f: &mut Fixture, queue: &mut CommandQueue) {
    let mut commands = Commands::new(queue, &f.store.0);
    for &id in &f.ids {
        commands.entity(id).insert(Extra(EXTRA));
    }
    queue.apply(&mut f.store.0);
}

fn in_turn<const FIRST: usize>(f: &mut Fixture, queue: &mut CommandQueue) {
    let mut commands = Commands::new(queue, &f.store.0);
    for pair in f.ids.chunks(2) {
        commands.entity(pair[FIRST]).insert(Extra(EXTRA));
        commands.entity(pair[1 - FIRST]).remove::<Extra>();
    }
    queue.apply(&mut f.store.0);
    f.store.0.clear_trackers();
}

fn remove_all_sparse(count: usize) -> impl Case {
    let mut store = Bevy::new();
    let ids: Vec<_> = (0..count).map(|i| store.spawn(Shape::Pair, i)).collect();
    let marked = store.0.query_filtered::<Entity, With<SparseExtra>>();
    let steps = Steps {
        state: (store.0, ids, marked),
        step: |(world, ids, marked)| {
            ids.clear();
            ids.extend(marked.iter(world));
            ids.iter().rev().for_each(|&id| _ = world.entity_mut(id).remove::<SparseExtra>());
            world.clear_trackers();
        },
        checksum: |(world, ..)| {
            world.query_filtered::<&Pos, Without<SparseExtra>>().iter(world).count() as u64
        },
    };
    steps.with_reset(|(world, ids, _)| {
        ids.iter().for_each(|&id| _ = world.entity_mut(id).insert(SparseExtra(EXTRA)));
    })
}
