//! The ordinary rows for commands, scenes and memory.

use std::alloc::Layout;

use shoal_ecs::prelude::*;
use shoal_ecs::{Descriptor, StorageKind};
use workload::data::{self, EXTRA};
use workload::heap::held_by;
use workload::ordinary::*;
use workload::store::{prepared, round_trip};
use workload::{Route, Steps};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let buffer = |_: &mut Shoal| CommandBuffer::new();
    vec![
        prepared(&DEFERRED_SHUFFLED, "CommandBuffer", buffer, |f, b| defer(f, b, Extra(EXTRA))),
        prepared(&DEFERRED_TRACKED, "CommandBuffer", buffer, |f, b| {
            defer(f, b, TrackedExtra(EXTRA))
        }),
        round_trip(&DEFERRED_MIXED, "CommandBuffer", buffer, in_turn::<0>, in_turn::<1>),
        Route::sized(&SCENES, "App::step", scenes),
        Route::weighed(&MEMORY_BATCH, "spawn_batch", || held_by(|| batch(MEMORY_BATCH.count))),
        Route::weighed(&MEMORY_LINK, "link", || link_bytes(|| Likes)),
        Route::weighed(&MEMORY_EXCLUSIVE, "link", || link_bytes(|| Follows)),
        Route::weighed(&MEMORY_SPARSE, "insert_by_id", sparse_bytes),
        Route::weighed(&MEMORY_SCENES, "unload_scene", scene_bytes),
    ]
}

fn defer(f: &mut Fixture, buffer: &mut CommandBuffer, value: impl Component + Copy) {
    f.ids.iter().for_each(|&id| buffer.insert(id, value));
    f.store.0.apply(buffer);
}

fn in_turn<const FIRST: usize>(f: &mut Fixture, buffer: &mut CommandBuffer) {
    for pair in f.ids.chunks(2) {
        buffer.insert(pair[FIRST], Extra(EXTRA));
        buffer.remove::<Extra>(pair[1 - FIRST]);
    }
    f.store.0.apply(buffer);
}

/// An app whose scenes each have ten entities, and a system that visits them.
fn app_of_rooms() -> App {
    let furnish = |mut commands: Commands| (0..10).for_each(|_| commands.spawn(X(0.0)));
    let stir = |mut own: SceneQuery<&mut X>| own.for_each(|x| x.0 = 1.0);
    let mut app = App::new();
    app.define_scene("room", move |scene| {
        scene.add_systems(Startup, furnish).add_systems(FixedUpdate, stir);
    });
    app
}

fn scenes(count: usize) -> Steps<App> {
    let mut app = app_of_rooms();
    (0..count).for_each(|n| app.load_scene(&format!("room-{n}"), "room").unwrap());
    Steps {
        state: app,
        step: |app| app.step().unwrap(),
        checksum: |app| app.world().query::<&X>().iter().map(|x| x.0 as u64).sum(),
    }
}

fn scene_bytes() -> u64 {
    held_by(|| {
        let mut app = app_of_rooms();
        for path in (0..MEMORY_SCENES.count).map(|n| format!("room-{n}")) {
            app.load_scene(&path, "room").unwrap();
            app.step().unwrap();
            app.world_mut().unload_scene(&path).unwrap();
        }
        app.step().unwrap();
        app.world_mut().shrink();
        app
    })
}

fn batch(count: usize) -> World {
    let mut world = World::new();
    world.spawn_batch((0..count).map(|i| (Pos(data::pos(i)), Vel(data::vel(i)))));
    world
}

#[derive(Relation, Clone)]
struct Likes;

#[derive(Relation, Clone)]
#[relation(exclusive)]
struct Follows;

/// Each entity links to another at random.
fn link_bytes<R: Relation>(link: fn() -> R) -> u64 {
    let mut world = batch(MEMORY_LINK.count);
    let sources: Vec<Entity> = world.query::<Entity>().iter().collect();
    let mut targets = sources.clone();
    data::shuffle(&mut targets, 0);
    held_by(|| {
        sources.iter().zip(&targets).for_each(|(&a, &b)| _ = world.link(a, b, link()).unwrap())
    })
}

/// Defines `count` sparse types, and gives one value of each to `entity`.
pub fn add_sparse_types(world: &mut World, count: usize, entity: Entity) {
    for name in (0..count).map(|n| format!("sparse-{n}")) {
        let descriptor = Descriptor::dynamic(name, Layout::new::<u32>(), StorageKind::Sparse);
        let id = world.define_component(descriptor).unwrap();
        world.insert_by_id(entity, id, &[0; 4]).unwrap();
    }
}

fn sparse_bytes() -> u64 {
    let mut world = batch(1_000_000);
    let last = world.spawn(());
    held_by(|| add_sparse_types(&mut world, MEMORY_SPARSE.count, last))
}
