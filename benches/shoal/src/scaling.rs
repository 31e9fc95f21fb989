//! The rows that look for quadratic steps in the number of archetypes, systems or siblings.

use shoal_ecs::prelude::*;
use workload::data::{self, EXTRA};
use workload::kernel::advance;
use workload::store::{Store, spawn_filled};
use workload::{Case, Route, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    let route = |row, work| Route::sized(row, "new world", move |count| Fresh::new(count, work));
    vec![
        route(&rows::SCALE_ARCHETYPES, archetypes as Work),
        route(&rows::SCALE_SYSTEMS, systems),
        route(&rows::SCALE_SIBLINGS, siblings),
    ]
}

type Work = fn(&mut Shoal, usize);

/// Work that starts from an empty world each time.
struct Fresh {
    store: Shoal,
    count: usize,
    work: Work,
}

impl Fresh {
    fn new(count: usize, work: Work) -> Self {
        Self { store: Shoal::new(), count, work }
    }
}

impl Case for Fresh {
    fn reset(&mut self) {
        self.store = Shoal::new();
    }

    fn step(&mut self) {
        (self.work)(&mut self.store, self.count);
    }

    fn checksum(&mut self) -> u64 {
        self.store.0.len() as u64
    }
}

fn archetypes(store: &mut Shoal, count: usize) {
    for i in 0..count {
        // The same number of fillers on average, whatever the count.
        spawn_filled(store, i, i * 2731 % 4096);
    }
    let world = &mut store.0;
    world.query_mut::<(&mut Pos, &Vel)>().for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
    assert_eq!(world.select::<With<Pos>>().insert(Extra(EXTRA)), count);
    assert_eq!(world.select::<With<Extra>>().despawn(), count);
    world.shrink();
}

#[derive(SystemSet)]
struct Early;

/// Half the systems write and half read what they wrote, so most pairs conflict.
fn systems(store: &mut Shoal, count: usize) {
    store.0.spawn((Pos::default(), Vel(EXTRA)));
    let write = |mut query: Query<(&mut Pos, &Vel)>| {
        query.for_each(|(pos, vel)| advance(&mut pos.0, &vel.0));
    };
    let read = |query: Query<&Pos>| assert_eq!(query.count(), 1);
    let mut schedule = Schedule::new();
    for _ in 0..count / 2 {
        schedule.add_systems((write.in_set(Early), read.after(Early)));
    }
    schedule.run(&mut store.0).unwrap();
}

fn siblings(store: &mut Shoal, count: usize) {
    let world = &mut store.0;
    let parent = world.spawn(());
    let mut children: Vec<_> = world.spawn_batch((0..count).map(|_| Pos::default())).collect();
    children.iter().for_each(|&child| world.set_parent(child, parent).unwrap());
    assert_eq!(world.children(parent).count(), count);
    data::shuffle(&mut children, 0);
    children.iter().for_each(|&child| world.despawn(child).unwrap());
}
