//! Command buffers, in systems and outside them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn a_command_for_a_dead_entity_is_skipped_and_reported() {
    let mut world = World::new();
    let [doomed, other] = [world.spawn(A(0)), world.spawn(A(1))];
    let kill = move |mut commands: Commands| commands.despawn(doomed);
    let arm = move |mut commands: Commands| {
        [doomed, other].iter().for_each(|&e| commands.insert(e, B(1)))
    };
    schedule((kill, arm.named("arm"))).run(&mut world).unwrap();
    let report = world.take_command_report();
    assert_eq!((report.skipped(), report.first_skipped()), (1, Some(doomed)));
    assert!(report.to_string().contains("`insert` of system `arm`"), "{report}");
    assert!(world.has::<B>(other));
    assert_eq!(world.take_command_report().skipped(), 0);
}

#[test]
fn a_queued_despawn_spares_the_slots_next_occupant() {
    let (mut world, mut buffer) = (World::new(), CommandBuffer::new());
    let old = world.spawn(A(0));
    buffer.despawn(old);
    world.despawn(old).unwrap();
    let new = world.spawn(A(1));
    assert_eq!(world.apply(&mut buffer).skipped(), 1);
    assert!(new.index() == old.index() && world.contains(new));
}

#[test]
fn reserved_ids_come_alive_at_the_sync_point() {
    let mut world = World::new();
    let fire = |mut commands: Commands, mut spawner: Spawner, all: Query<()>| {
        let ids = [(); 3].map(|()| spawner.reserve());
        assert!(!all.contains(ids[0]));
        commands.insert(ids[0], A(7));
        commands.despawn(ids[1]);
        ids
    };
    let ids = world.run_system(fire).unwrap();
    assert_eq!(ids.map(|id| world.contains(id)), [true, false, true]);
    assert_eq!((world.len(), world.get::<A>(ids[0])), (2, Some(&A(7))));
}

#[test]
fn after_a_panicking_command_nothing_runs_twice_or_late() {
    let (mut world, mut buffer, count) = (World::new(), CommandBuffer::new(), Arc::new(()));
    for fail in [false, true, false] {
        let value = Counted(count.clone());
        buffer.queue(move |world| {
            assert!(!fail, "second");
            world.spawn(value);
        });
    }
    buffer.spawn(Counted(count.clone()));
    assert_eq!(panic_message(|| world.apply(&mut buffer)), "second");
    world.apply(&mut buffer);
    assert_eq!((world.len(), Arc::strong_count(&count)), (1, 2));
}

