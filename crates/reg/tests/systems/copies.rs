//! Snapshots and forks as ways to move a whole world.

use std::sync::{Barrier, OnceLock};

use super::*;

#[test]
fn another_world_goes_on_from_a_snapshot_as_its_own_world_does() {
    #[derive(Resource, Clone, Default)]
    #[resource(init)]
    struct Seen(Vec<usize>);

    fn read(
        changed: Query<(), Changed<Hp>>,
        mut pings: EventReader<Ping>,
        mut gone: Removed<Hp>,
        mut seen: ResMut<Seen>,
    ) {
        seen.0.extend([changed.count(), pings.read().count(), gone.read().count()]);
    }
    let (mut origin, mut other, mut tick) = (World::new(), World::new(), schedule(read));
    let all: Vec<_> = origin.spawn_batch((0..4).map(Hp)).collect();
    origin.set_parent(all[1], all[0]).unwrap();
    origin.load_scene("cellar", "room").unwrap();
    origin.insert_scene_resource("cellar", Seen(vec![7])).unwrap();
    origin.send(Ping(0));
    tick.run(&mut origin).unwrap();
    origin.get_mut::<Hp>(all[2]).unwrap().0 = 9;
    origin.despawn(all[3]).unwrap();
    origin.send(Ping(1));

    // Its types get other ids, and its own state must all go.
    other.spawn((B(0), A(0)));
    other.insert_resource(Step(1));
    (0..3).for_each(|n| other.send(Ping(n)));
    other.load_snapshot(&origin.snapshot().unwrap()).unwrap();
    assert!(!other.has_resource::<Step>());
    for mut world in [origin, other] {
        tick.run(&mut world).unwrap();
        assert_eq!(world.resource::<Seen>().0, [4, 1, 0, 1, 1, 1]);
        assert_eq!(world.scene_resource::<Seen>("cellar").unwrap().0, [7]);
        assert_eq!(
            (world.len(), world.parent(all[1]), world.spawn(()).index()),
            (3, Some(all[0]), 3)
        );
    }
}

#[test]
fn copies_that_are_made_at_once_do_not_wait_for_each_other() {
    /// Each clone waits until the other thread is cloning too.
    #[derive(Component, Resource)]
    struct Rendezvous;

    impl Clone for Rendezvous {
        fn clone(&self) -> Self {
            static BOTH: OnceLock<Barrier> = OnceLock::new();
            BOTH.get_or_init(|| Barrier::new(2)).wait();
            Self
        }
    }

    let mut world = World::new();
    let entity = world.spawn(Rendezvous);
    world.insert_resource(Rendezvous);
    std::thread::scope(|scope| {
        let fork = scope.spawn(|| world.fork().unwrap());
        let snapshot = world.snapshot().unwrap();
        assert!(snapshot.bytes_apart_from(None) > 0 && fork.join().unwrap().contains(entity));
    });
}

#[test]
fn snapshots_share_the_events_that_wait_for_a_reader() {
    #[derive(Event, Clone)]
    struct Letter(#[allow(dead_code)] Arc<()>);

    let (mut world, letters) = (World::new(), Arc::new(()));
    let mut tick = schedule((|_: EventReader<Letter>| {}).run_if(|| false));
    let snapshots = (0..100).map(|_| {
        tick.run(&mut world).unwrap();
        world.send(Letter(letters.clone()));
        world.snapshot().unwrap()
    });
    let snapshots: Vec<_> = snapshots.collect();
    assert_eq!(Arc::strong_count(&letters), 1 + 100 + 100);
    drop((snapshots, world));
    assert_eq!(Arc::strong_count(&letters), 1);
}
