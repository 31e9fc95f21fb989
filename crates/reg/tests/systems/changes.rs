//! Change filters, events and removals, as systems see them.

use super::*;

fn log_changed(query: Query<&Hp, Changed<Hp>>, mut log: ResMut<Log>) {
    log.0.extend(query.iter().map(|hp| hp.0));
}

fn log_pings(mut pings: EventReader<Ping>, mut log: ResMut<Log>) {
    log.0.extend(pings.read().map(|ping| ping.0));
}

fn every<const N: u32>(mut runs: Local<u32>) -> bool {
    *runs += 1;
    *runs % N == 1
}

#[test]
fn a_change_is_seen_once_by_each_reader_and_survives_moves() {
    let mut world = World::new();
    let [a, b] = [world.spawn(Hp(1)), world.spawn(Hp(2))];
    let (mut first, mut second) = (schedule(log_changed), schedule(log_changed));
    assert_eq!(logged(&mut first, &mut world), [1, 2]);
    assert_eq!(logged(&mut second, &mut world), [1, 2]);
    world.get_mut::<Hp>(b).unwrap().0 = 5;
    world.insert(a, A(0)).unwrap();
    world.select::<With<Hp>>().insert(Frozen);
    for reader in [&mut first, &mut second] {
        assert_eq!(logged(reader, &mut world), [5]);
        assert_eq!(logged(reader, &mut world), []);
    }
}

#[test]
fn a_rare_reader_is_exact_past_four_billion_ticks() {
    let mut world = World::new();
    let ids = [world.spawn(Hp(1)), world.spawn(Hp(2))];
    let mut rare = schedule(log_changed);
    assert_eq!(logged(&mut rare, &mut world), [1, 2]);
    for id in ids {
        world.get_mut::<Hp>(id).unwrap().0 = 7;
        for expected in [&[7][..], &[]] {
            let store = shoal_query::Host::host_store_mut(&mut world);
            store.raise_tick(shoal_ids::Tick::new(store.tick().get() + u64::from(u32::MAX)));
            assert_eq!(logged(&mut rare, &mut world), expected);
        }
    }
}

#[test]
fn a_named_schedule_takes_over_the_cursors_of_a_dropped_one_only() {
    let named = || {
        let mut schedule = Schedule::named("tick");
        schedule.add_systems(log_changed);
        schedule
    };
    let mut world = World::new();
    world.spawn(Hp(1));
    let mut first = named();
    assert_eq!(logged(&mut first, &mut world), [1]);
    assert_eq!(logged(&mut named(), &mut world), [1]);
    drop(first);
    assert_eq!(logged(&mut named(), &mut world), []);
}

#[test]
fn a_presentation_reader_of_removals_leaves_no_trace() {
    let count = |removed: Removed<Hp>, mut log: ResMut<Log>| log.0.push(removed.len() as u32);
    let (mut world, mut shown) = (World::new(), Schedule::presentation());
    assert_eq!(logged(shown.add_systems(count), &mut world), [0]);
    world.spawn(Hp(0));
    world.clear();
    assert_eq!(logged(&mut schedule(count), &mut world), [0]);
    assert_eq!(logged(&mut shown, &mut world), [1]);
}

#[test]
fn added_ignores_writes_and_overwrites() {
    let mut world = World::new();
    let mut added = schedule(|query: Query<&Hp, Added<Hp>>, mut log: ResMut<Log>| {
        log.0.extend(query.iter().map(|hp| hp.0));
    });
    let old = world.spawn(Hp(1));
    assert_eq!(logged(&mut added, &mut world), [1]);
    world.insert(old, Hp(2)).unwrap();
    world.spawn(Hp(3));
    assert_eq!(logged(&mut added, &mut world), [3]);
}

#[test]
fn a_system_does_not_see_its_own_writes_but_sees_its_commands() {
    let mut world = World::new();
    world.spawn(Hp(0));
    let mut bump = schedule(
        |mut query: Query<&mut Hp, Changed<Hp>>, mut log: ResMut<Log>, mut commands: Commands| {
            for mut hp in &mut query {
                log.0.push(hp.0);
                if hp.0 == 0 {
                    commands.spawn(Hp(10));
                }
                hp.0 += 1;
            }
        },
    );
    let runs = [(); 3].map(|()| logged(&mut bump, &mut world));
    assert_eq!(runs, [vec![0], vec![10], vec![]]);
}

