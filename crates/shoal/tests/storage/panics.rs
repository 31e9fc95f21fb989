//! What exactly is left when a destructor, constructor or closure panics.

use shoal_ecs::prelude::*;

use crate::model::{Loose, Owned, Plain, Token, burn_fuse, light_fuse};
use crate::panic_message;

fn pair(value: u32) -> (Owned, Loose) {
    (Owned(Token::new(value)), Loose(Token::new(value)))
}

fn blow<R>(nth: usize, action: impl FnOnce() -> R) {
    light_fuse(nth);
    panic_message(action);
}

/// Every value, each checked to be alive and to be found by seek too.
fn values(world: &World) -> Vec<u32> {
    let mut values = Vec::new();
    for (entity, owned, loose) in world.query::<(Entity, &Owned, &Loose)>() {
        assert!(std::ptr::eq(owned, world.get::<Owned>(entity).unwrap()));
        assert_eq!(owned.0.value(), loose.0.value());
        values.push(owned.0.value());
    }
    assert_eq!(values.len(), world.len());
    values.sort_unstable();
    values
}

#[test]
fn a_panicking_destructor_finds_the_edit_complete() {
    for nth in [1, 2] {
        let mut world = World::new();
        let ids: Vec<_> = world.spawn_batch((0..4).map(pair)).collect();
        let replacement = pair(9);
        blow(nth, || world.insert(ids[0], replacement));
        assert_eq!(values(&world), [1, 2, 3, 9]);
        blow(nth, || world.despawn(ids[1]));
        assert_eq!(values(&world), [2, 3, 9]);
        blow(nth, || world.clear());
        assert!(values(&world).is_empty());
        world.spawn_batch((5..7).map(pair));
        assert_eq!(values(&world), [5, 6]);
        blow(nth, || drop(world));
    }
}

#[test]
fn a_batch_that_panics_shows_only_whole_rows_and_leaks_nothing() {
    let mut world = World::new();
    blow(2 * 5_000 + 2, || world.spawn_batch((0..6_000).map(pair)).len());
    assert_eq!(values(&world), Vec::from_iter(0..4_096));

    blow(2 * 4_100, || world.factory::<(Owned, Loose)>().spawn(6_000, |_, _| {}).len());
    assert_eq!(values(&world).len(), 2 * 4_096);
    assert_eq!(Token::live(), 2 * world.len());
}

#[test]
fn the_handles_shown_to_a_factory_that_panics_stay_dead() {
    let (mut world, mut shown) = (World::new(), Vec::new());
    let fill = |ids: &[Entity], _: &mut [Plain]| {
        shown.extend_from_slice(ids);
        burn_fuse();
    };
    blow(1, || world.factory::<Plain>().spawn(3, fill).len());
    world.spawn_batch([Plain(0); 8]);
    assert_eq!((shown.len(), world.len()), (3, 8));
    assert!(shown.iter().all(|&entity| !world.contains(entity)));
}

#[test]
fn a_bulk_insert_whose_clone_or_closure_panics_changes_nothing() {
    let mut world = World::new();
    world.spawn_batch((0..5_000).map(pair));
    blow(9_001, || world.select::<()>().insert(pair(7)));
    blow(9_001, || world.select::<()>().insert_with::<(), _>(|()| pair(7)));
    assert_eq!(values(&world), Vec::from_iter(0..5_000));
    assert_eq!(Token::live(), 10_000);
}

#[test]
fn values_that_are_never_stored_are_dropped_once() {
    let mut world = World::new();
    world.spawn_batch((0..4).map(pair)).next();
    let mut builder = BundleBuilder::new();
    builder.add(pair(1));
    assert!(world.insert_built(Entity::PLACEHOLDER, &mut builder).is_err());
    assert!(world.insert(Entity::PLACEHOLDER, pair(2)).is_err());
    assert!(world.insert(Entity::PLACEHOLDER, pair(2).1).is_err());
    assert_eq!((world.len(), Token::live()), (4, 10));
    drop((builder, world));
    assert_eq!(Token::live(), 0);
}

#[test]
fn forgetting_an_iterator_or_a_selection_leaves_the_world_usable() {
    fn forget<T>(value: T) {
        std::mem::forget(value);
    }
    let mut world = World::new();
    forget(world.spawn_batch((0..3).map(pair)));
    forget(world.query_mut::<(&mut Owned, &mut Loose)>().into_iter());
    forget(world.select::<()>());
    assert_eq!(world.select_entities(&[]).despawn(), 0);
    assert_eq!(values(&world), [0, 1, 2]);
}

#[test]
fn a_panic_in_a_parallel_loop_reaches_the_caller() {
    let mut world = World::new();
    world.spawn_batch((0..10_000).map(Plain));
    let visit = |plain: &mut Plain| assert!(plain.0 != 9_999, "the last row");
    assert_eq!(
        panic_message(|| world.query_mut::<&mut Plain>().par_for_each(visit)),
        "the last row"
    );
    assert_eq!(world.query::<&Plain>().count(), 10_000);
}
