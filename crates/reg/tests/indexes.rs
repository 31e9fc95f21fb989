//! Value indexes: what they cost, and that `Index::key` runs under no lock.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_reg::{Index, World};

#[derive(Component, Clone, Copy)]
#[component(tracked)]
struct Zone(u32);

thread_local!(static KEYED: Cell<usize> = const { Cell::new(0) });

impl Index for Zone {
    type Component = Self;
    type Key = u32;

    fn key(zone: &Self) -> u32 {
        KEYED.set(KEYED.get() + 1);
        zone.0
    }
}

#[test]
fn a_key_may_wait_for_another_thread_that_asks_for_the_index() {
    static WORLD: OnceLock<World> = OnceLock::new();
    static WAITED: AtomicBool = AtomicBool::new(false);
    struct Waiting;

    impl Index for Waiting {
        type Component = Zone;
        type Key = u32;

        fn key(zone: &Zone) -> u32 {
            if !WAITED.swap(true, Relaxed) {
                let (sender, receiver) = mpsc::channel();
                std::thread::spawn(move || {
                    sender.send(WORLD.wait().index::<Waiting>().get(&7).count())
                });
                // The limit only turns a deadlock into a failure.
                assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(3));
            }
            zone.0
        }
    }

    let mut world = World::new();
    world.spawn_batch([Zone(7); 3]);
    world.add_index::<Waiting>();
    assert_eq!(WORLD.get_or_init(|| world).index::<Waiting>().get(&7).count(), 3);
}

#[test]
fn an_index_agrees_with_a_scan_after_any_edits_and_restores() {
    for seed in 0..60 {
        let (mut world, mut rng, mut past) =
            (World::new(), fastrand::Rng::with_seed(seed), Vec::new());
        let mut ids: Vec<_> = world.spawn_batch((0..20).map(|n| Zone(n % 4))).collect();
        world.add_index::<Zone>();
        for _ in 0..80 {
            let (entity, zone) = (ids[rng.usize(..ids.len())], Zone(rng.u32(..4)));
            match rng.u8(..9) {
                0 => ids.push(world.spawn(zone)),
                1 => _ = world.despawn(entity),
                2 => _ = world.remove::<Zone>(entity),
                3 | 4 => _ = world.insert(entity, zone),
                5 => past.push(world.snapshot().unwrap()),
                6 | 7 => past
                    .get(rng.usize(..=past.len()))
                    .into_iter()
                    .for_each(|then| world.restore(then).unwrap()),
                _ => {
                    for key in 0..4 {
                        let rows = world.query::<(Entity, &Zone)>().into_iter();
                        let mut expected: Vec<_> =
                            rows.filter(|row| row.1.0 == key).map(|row| row.0).collect();
                        expected.sort();
                        assert_eq!(
                            Vec::from_iter(world.index::<Zone>().get(&key)),
                            expected,
                            "seed {seed}"
                        );
                    }
                }
            }
        }
    }
}

#[test]
fn a_restore_has_only_the_values_that_it_changed_keyed_again() {
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..10_000).map(Zone)).collect();
    world.add_index::<Zone>();
    let before = world.snapshot().unwrap();
    world.get_mut::<Zone>(ids[5]).unwrap().0 = 6;
    assert!(world.index::<Zone>().get(&6).eq([ids[5], ids[6]]));
    world.restore(&before).unwrap();
    KEYED.set(0);
    assert_eq!((world.index::<Zone>().first(&5), KEYED.get()), (Some(ids[5]), 1));
}