#[test]
fn a_run_that_lacks_a_resource_loses_no_change() {
    let mut world = World::new();
    world.spawn(Hp(1));
    let mut picky = schedule(|q: Query<&Hp, Changed<Hp>>, _: Res<Step>, log: ResMut<Log>| {
        log_changed(q, log);
    });
    picky.run(&mut world).unwrap_err();
    world.insert_resource(Step(0));
    assert_eq!(logged(&mut picky, &mut world), [1]);
}

#[test]
fn a_changed_resource_is_one_that_was_dereferenced_mutably() {
    let mut world = World::new();
    world.insert_resource(Step(0));
    let mut tick = schedule((
        |mut step: ResMut<Step>, write: Arg<bool>| {
            if *write {
                step.0 += 1;
            }
        },
        (|step: Res<Step>, mut log: ResMut<Log>| log.0.push(step.0))
            .run_if(resource_changed::<Step>),
    ));
    for mut write in [false, false, true, false] {
        tick.run_with(&mut world, &mut write).unwrap();
    }
    assert_eq!(world.resource::<Log>().0, [0, 1]);
}

#[test]
fn early_rare_and_repeated_readers_get_each_event_and_removal_once() {
    fn write(mut pings: EventWriter<Ping>, mut commands: Commands, all: Query<(Entity, &Hp)>) {
        if let Some((entity, hp)) = all.iter().min_by_key(|(_, hp)| hp.0) {
            pings.send(Ping(hp.0));
            if hp.0 % 2 == 0 { commands.despawn(entity) } else { commands.remove::<Hp>(entity) }
        }
    }
    fn log_removed(mut removed: Removed<Hp>, mut log: ResMut<Log>) {
        log.0.extend(removed.read().map(Entity::index));
    }
    fn check<M>(reader: impl IntoSystems<World, M>, times: usize) {
        let (mut world, mut plan) = (World::new(), Plan::new());
        world.spawn_batch((0..30).map(Hp));
        let (read, write) = (plan.add_system(reader), plan.add_system(write));
        for _ in 0..41 {
            let steps = [read, write, read];
            plan.run(&mut world, |runner| steps[..=times].iter().try_for_each(|&s| runner.run(s)))
                .unwrap();
        }
        assert_eq!(world.resource::<Log>().0, Vec::from_iter(0..30));
    }
    for times in [1, 2] {
        check(log_pings, times);
        check(log_removed, times);
    }
    check(log_pings.run_if(every::<10>), 1);
    check(log_removed.run_if(every::<10>), 1);
}

#[test]
fn a_reader_that_falls_too_far_behind_is_told_how_many_it_missed() {
    let count = |mut pings: EventReader<Ping>, mut log: ResMut<Log>| {
        log.0.extend([pings.missed() as u32, pings.read().count() as u32]);
    };
    let mut world = World::new();
    let mut send = schedule(|mut pings: EventWriter<Ping>| pings.send(Ping(0)));
    let (mut slow, mut shown) = (schedule(count), Schedule::presentation());
    shown.add_systems(count);
    assert_eq!(logged(&mut shown, &mut world), [0, 0]);
    (0..20).for_each(|_| send.run(&mut world).unwrap());
    // A presentation reader holds nothing back.
    assert_eq!(logged(&mut shown, &mut world), [11, 9]);

    slow.run(&mut world).unwrap();
    world.resource_mut::<Log>().0.clear();
    (0..1500).for_each(|_| send.run(&mut world).unwrap());
    assert_eq!(logged(&mut slow, &mut world), [476, 1024]);

    (0..(1 << 20) + 3).for_each(|n| world.send(Ping(n)));
    assert_eq!(logged(&mut slow, &mut world), [0, (1 << 20) + 3]);

    // Once its turn has passed, a backlog is cut to the newest.
    (0..(1 << 20) + 3).for_each(|n| world.send(Ping(n)));
    (0..8).for_each(|_| schedule(|| {}).run(&mut world).unwrap());
    assert_eq!(logged(&mut slow, &mut world), [3, 1 << 20]);
}

#[test]
fn events_that_the_iterator_did_not_reach_stay_unread() {
    let mut world = World::new();
    (0..2).for_each(|n| world.send(Ping(n)));
    let mut one = schedule(|mut pings: EventReader<Ping>, mut log: ResMut<Log>| {
        log.0.extend(pings.read().next().map(|ping| ping.0));
    });
    assert_eq!([(); 3].map(|()| logged(&mut one, &mut world)), [vec![0], vec![1], vec![]]);
}
