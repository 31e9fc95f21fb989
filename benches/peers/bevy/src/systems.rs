//! The rows that run a schedule: trivial systems, heavy systems and change detection.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bytemuck::{Pod, cast_mut};
use workload::digest::tally;
use workload::kernel::tumble;
use workload::store::prepared;
use workload::{Case, Route, data, rows};

use crate::store::*;

pub fn routes() -> Vec<Route> {
    vec![
        Route::new(&rows::SYSTEMS_TRIVIAL, "single-threaded executor", trivial),
        prepared(&rows::SYSTEMS_HEAVY, "for_each", |_| heavy::<false>(), run),
        prepared(&rows::SYSTEMS_HEAVY, "par_iter_mut", |_| heavy::<true>(), run),
        Route::new(&rows::CHANGED, "Changed", || changed(find_changed)),
        Route::new(&rows::CHANGED, "contiguous ticks", || changed(scan_ticks)),
    ]
}

#[derive(Resource, Default)]
struct Total(u64);

/// A schedule whose systems leave their result in [`Total`].
struct Ticking {
    world: World,
    schedule: Schedule,
    written: Vec<Entity>,
}

impl Ticking {
    fn new() -> Self {
        let mut world = World::new();
        world.init_resource::<Total>();
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::default());
        Self { world, schedule, written: Vec::new() }
    }
}

impl Case for Ticking {
    fn reset(&mut self) {
        for &id in &self.written {
            self.world.get_mut::<Pos>(id).unwrap().0[1] = 1.0;
        }
    }

    fn step(&mut self) {
        self.schedule.run(&mut self.world);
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

fn heavy<const SPLIT: bool>() -> Schedule {
    ComputeTaskPool::get_or_init(TaskPool::default);
    let mut schedule = Schedule::default();
    schedule.add_systems((turn::<Pos, SPLIT>, turn::<Vel, SPLIT>, turn::<Acc, SPLIT>));
    schedule
}

fn turn<T: Component<Mutability = Mutable> + Pod, const SPLIT: bool>(mut query: Query<&mut T>) {
    let work = |mut value: Mut<T>| tumble(cast_mut(value.bypass_change_detection()));
    if SPLIT { query.par_iter_mut().for_each(work) } else { query.iter_mut().for_each(work) }
}

fn run(f: &mut Fixture, schedule: &mut Schedule) {
    schedule.run(&mut f.store.0);
}

fn changed<M>(finder: impl IntoSystem<(), (), M>) -> Ticking {
    let mut case = Ticking::new();
    let count = rows::CHANGED.count;
    let ids: Vec<_> = case.world.spawn_batch((0..count).map(|i| Pos(data::pos(i)))).collect();
    case.written = data::written(count).into_iter().map(|i| ids[i]).collect();
    case.schedule.add_systems(IntoSystem::into_system(finder));
    // The first run sees every entity as new.
    case.step();
    case
}

fn find_changed(query: Query<&Pos, Changed<Pos>>, mut total: ResMut<Total>) {
    total.0 = query.iter().fold(0, |sum, pos| tally(sum, &pos.0));
}

fn scan_ticks(query: Query<Ref<Pos>>, mut total: ResMut<Total>) {
    let mut sum = 0;
    for table in query.contiguous_iter().unwrap() {
        let (then, now) = (table.last_run_tick(), table.this_run_tick());
        for (pos, tick) in table.iter().zip(table.changed_ticks_slice()) {
            if tick.is_newer_than(then, now) {
                sum = tally(sum, &pos.0);
            }
        }
    }
    total.0 = sum;
}
