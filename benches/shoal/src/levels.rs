//! The rows for levels as text, and for components that are defined at run time.

use serde::{Deserialize, Serialize};
use shoal_ecs::game::Name;
use shoal_ecs::prelude::*;
use shoal_ecs::reflect::{Definition, FieldType, Value};
use shoal_ecs::text::{Format, LevelInstance, Loader, Writer};
use workload::{Case, Route, Steps, heap, levels};

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Transform {
    at: [f32; 3],
    turn: f32,
}

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Hp {
    now: u32,
    max: u32,
}

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
enum Orders {
    Sleep,
    Guard(Entity),
}

#[derive(Component)]
struct Mana {
    now: f32,
    regain: f32,
}

pub fn routes() -> Vec<Route> {
    let weighed = |row: &'static workload::rows::Row| {
        Route::weighed(row, "peak", || {
            let (loader, name) = files(row.count, Format::Json);
            heap::peak_of(|| load(&loader, name))
        })
    };
    vec![
        Route::sized(&levels::JSON, "read and spawn", |count| loading(count, Format::Json)),
        Route::sized(&levels::RON, "read and spawn", |count| loading(count, Format::Ron)),
        Route::sized(&levels::JSON_VALUE, "serde_json::Value", parsing),
        weighed(&levels::MEMORY_10K),
        weighed(&levels::MEMORY_100K),
        Route::sized(&levels::RUN_TIME, "for_each_mut", run_time_loop),
        Route::sized(&levels::COMPILED, "for_each", compiled_loop),
    ]
}

/// Families of ten, each entity with four components. Half of the children refer to their parent.
fn text(count: usize, format: Format) -> String {
    let (mut world, mut rng, mut parent) = (World::new(), fastrand::Rng::with_seed(1), None);
    for number in 0..count {
        let head = parent.filter(|_| number % 10 != 0);
        let entity = world.spawn((
            Name::new(format!("unit {number}")),
            Transform { at: [(); 3].map(|()| rng.f32() * 1000.0), turn: rng.f32() },
            Hp { now: rng.u32(..100), max: 100 },
            head.filter(|_| rng.bool()).map_or(Orders::Sleep, Orders::Guard),
        ));
        match head {
            Some(head) => world.set_parent(entity, head).unwrap(),
            None => parent = Some(entity),
        }
    }
    Writer::world(&world).write(format).unwrap()
}

fn files(count: usize, format: Format) -> (Loader, &'static str) {
    let name = if format == Format::Json { "level.json" } else { "level.ron" };
    (Loader::from_memory([(name, text(count, format))]), name)
}

fn load(loader: &Loader, name: &str) -> (World, LevelInstance) {
    let mut world = World::new();
    world.register::<(Transform, Hp, Orders)>();
    let instance = loader.read(&mut world, name).unwrap().spawn(&mut world).unwrap();
    (world, instance)
}

fn loading(count: usize, format: Format) -> impl Case {
    let steps = Steps {
        state: (files(count, format), None),
        step: |((loader, name), loaded)| *loaded = Some(load(loader, name)),
        checksum: |(_, loaded)| loaded.as_ref().map_or(0, |(world, _)| world.checksum().unwrap()),
    };
    steps.with_reset(|(_, loaded)| *loaded = None)
}

fn parsing(count: usize) -> impl Case {
    let steps = Steps {
        state: (text(count, Format::Json), serde_json::Value::Null),
        step: |(text, parsed)| *parsed = serde_json::from_str(text).unwrap(),
        checksum: |(_, parsed)| parsed["entities"].as_array().map_or(0, Vec::len) as u64,
    };
    steps.with_reset(|(_, parsed)| *parsed = serde_json::Value::Null)
}

fn run_time_loop(count: usize) -> impl Case {
    let mut world = World::new();
    let mana = Definition::new("Mana").field("now", FieldType::F32, 0).field(
        "regain",
        FieldType::F32,
        0.5,
    );
    let mana = mana.define(&mut world).unwrap();
    for entity in world.spawn_batch(vec![(); count]).collect::<Vec<_>>() {
        mana.insert(&mut world, entity, Value::Unit).unwrap();
    }
    Steps {
        state: (world, mana),
        step: |(world, mana)| {
            let [now, regain] = ["now", "regain"].map(|name| mana.number::<f32>(name).unwrap());
            mana.for_each_mut(world, |_, mut row| row.set(now, row.get(now) + row.get(regain)))
                .unwrap();
        },
        checksum: |(world, _)| world.checksum().unwrap(),
    }
}

fn compiled_loop(count: usize) -> impl Case {
    let mut world = World::new();
    world.spawn_batch((0..count).map(|_| Mana { now: 0.0, regain: 0.5 }));
    Steps {
        state: world,
        step: |world| world.query_mut::<&mut Mana>().for_each(|mana| mana.now += mana.regain),
        checksum: |world| {
            world.query::<&Mana>().iter().map(|mana| u64::from(mana.now.to_bits())).sum()
        },
    }
}
