//! The same results on any number of threads, and real overlap where it pays.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shoal_ecs::Systems;

use super::*;

fn on_threads<R: Send>(count: usize, work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}

#[test]
fn two_disjoint_heavy_systems_overlap() {
    static INSIDE: AtomicU32 = AtomicU32::new(0);
    static MET: AtomicBool = AtomicBool::new(false);
    fn heavy<T: Component>(_: Query<&mut T>) {
        MET.fetch_or(INSIDE.fetch_add(1, SeqCst) > 0, SeqCst);
        thread::sleep(Duration::from_millis(5));
        INSIDE.fetch_sub(1, SeqCst);
    }
    on_threads(2, || {
        let (mut world, mut tick) = (World::new(), schedule((heavy::<A>, heavy::<B>)));
        assert!((0..500).any(|_| tick.run(&mut world).is_ok() && MET.load(SeqCst)));
    });
}

#[test]
fn more_systems_than_threads_finish_their_parallel_loops() {
    fn busy(query: Query<(Entity, &A)>, mut commands: Commands) {
        thread::sleep(Duration::from_micros(300));
        query.par_for_each_with(&mut commands, |commands, (_, a)| {
            if a.0 % 1000 == 0 {
                commands.spawn(B(a.0));
            }
        });
    }
    for threads in [1, 2] {
        on_threads(threads, || {
            let (mut world, mut tick) = (World::new(), schedule((busy, busy, busy, busy, busy)));
            world.spawn_batch((0..9000).map(A));
            (0..3).for_each(|_| tick.run(&mut world).unwrap());
            let expected = (0..9).map(|n| n * 1000).cycle().take(9 * 15);
            assert!(world.query::<&B>().iter().map(|b| b.0).eq(expected));
        });
    }
}

/// Long enough on average to count as heavy, and different in every run.
fn stall() {
    thread::sleep(Duration::from_micros(fastrand::u64(100..400)));
}

fn system(kind: u8, salt: u32) -> Systems {
    let hit = move |value: u32| (value ^ salt).is_multiple_of(7);
    match kind {
        0 => (move |mut commands: Commands| {
            stall();
            commands.spawn_batch((0..40).map(|n| (A(n + salt), Hp(n))));
        })
        .into_systems(),
        1 => (move |mut commands: Commands, mut spawner: Spawner| {
            stall();
            let entity = spawner.reserve();
            commands.insert(entity, (B(entity.index()), Stunned));
        })
        .into_systems(),
        2 => (move |mut commands: Commands, query: Query<(Entity, &A)>| {
            stall();
            query.par_for_each_with(&mut commands, |commands, (entity, a)| match hit(a.0) {
                true if salt.is_multiple_of(2) => commands.despawn(entity),
                true => commands.insert(entity, B(a.0)),
                false => {}
            });
        })
        .into_systems(),
        3 => (move |mut query: Query<&mut A, Without<B>>| {
            stall();
            query.par_for_each(|a| a.0 = a.0.wrapping_mul(31).wrapping_add(salt));
        })
        .into_systems(),
        4 => (move |mut query: Query<(&mut Hp, &A)>| {
            stall();
            query.iter_mut().filter(|(_, a)| hit(a.0)).for_each(|(mut hp, a)| hp.0 ^= a.0);
        })
        .into_systems(),
        5 => (move |query: Query<&Hp, Changed<Hp>>, mut pings: EventWriter<Ping>| {
            stall();
            pings.send_batch(query.iter().map(|hp| Ping(hp.0 ^ salt)));
        })
        .into_systems(),
        6 => (|mut pings: EventReader<Ping>, mut removed: Removed<Hp>, mut log: ResMut<Log>| {
            stall();
            log.0.extend(pings.read().map(|ping| ping.0).chain(removed.read().map(Entity::index)));
        })
        .into_systems(),
        _ => (move |mut query: Query<(Entity, &mut B), ChunkChanged<A>>,
                    mut commands: Commands| {
            stall();
            query.for_each(|(_, b)| b.0 = b.0.wrapping_add(salt));
            commands.select::<With<B>>().matching::<&B>(move |b| hit(b.0)).remove::<B>();
        })
        .into_systems(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn random_schedules_give_the_same_world_on_1_2_and_8_threads(
        groups in prop::collection::vec(prop::collection::vec((0..8_u8, 0..1000_u32), 1..3), 5..10),
    ) {
        let outcome = |threads| on_threads(threads, || {
            let (mut world, mut tick) = (World::new(), Schedule::new());
            world.init_resource::<Log>();
            world.spawn_batch((0..4500).map(|n| (A(n), Hp(n))));
            for group in &groups {
                tick.add_systems(Vec::from_iter(group.iter().map(|&(kind, salt)| system(kind, salt))).chain());
            }
            (0..5).for_each(|_| tick.run(&mut world).unwrap());
            let all = world.query::<(Entity, Option<&A>, Option<&B>, Option<&Hp>)>().into_iter();
            let all: Vec<_> = all.map(|(e, a, b, hp)| (e, a.copied(), b.copied(), hp.copied())).collect();
            (all, world.take_command_report(), world.remove_resource::<Log>().unwrap().0)
        });
        let alone = outcome(1);
        prop_assert!(alone == outcome(2) && alone == outcome(8));
    }
}
