//! What readers and lazy resources keep in the world comes back with it, and is theirs alone.

use super::*;

fn count(mut pings: EventReader<Ping>, mut seen: ArgMut<usize>) {
    *seen = pings.read().count();
}

fn seen(schedule: &mut Schedule, world: &mut World) -> usize {
    let mut seen = usize::MAX;
    schedule.run_with(world, &mut seen).unwrap();
    seen
}

fn rewind(world: &mut World) {
    let snapshot = world.snapshot().unwrap();
    world.restore(&snapshot).unwrap();
}

#[test]
fn events_expire_however_they_reach_a_queue_that_was_idle() {
    let age = |world: &mut World| {
        let mut step = schedule(|| {});
        (0..20).for_each(|_| step.run(world).unwrap());
    };
    let pending = |world: &mut World| {
        world.run_system(|mut pings: EventReader<Ping>| pings.read().count()).unwrap()
    };
    let ways: [&dyn Fn(&mut World); 5] = [
        &|world| world.send(Ping(1)),
        &|world| world.send_any(Box::new(Ping(1))).unwrap(),
        &|world| {
            let mut writer = schedule(|mut pings: EventWriter<Ping>| pings.send(Ping(1)));
            writer.initialize(world).unwrap();
            age(world);
            writer.run(world).unwrap();
        },
        &|world| {
            world.send(Ping(1));
            let snapshot = world.snapshot().unwrap();
            age(world);
            world.restore(&snapshot).unwrap();
        },
        &|world| {
            world.send(Ping(1));
            *world = world.fork().unwrap();
        },
    ];
    for (number, send) in ways.into_iter().enumerate() {
        let mut world = World::new();
        world.send(Ping(0));
        age(&mut world);
        send(&mut world);
        let before = pending(&mut world);
        age(&mut world);
        assert_eq!((before, pending(&mut world)), (1, 0), "way {number}");
    }
}

#[test]
fn no_name_makes_a_reader_go_with_a_scene() {
    let (mut world, mut named) = (World::new(), Schedule::named("peer@1"));
    named.add_systems(count);
    let mut both = [named, schedule(count.named("worker@1"))];
    world.send(Ping(0));
    assert_eq!(both.each_mut().map(|each| seen(each, &mut world)), [1, 1]);
    world.load_scene("first", "room").unwrap();
    world.unload_scene("first").unwrap();
    rewind(&mut world);
    assert_eq!(both.each_mut().map(|each| seen(each, &mut world)), [0, 0]);
}

#[test]
fn a_schedule_keeps_its_place_while_others_of_its_name_come_and_go() {
    let (mut world, mut lasting) = (World::new(), schedule(count));
    for sent in 1..4 {
        world.send(Ping(0));
        assert_eq!(seen(&mut schedule(count), &mut world), sent);
        assert_eq!(seen(&mut lasting, &mut world), 1);
        lasting.initialize(&mut World::new()).unwrap();
        rewind(&mut world);
    }
}

#[test]
fn a_condition_that_comes_before_any_system_rewinds_too() {
    #[derive(SystemSet)]
    struct Pinged;

    let (mut world, mut tick) = (World::new(), Schedule::new());
    tick.configure_sets(Pinged.run_if(|mut pings: EventReader<Ping>| pings.read().count() > 0));
    tick.run(&mut world).unwrap();
    tick.add_systems((|mut seen: ArgMut<usize>| *seen = 1).in_set(Pinged));
    world.send(Ping(0));
    assert_eq!(seen(&mut tick, &mut world), 1);
    rewind(&mut world);
    assert_eq!(seen(&mut tick, &mut world), usize::MAX);
}

#[test]
fn asking_for_an_absent_resource_does_not_keep_a_replay_from_building_it() {
    let (mut world, mut tick) = (World::new(), schedule(|mut log: ResMut<Log>| log.0.push(1)));
    world.register::<Log>();
    assert!(world.get_resource_mut::<Log>().is_none());
    let start = world.snapshot().unwrap();
    assert_eq!(logged(&mut tick, &mut world), [1]);
    world.restore(&start).unwrap();
    assert_eq!(logged(&mut tick, &mut world), [1]);
}
