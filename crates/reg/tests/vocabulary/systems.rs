//! Stored systems, skipping, parallel outputs, and what a panic leaves.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::Hp;
use crate::prelude::*;

#[test]
fn a_stored_systems_cursor_rewinds() {
    let mut world = World::new();
    let changed = world.define_system("changed", |all: Query<(), Changed<Hp>>| all.count());
    world.spawn(Hp(1));
    assert_eq!(world.call_system(changed, ()).unwrap(), 1);
    world.spawn_batch([Hp(2), Hp(3)]);
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        assert_eq!([(); 2].map(|()| world.call_system(changed, ()).unwrap()), [2, 0]);
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn a_handle_is_the_same_whatever_else_is_registered() {
    fn spawn(In(hp): In<u32>, mut commands: Commands) {
        commands.spawn(Hp(hp));
    }
    let handle = World::new().define_system_with_input("spawn", spawn);
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    world.define_system("idle", || {});
    assert_eq!(world.define_system_with_input("spawn", spawn), handle);
    assert_ne!(world.define_system_with_input("twin", spawn), handle);
    commands.call_system(handle, 4);
    commands.queue(move |world| assert!(world.remove_system(handle)));
    commands.call_system(handle, 5);
    assert!(world.apply(&mut commands).to_string().contains("keeps no such system"));
    assert_eq!(world.query::<&Hp>().single(), Ok(&Hp(4)));
}

#[test]
fn a_stored_system_that_calls_itself_is_refused() {
    #[derive(Resource)]
    struct Own(SystemHandle<(), bool>);
    let mut world = World::new();
    let handle = world.define_system("recurse", |world: &mut World| {
        world.call_system(world.resource::<Own>().0, ()).is_err()
    });
    world.insert_resource(Own(handle));
    assert!(world.call_system(handle, ()).unwrap());
}

#[test]
fn a_wrapped_single_skips_its_system_until_there_is_one_match() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add_systems(|If(mut hp): If<Single<&mut Hp>>| hp.0 += 1);
    for _ in 0..3 {
        schedule.run(&mut world).unwrap();
        world.spawn(Hp(0));
    }
    assert!(world.query::<&Hp>().iter().eq(&[Hp(1), Hp(0), Hp(0)]));
}

#[test]
fn a_parallel_loop_sends_events_and_records_commands_in_visiting_order() {
    #[derive(Event)]
    struct Odd(u32);
    #[derive(Event)]
    struct Even(u32);
    fn sort(
        mut all: Query<&Hp>,
        mut odd: EventWriter<Odd>,
        mut even: EventWriter<Even>,
        mut commands: Commands,
    ) {
        all.par_for_each_into((&mut odd, &mut even, &mut commands), |(odd, even, commands), hp| {
            if hp.0 % 2 == 1 {
                odd.push(Odd(hp.0))
            } else {
                even.push(Even(hp.0))
            }
            commands.spawn(Hp(hp.0 + 9_000));
        });
    }
    let mut world = World::new();
    world.spawn_batch((0..9_000).map(Hp));
    world.run_system(sort).unwrap();
    let in_order = |mut odd: EventReader<Odd>, mut even: EventReader<Even>| {
        even.read().zip(odd.read()).flat_map(|(even, odd)| [even.0, odd.0]).eq(0..9_000)
    };
    assert!(world.run_system(in_order).unwrap());
    assert!(world.query::<&Hp>().iter().map(|hp| hp.0).eq(0..18_000));
}

#[test]
fn a_system_that_panics_leaves_no_reserved_entity() {
    fn fails(mut spawner: Spawner, mut commands: Commands) {
        spawner.spawn(&mut commands, Hp(1));
        panic!("it failed");
    }
    let routes: [fn(&mut World); 3] = [
        |world| _ = world.run_system(fails),
        |world| _ = Schedule::new().add_systems(fails.pinned()).run(world),
        |world| {
            let mut plan = Plan::new();
            let id = plan.add_system(fails);
            _ = plan.run(world, |runner| runner.run(id));
        },
    ];
    for route in routes {
        let mut world = World::new();
        assert!(catch_unwind(AssertUnwindSafe(|| route(&mut world))).is_err());
        world.apply(&mut CommandBuffer::new());
        assert!(world.is_empty());
    }
}

#[test]
#[should_panic(expected = "keeps a system `pay` already")]
fn a_name_is_given_to_one_stored_system() {
    let mut world = World::new();
    (0..2).for_each(|n| _ = world.define_system("pay", move || n));
}

#[test]
fn a_stored_system_that_fails_in_a_command_is_reported() {
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    commands.call_system(world.define_system("pay", || Err::<(), _>("no gold")), ());
    assert!(world.apply(&mut commands).to_string().ends_with("system `pay` failed: no gold"));
}
