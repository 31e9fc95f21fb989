//! Observers and pools.

use super::*;

fn log(commands: &mut CommandBuffer, value: u32) {
    commands.queue(move |world| world.resource_mut::<Log>().0.push(value));
}

fn world_with_log() -> World {
    let mut world = World::new();
    world.init_resource::<Log>();
    world
}

#[test]
fn observers_see_every_route_with_the_old_value() {
    let mut world = world_with_log();
    world.on_add::<A>(|e, world, commands| log(commands, 100 + world.get::<A>(e).unwrap().0));
    world.on_replace::<A>(|_, old, _, commands| log(commands, 200 + old.0));
    world.on_remove::<A>(|_, old, _, commands| log(commands, 300 + old.0));
    world.on_remove::<A>(|_, _, _, commands| log(commands, 0));
    let entity = world.spawn(A(1));
    world.insert(entity, A(2)).unwrap();
    assert_eq!(world.take::<A>(entity), Ok(A(2)));
    world.select::<()>().insert(A(3));
    world.spawn_batch([A(4)]);
    world.select::<()>().insert(A(5));
    world.run_system(move |mut commands: Commands| commands.despawn(entity)).unwrap();
    world.clear();
    assert_eq!(world.resource::<Log>().0, [101, 201, 302, 0, 103, 104, 203, 204, 305, 0, 305, 0]);
}

#[test]
fn an_observer_may_despawn_its_entity_and_spawn_during_a_batch() {
    let mut world = World::new();
    world.on_add::<A>(|entity, _, commands| {
        commands.despawn(entity);
        commands.spawn(B(0));
    });
    assert_eq!(world.spawn_batch((0..5000).map(A)).count(), 5000);
    assert_eq!((world.len(), world.query::<&B>().count()), (5000, 5000));
    assert_eq!(world.take_command_report().skipped(), 0);
}

#[test]
fn a_long_chain_of_observers_needs_no_deep_stack() {
    #[derive(Component)]
    struct Next(Entity);
    let mut world = World::new();
    world.on_remove::<Next>(|_, next, _, commands| commands.despawn(next.0));
    let last = world.spawn(());
    let first = (0..50_000).fold(last, |next, _| world.spawn(Next(next)));
    world.despawn(first).unwrap();
    assert!(world.is_empty());
}

#[test]
fn an_aimed_event_reaches_its_observers_unless_the_target_is_dead() {
    let (mut world, mut buffer) = (world_with_log(), CommandBuffer::new());
    world.observe::<Ping>(|entity, ping, _, commands| {
        log(commands, ping.0);
        commands.despawn(entity);
    });
    let entity = world.spawn(());
    (1..3).for_each(|n| buffer.trigger(entity, Ping(n)));
    assert_eq!(world.apply(&mut buffer).skipped(), 1);
    assert_eq!(world.resource::<Log>().0, [1]);
}

#[test]
fn the_world_works_on_after_an_observer_panics() {
    let (mut world, count) = (world_with_log(), Arc::new(()));
    world.on_remove::<A>(|_, old, _, commands| {
        assert!(old.0 != 1, "observer");
        commands.queue(|_| ());
        log(commands, old.0);
    });
    world.on_remove::<Counted>(|_, _, _, _| {});
    world.spawn_batch((0..3).map(|n| (A(n), Counted(count.clone()))));
    assert_eq!(panic_message(|| world.clear()), "observer");
    assert_eq!((world.len(), Arc::strong_count(&count)), (0, 1));
    world.spawn(A(7));
    world.clear();
    assert_eq!(world.resource::<Log>().0, [7]);
}

#[test]
fn a_pool_keeps_reset_values_up_to_its_limit() {
    #[derive(Component)]
    struct Path(Vec<u32>);
    let mut world = World::new();
    world.recycle::<Path>(2, |path| path.0.clear());
    let ids: Vec<_> = world.spawn_batch((0..3).map(|_| Path(vec![1; 64]))).collect();
    world.remove::<Path>(ids[0]).unwrap();
    world.select::<()>().despawn();
    let pool = world.resource_mut::<Pool<Path>>();
    assert_eq!(pool.len(), 2);
    assert!(pool.take().is_some_and(|path| path.0.is_empty() && path.0.capacity() >= 64));
}

#[test]
fn removals_outlive_a_panicking_observer() {
    let mut tick = schedule(|mut gone: Removed<Hp>, mut log: ResMut<Log>| {
        log.0.push(gone.read().count() as u32)
    });
    let mut world = World::new();
    assert_eq!(logged(&mut tick, &mut world), [0]);
    world.spawn_batch((0..10).map(Hp));
    world.on_remove::<Hp>(|_, hp, _, _| assert!(hp.0 != 2, "observer"));
    assert_eq!(panic_message(|| world.select::<()>().remove::<Hp>()), "observer");
    assert_eq!(logged(&mut tick, &mut world), [10]);
}
