//! The rows for commands, schedules and change detection, all on the default executor.

use shoal_ecs::prelude::*;
use workload::data::{self, EXTRA};
use workload::digest::tally;
use workload::kernel::tumble;
use workload::store::prepared;
use workload::{Case, Route, V3, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    vec![
        prepared(&rows::DEFERRED, "CommandBuffer", |_| CommandBuffer::new(), defer),
        Route::new(&rows::SYSTEMS_TRIVIAL, "default executor", trivial),
        prepared(&rows::SYSTEMS_HEAVY, "for_each", |_| heavy(), run),
        prepared(&rows::SYSTEMS_HEAVY, "par_for_each", |_| heavy_split(), run),
        Route::new(&rows::CHANGED, "Changed", changed),
    ]
}

fn defer(f: &mut Fixture, buffer: &mut CommandBuffer) {
    for &id in &f.ids {
        buffer.insert(id, Extra(EXTRA));
    }
    assert_eq!(f.store.0.apply(buffer).skipped(), 0);
}

#[derive(Resource)]
struct Total(u64);

#[derive(Component)]
#[component(tracked)]
struct Watched(V3);

/// A schedule whose systems leave their result in [`Total`].
struct Ticking {
    world: World,
    schedule: Schedule,
    written: Vec<Entity>,
}

impl Ticking {
    fn new() -> Self {
        let mut world = World::new();
        world.insert_resource(Total(0));
        Self { world, schedule: Schedule::new(), written: Vec::new() }
    }
}

impl Case for Ticking {
    fn reset(&mut self) {
        for &id in &self.written {
            self.world.get_mut::<Watched>(id).unwrap().0[1] = 1.0;
        }
    }

    fn step(&mut self) {
        self.schedule.run(&mut self.world).unwrap();
    }

    fn checksum(&mut self) -> u64 {
        self.world.resource::<Total>().0
    }
}

fn trivial() -> Ticking {
    let mut case = Ticking::new();
    for _ in 0..rows::SYSTEMS_TRIVIAL.count {
        case.schedule.add_systems(|mut total: ResMut<Total>| total.0 += 1);
    }
    case
}

fn heavy() -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add_systems((
        |mut query: Query<&mut Pos>| query.for_each(|pos| tumble(&mut pos.0)),
        |mut query: Query<&mut Vel>| query.for_each(|vel| tumble(&mut vel.0)),
        |mut query: Query<&mut Acc>| query.for_each(|acc| tumble(&mut acc.0)),
    ));
    schedule
}

fn heavy_split() -> Schedule {
    let mut schedule = Schedule::new();
    schedule.add_systems((
        |mut query: Query<&mut Pos>| query.par_for_each(|pos| tumble(&mut pos.0)),
        |mut query: Query<&mut Vel>| query.par_for_each(|vel| tumble(&mut vel.0)),
        |mut query: Query<&mut Acc>| query.par_for_each(|acc| tumble(&mut acc.0)),
    ));
    schedule
}

fn run(f: &mut Fixture, schedule: &mut Schedule) {
    schedule.run(&mut f.store.0).unwrap();
}

fn changed() -> Ticking {
    let mut case = Ticking::new();
    let count = rows::CHANGED.count;
    let ids: Vec<_> = case.world.spawn_batch((0..count).map(|i| Watched(data::pos(i)))).collect();
    case.written = data::written(count).into_iter().map(|i| ids[i]).collect();
    case.schedule.add_systems(find_changed);
    // The first run sees every entity as new.
    case.step();
    case
}

fn find_changed(query: Query<&Watched, Changed<Watched>>, mut total: ResMut<Total>) {
    total.0 = query.iter().fold(0, |sum, watched| tally(sum, &watched.0));
}
