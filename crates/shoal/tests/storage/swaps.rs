//! Swapping a world, or a part of one, under a schedule never shows one type as another.

use std::sync::{Arc, Mutex};

use shoal_ecs::RunErrorKind;
use shoal_ecs::prelude::*;
use shoal_query::Host;

#[derive(Resource)]
struct Wanted(u64);
#[derive(Resource)]
struct Other(#[expect(dead_code)] u64);

/// The resources' slots are in the order given.
fn world_of(first: impl Resource, second: impl Resource) -> World {
    let mut world = World::new();
    world.insert_resource(first);
    world.insert_resource(second);
    world
}

#[test]
fn a_schedule_follows_the_resources_when_two_worlds_swap_stores() {
    let (mut a, mut b) = (world_of(Wanted(1), Other(2)), world_of(Other(2), Wanted(1)));
    let mut schedule = Schedule::new();
    schedule.add_systems(|wanted: Res<Wanted>| assert_eq!(wanted.0, 1));
    schedule.run(&mut a).unwrap();
    std::mem::swap(a.host_store_mut(), b.host_store_mut());
    schedule.run(&mut b).unwrap();
}

#[test]
fn a_condition_that_swaps_the_world_is_caught_though_its_system_swaps_it_back() {
    struct Swap<T>(Arc<Mutex<World>>, T);
    impl<T: Copy + Send + 'static> System<World> for Swap<T> {
        type Params = Res<'static, Wanted>;
        type Output = T;

        fn init(&mut self, world: &mut World) {
            std::mem::swap(world, &mut self.0.lock().unwrap());
        }

        fn run(&mut self, wanted: Res<Wanted>) -> T {
            assert_eq!(wanted.0, 1);
            self.1
        }
    }

    let spare = Arc::new(Mutex::new(world_of(Other(2), Wanted(1))));
    let mut schedule = Schedule::new();
    schedule.add_systems(Swap(spare.clone(), ()).run_if(Swap(spare, true)));
    let error = schedule.run(&mut world_of(Wanted(1), Other(2))).unwrap_err();
    assert_eq!(error.kind(), RunErrorKind::Replaced);
}
