//! The world and its derives work with no facade.

use shoal_macros::{Component, Relation, Resource};
use shoal_query::{Query, With};
use shoal_reg::__private::Outgoing;
use shoal_reg::{Commands, Links, ResMut, Schedule, World};

#[derive(Component)]
struct Fuel(u32);
#[derive(Component, Clone)]
struct Empty;
#[derive(Resource)]
struct Burnt(u32);

fn burn(mut tanks: Query<&mut Fuel>, mut burnt: ResMut<Burnt>, mut commands: Commands) {
    for fuel in tanks.iter_mut().filter(|fuel| fuel.0 > 0) {
        (fuel.0, burnt.0) = (fuel.0 - 1, burnt.0 + 1);
    }
    commands.select::<()>().matching::<&Fuel>(|fuel| fuel.0 == 0).insert(Empty);
}

#[test]
fn a_schedule_joins_queries_resources_and_bulk_edits() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.spawn_batch((0..5).map(Fuel));
    world.insert_resource(Burnt(0));
    schedule.add_systems(burn);
    (0..2).for_each(|_| schedule.run(&mut world).unwrap());
    assert_eq!(world.resource::<Burnt>().0, 4 + 3);
    assert_eq!(world.select::<With<Empty>>().despawn(), 3);
}

#[test]
fn a_world_can_be_shared_and_a_schedule_sent() {
    let mut world = World::new();
    let entity = world.spawn(Fuel(3));
    let schedule = Schedule::new();
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(world.get::<Fuel>(entity).unwrap().0, 3));
        scope.spawn(move || assert_eq!(schedule.systems().count(), 0));
    });
}

#[test]
#[should_panic(expected = "both reads and writes")]
fn links_conflict_with_a_write_to_the_component_that_holds_them() {
    #[derive(Relation, Clone)]
    struct Owes;

    _ = World::new().run_system(|_: Links<Owes>, _: Query<&mut Outgoing<Owes>>| {});
}