#[test]
fn a_panicking_destructor_during_replay_drops_nothing_twice() {
    #[derive(Component)]
    struct Fragile(bool, #[allow(dead_code)] Counted);
    impl Drop for Fragile {
        fn drop(&mut self) {
            assert!(!self.0, "fragile");
        }
    }
    let (mut world, mut buffer, count) = (World::new(), CommandBuffer::new(), Arc::new(()));
    let fragile = |fail| Fragile(fail, Counted(count.clone()));
    let entities = [world.spawn(fragile(true)), world.spawn(fragile(false))];
    entities.iter().for_each(|&entity| buffer.insert(entity, fragile(false)));
    assert_eq!(panic_message(|| world.apply(&mut buffer)), "fragile");
    assert_eq!(Arc::strong_count(&count), 3);
    drop((world, buffer));
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn an_unapplied_buffer_drops_each_value_once() {
    let (mut world, mut buffer, count) = (World::new(), CommandBuffer::new(), Arc::new(()));
    world.spawn_batch((0..3).map(A));
    buffer.spawn(Counted(count.clone()));
    buffer.select::<()>().insert(Counted(count.clone()));
    world.query::<Entity>().par_for_each_with(&mut buffer, |commands, entity| {
        commands.insert(entity, Counted(count.clone()));
    });
    assert_eq!(Arc::strong_count(&count), 6);
    drop(buffer);
    assert_eq!(Arc::strong_count(&count), 1);
}

#[test]
fn values_are_aligned_in_the_buffer() {
    #[derive(Component)]
    #[repr(align(4096))]
    struct Wide(u32);
    let (mut world, mut buffer) = (World::new(), CommandBuffer::new());
    for n in 0..3 {
        buffer.spawn(A(n));
        buffer.spawn_batch([Wide(n), Wide(n + 10)]);
    }
    world.apply(&mut buffer);
    assert_eq!(Vec::from_iter(world.query::<&Wide>().iter().map(|w| w.0)), [0, 10, 1, 11, 2, 12]);
}

#[test]
fn a_selection_picks_its_entities_when_it_is_applied() {
    let (mut world, mut buffer) = (World::new(), CommandBuffer::new());
    let entity = world.spawn((A(0), B(0)));
    buffer.remove::<A>(entity);
    buffer.select::<With<B>>().remove::<B>();
    world.apply(&mut buffer);
    assert!(world.contains(entity) && !world.has::<B>(entity));
}

#[test]
fn every_bulk_edit_can_be_deferred() {
    let (mut world, mut buffer) = (World::new(), CommandBuffer::new());
    let ids: Vec<_> = world.spawn_batch((0..5).map(A)).collect();
    for list in [&ids[..1], &ids[2..4]] {
        buffer.select_entities(list).insert(Frozen);
    }
    buffer.select::<With<Frozen>>().insert_with::<&A, _>(|a| B(a.0 * 10));
    buffer.select::<With<B>>().matching::<&A>(|a| a.0 > 0).exchange::<A, _>(Hp(1));
    buffer.select::<Without<B>>().despawn();
    world.apply(&mut buffer);
    let state = ids.iter().map(|&id| world.get::<B>(id).map(|b| (b.0, world.has::<Hp>(id))));
    assert!(state.eq([Some((0, false)), None, Some((20, true)), Some((30, true)), None]));
    assert_eq!(world.len(), 3);
}

#[test]
fn picked_rows_follow_their_entities_through_earlier_commands() {
    for disturb in [false, true] {
        let mut world = World::new();
        let ids: Vec<_> = world.spawn_batch((0..6).map(A)).collect();
        let first = ids[0];
        let cull = move |mut commands: Commands, mut query: Query<&A>| {
            if disturb {
                commands.insert(first, Frozen);
            }
            let picked = commands.pick_rows(&mut query, |values, rows| {
                (0..values.len())
                    .filter(|&row| values[row].0 >= 4)
                    .for_each(|row| _ = rows.insert(row));
            });
            picked.despawn();
        };
        world.run_system(cull).unwrap();
        assert!(
            ids.iter().map(|&id| world.contains(id)).eq([true, true, true, true, false, false])
        );
    }
}

#[test]
fn commands_from_another_thread_apply_at_the_next_run() {
    let mut world = World::new();
    let remote = world.remote();
    let sender = remote.clone();
    std::thread::spawn(move || sender.queue(|world| world.send(Ping(4)))).join().unwrap().unwrap();
    let mut tick = schedule(|mut pings: EventReader<Ping>, mut log: ResMut<Log>| {
        log.0.extend(pings.read().map(|ping| ping.0));
    });
    assert_eq!(logged(&mut tick, &mut world), [4]);
    drop(world);
    assert!(remote.send(CommandBuffer::new()).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn runs_of_commands_mean_the_same_as_single_edits(
        runs in prop::collection::vec((0..6_u8, 0..200_usize, 1..3_usize, 1..120_usize), 1..8),
    ) {
        let [mut direct, mut deferred] = [(); 2].map(|()| World::new());
        let ids: Vec<_> = direct.spawn_batch((0..300).map(A)).collect();
        deferred.spawn_batch((0..300).map(A));
        let (mut buffer, mut failures) = (CommandBuffer::new(), 0);
        for (kind, start, step, count) in runs {
            for (n, &id) in (0..).zip(ids[start..].iter().step_by(step).take(count)) {
                let (result, ()) = match kind {
                    0 => (direct.insert(id, B(n)), buffer.insert(id, B(n))),
                    1 => (direct.insert(id, (A(n), Hp(n))), buffer.insert(id, (A(n), Hp(n)))),
                    2 => (direct.remove::<B>(id), buffer.remove::<B>(id)),
                    3 => (direct.remove::<(A, Hp)>(id), buffer.remove::<(A, Hp)>(id)),
                    4 => (direct.despawn(id), buffer.despawn(id)),
                    _ => (Ok(_ = direct.spawn(B(n))), buffer.spawn(B(n))),
                };
                failures += usize::from(result.is_err());
            }
        }
        prop_assert_eq!(deferred.apply(&mut buffer).skipped(), failures);
        let state = |world: &World| {
            let all = world.query::<(Entity, Option<&A>, Option<&B>, Option<&Hp>)>().into_iter();
            let mut all: Vec<_> = all.map(|(e, a, b, hp)| (e, a.copied(), b.copied(), hp.copied())).collect();
            all.sort_by_key(|row| row.0);
            all
        };
        prop_assert_eq!(state(&direct), state(&deferred));
    }
}
