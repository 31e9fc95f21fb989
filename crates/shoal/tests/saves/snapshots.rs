//! What snapshots share, keep and refuse.

use std::sync::Arc;

use shoal_ecs::SnapshotError;
use shoal_ecs::prelude::*;

use crate::game::{Hp, Pos, Sprite, entities};

#[test]
fn a_ring_of_a_mostly_still_world_costs_little_more_than_one() {
    let mut world = World::new();
    world.spawn_batch((0..40_000).map(|n| Pos(n as f32, 0.0)));
    let hero = world.spawn((Pos(0.0, 0.0), Hp(1)));
    let mut ring: Vec<Snapshot> = Vec::new();
    for tick in 0..60 {
        world.get_mut::<Pos>(hero).unwrap().0 = tick as f32;
        ring.push(world.snapshot().unwrap());
    }
    let extra: usize = ring.windows(2).map(|two| two[1].bytes_apart_from(Some(&two[0]))).sum();
    assert!(extra < ring[0].bytes_apart_from(None) / 20);
    world.restore(&ring[17]).unwrap();
    assert_eq!(world.get::<Pos>(hero), Some(&Pos(17.0, 0.0)));
}

#[test]
fn a_resource_is_cloned_only_after_a_write() {
    #[derive(Resource, Clone)]
    struct Map(Arc<()>, u32);

    let (mut world, copies) = (World::new(), Arc::new(()));
    world.insert_resource(Map(copies.clone(), 1));
    let still = [world.snapshot().unwrap(), world.snapshot().unwrap()];
    assert_eq!(Arc::strong_count(&world.resource::<Map>().0), 3);
    world.resource_mut::<Map>().1 = 2;
    let written = world.snapshot().unwrap();
    world.remove_resource::<Map>();
    for (snapshot, value) in [(&written, 2), (&still[1], 1), (&written, 2), (&still[0], 1)] {
        world.restore(snapshot).unwrap();
        assert_eq!(world.resource::<Map>().1, value);
    }
    drop((world, still, written));
    assert_eq!(Arc::strong_count(&copies), 1);
}

#[test]
fn rolling_back_a_spawn_and_a_despawn_shows_to_presentation_readers() {
    let mut world = World::new();
    let [stays, dies] = [1, 2].map(|n| world.spawn((Hp(1), Sprite(n))));
    let mut changed = QueryState::<Entity, Changed<Hp>>::new(&mut world);
    let snapshot = world.snapshot().unwrap();
    world.despawn(dies).unwrap();
    let born = world.spawn((Hp(5), Sprite(3)));
    assert_eq!(changed.query(&world).count(), 2);

    world.restore(&snapshot).unwrap();
    assert_eq!(entities(&world), [stays, dies]);
    assert_eq!(
        [stays, dies, born].map(|id| world.get::<Sprite>(id)),
        [Some(&Sprite(1)), None, None]
    );
    assert_eq!(Vec::from_iter(changed.query(&world)), [dies]);
}

#[test]
fn transient_resources_and_events_do_not_rewind() {
    #[derive(Resource, Default)]
    #[resource(transient, init)]
    struct Heard(Vec<u8>);
    #[derive(Event)]
    #[event(transient)]
    struct Click(u8);

    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add_systems(|mut clicks: EventReader<Click>, mut heard: ResMut<Heard>| {
        heard.0.extend(clicks.read().map(|click| click.0));
    });
    schedule.run(&mut world).unwrap();
    let snapshot = world.snapshot().unwrap();
    world.send(Click(1));
    schedule.run(&mut world).unwrap();
    world.send(Click(2));
    world.restore(&snapshot).unwrap();
    schedule.run(&mut world).unwrap();
    assert_eq!(world.resource::<Heard>().0, [1, 2]);
}

#[test]
fn a_type_that_is_not_clone_is_named() {
    #[derive(Component)]
    struct Socket;
    #[derive(Resource)]
    struct Device;
    #[derive(Event)]
    struct Packet;

    let check = |name, fill: fn(&mut World)| {
        let mut world = World::new();
        fill(&mut world);
        for error in [world.snapshot().unwrap_err(), world.fork().unwrap_err()] {
            assert!(error.to_string().contains(name), "{error}");
        }
    };
    check("Socket", |world| _ = world.spawn(Socket));
    check("Device", |world| _ = world.insert_resource(Device));
    check("Packet", |world| world.send(Packet));
}

#[test]
fn a_fork_is_independent_and_takes_no_snapshot_of_its_origin() {
    let mut world = World::new();
    let entity = world.spawn(Hp(1));
    let mut fork = world.fork().unwrap();
    fork.get_mut::<Hp>(entity).unwrap().0 = 2;
    assert_eq!(world.get::<Hp>(entity), Some(&Hp(1)));
    assert_eq!(fork.restore(&world.snapshot().unwrap()), Err(SnapshotError::OtherWorld));
    assert_eq!(fork.get::<Hp>(entity), Some(&Hp(2)));
}
