//! The core operations. Each leaves the world with the entities and components that it had.

use std::hint::black_box;
use std::time::Duration;

use shoal_ecs::prelude::*;

#[derive(Component, Clone)]
struct Pos(f32);

#[derive(Component, Clone)]
#[component(tracked)]
struct Hp(u32);

#[derive(Component, Clone)]
struct Marked;

#[derive(Component, Clone)]
#[component(sparse)]
struct Poisoned;

#[derive(Event, Clone)]
struct Ping;

const UNITS: usize = 256;

/// An app with some units, and a system that moves them and reads events.
pub struct Game {
    app: App,
    units: Vec<Entity>,
    buffer: CommandBuffer,
}

impl Game {
    pub fn new(mut app: App) -> Self {
        let units = app.world_mut().spawn_batch((0..UNITS).map(|_| (Pos(0.0), Hp(0)))).collect();
        app.world_mut().observe::<Ping>(|_, _, _, _| {});
        app.add_systems(FixedUpdate, |mut all: Query<&mut Pos>, mut pings: EventReader<Ping>| {
            let distance = pings.read().count() as f32;
            all.for_each(|pos| pos.0 += distance);
        });
        // Enough frames for every system to start, and for the clutter's events to expire.
        (0..20).for_each(|_| app.tick(Duration::from_millis(20)).unwrap());
        Self { app, units, buffer: CommandBuffer::new() }
    }
}

pub const OPERATIONS: &[(&str, fn(&mut Game))] = &[
    ("spawn and despawn one", |Game { app, .. }| {
        let entity = app.world_mut().spawn((Pos(0.0), Hp(0)));
        app.world_mut().despawn(entity).unwrap();
    }),
    ("add and remove a component", |game| toggle(game, Marked)),
    ("add and remove a sparse one", |game| toggle(game, Poisoned)),
    ("write a tracked one", |Game { app, units, .. }| {
        app.world_mut().get_mut::<Hp>(units[0]).unwrap().0 += 1;
    }),
    ("loop over 256", |Game { app, .. }| {
        app.world_mut().query_mut::<&mut Pos>().for_each(|pos| pos.0 += 1.0);
    }),
    ("add to 256 in bulk, and remove", |Game { app, .. }| {
        app.world_mut().select::<With<Pos>>().insert(Marked);
        app.world_mut().select::<With<Marked>>().remove::<Marked>();
    }),
    ("spawn and despawn 256 in bulk", |Game { app, .. }| {
        app.world_mut().spawn_batch((0..UNITS).map(|_| Marked));
        app.world_mut().select::<With<Marked>>().despawn();
    }),
    ("apply 512 commands", |Game { app, units, buffer }| {
        units.iter().for_each(|&unit| buffer.insert(unit, Marked));
        units.iter().for_each(|&unit| buffer.remove::<Marked>(unit));
        app.world_mut().apply(buffer);
    }),
    ("spawn, attach and despawn a child", |Game { app, units, .. }| {
        let child = app.world_mut().spawn(Marked);
        app.world_mut().set_parent(child, units[0]).unwrap();
        app.world_mut().despawn(child).unwrap();
    }),
    ("trigger an observer", |Game { app, units, .. }| {
        app.world_mut().trigger(units[0], Ping).unwrap();
    }),
    ("run a system once", |Game { app, .. }| {
        black_box(app.world_mut().run_system(|all: Query<&Pos>| all.count()).unwrap());
    }),
    ("send an event, and step", |Game { app, .. }| {
        app.world_mut().send(Ping);
        app.step().unwrap();
    }),
    ("snapshot, write and restore", |Game { app, units, .. }| {
        let snapshot = app.world().snapshot().unwrap();
        app.world_mut().get_mut::<Hp>(units[0]).unwrap().0 += 1;
        app.world_mut().restore(&snapshot).unwrap();
    }),
];

fn toggle<C: Component>(Game { app, units, .. }: &mut Game, value: C) {
    app.world_mut().insert(units[0], value).unwrap();
    app.world_mut().remove::<C>(units[0]).unwrap();
}
