//! What is refused or survived in a direct edit is so too in commands, prefabs and observers.

use shoal_ecs::prelude::*;

use crate::model::{Loose, LooseWatched, Owned, Plain, Tag, Token};
use crate::panic_message;

#[test]
fn a_type_twice_in_a_queued_bundle_is_refused_by_name() {
    fn check<T: Component + Bundle + Clone + Default>(name: &str) {
        let twice = || (T::default(), (Plain(2), (Tag, T::default())));
        let mut world = World::new();
        let e = world.spawn(Plain(1));
        let routes: [&dyn Fn(&mut CommandBuffer); 8] = [
            &|commands| commands.spawn(twice()),
            &|commands| commands.spawn_batch([twice()]),
            &|commands| commands.insert(e, twice()),
            &|commands| (0..200).for_each(|_| commands.insert(e, twice())),
            &|commands| commands.remove::<(T, (Plain, T))>(e),
            &|commands| commands.select::<()>().insert(twice()),
            &|commands| commands.select::<()>().remove::<(T, (Plain, T))>(),
            &|commands| commands.select::<()>().exchange::<Plain, _>(twice()),
        ];
        for route in routes {
            let message = panic_message(|| {
                let mut commands = CommandBuffer::new();
                route(&mut commands);
                world.apply(&mut commands)
            });
            assert!(message.contains(&format!("{name}` twice")), "{message}");
            assert_eq!((world.len(), world.components(e).unwrap().count()), (1, 1));
            assert_eq!((world.get::<Plain>(e).unwrap().0, Token::live()), (1, 0));
        }
    }
    check::<Owned>("Owned");
    check::<Loose>("Loose");
}

#[test]
fn dead_and_forged_handles_are_skipped_by_commands_and_refused_by_links() {
    let mut world = World::new();
    let stale = world.spawn(());
    world.despawn(stale).unwrap();
    let heir = world.spawn((Plain(1), Loose::default()));
    let forged = [9 << 32, 1 << 32 | 0xFFFF_FFFE].map(|n| Entity::from_bits(n).unwrap());
    for bad in [stale, Entity::PLACEHOLDER].into_iter().chain(forged) {
        // Alone, and in runs that are long enough to be merged.
        for run in [1, 200] {
            let mut commands = CommandBuffer::new();
            (0..run).for_each(|_| commands.insert(bad, Owned::default()));
            (0..run).for_each(|_| commands.insert(bad, Loose::default()));
            (0..run).for_each(|_| commands.remove::<(Plain, Loose)>(bad));
            (0..run).for_each(|_| commands.despawn(bad));
            commands.set_parent(bad, heir);
            commands.set_parent(heir, bad);
            assert_eq!(world.apply(&mut commands).skipped(), 4 * run + 2);
            commands.select_entities(&[bad]).despawn();
            world.apply(&mut commands);
        }
        assert!(world.set_parent(bad, heir).is_err() && world.set_parent(heir, bad).is_err());
        assert!(world.parent(bad).is_none() && world.children(bad).is_empty());
        assert!(world.move_entities(&[bad], &mut World::new()).unwrap().is_empty());
    }
    assert_eq!((world.len(), world.components(heir).unwrap().count(), Token::live()), (1, 2, 1));
}

#[test]
fn a_queued_edit_spares_the_slots_next_occupant() {
    let routes: [fn(&mut CommandBuffer, &[Entity]); 4] = [
        |commands, old| old.iter().for_each(|&entity| commands.despawn(entity)),
        |commands, old| old.iter().for_each(|&entity| commands.remove::<Loose>(entity)),
        |commands, old| commands.select_entities(old).despawn(),
        |commands, old| commands.select_entities(old).remove::<(Plain, Loose)>(),
    ];
    for route in routes {
        let (mut world, mut commands) = (World::new(), CommandBuffer::new());
        let batch = || (0..200).map(|n| (Plain(n), Loose::default()));
        route(&mut commands, &Vec::from_iter(world.spawn_batch(batch())));
        world.clear();
        assert!(world.spawn_batch(batch()).all(|entity| entity.index() < 200));
        world.apply(&mut commands);
        assert_eq!((world.query::<(&Plain, &Loose)>().count(), Token::live()), (200, 200));
    }
}

#[test]
fn a_queued_selection_finds_an_entity_that_an_earlier_command_moved() {
    fn check<A: Component + Bundle + Default, B: Component + Bundle + Default>() {
        let (mut world, mut commands) = (World::new(), CommandBuffer::new());
        let entity = world.spawn((A::default(), B::default()));
        commands.remove::<A>(entity);
        commands.select::<With<B>>().remove::<B>();
        world.apply(&mut commands);
        assert_eq!((world.components(entity).unwrap().count(), Token::live()), (0, 0));
    }
    check::<Plain, Owned>();
    check::<Plain, Loose>();
    check::<Loose, Owned>();
    check::<LooseWatched, Loose>();
}

#[test]
fn an_observer_that_despawns_and_spawns_works_once_on_every_route() {
    fn check<T: Component + Bundle + Clone + Default>() {
        const COUNT: usize = 200;
        fn blank(world: &mut World) -> Vec<Entity> {
            world.spawn_batch([(); COUNT]).collect()
        }
        let routes: [fn(&mut World, &mut CommandBuffer); 7] = [
            |world, _| (0..COUNT).for_each(|_| _ = world.spawn(T::default())),
            |world, _| _ = world.spawn_batch(vec![T::default(); COUNT]),
            |world, _| _ = world.factory::<T>().spawn(COUNT, |_, _| {}),
            |world, _| {
                blank(world);
                world.select::<()>().insert(T::default());
            },
            |_, commands| (0..COUNT).for_each(|_| commands.spawn(T::default())),
            |world, commands| blank(world).iter().for_each(|&e| commands.insert(e, T::default())),
            |world, commands| commands.select_entities(&blank(world)).insert(T::default()),
        ];
        for route in routes {
            let (mut world, mut commands) = (World::new(), CommandBuffer::new());
            world.on_add::<T>(|entity, _, commands| {
                commands.despawn(entity);
                commands.spawn(Tag);
            });
            route(&mut world, &mut commands);
            assert_eq!(world.apply(&mut commands).skipped(), 0);
            assert_eq!((world.len(), world.query::<&Tag>().count()), (COUNT, COUNT));
            assert_eq!(Token::live(), 0);
        }
    }
    check::<Owned>();
    check::<Loose>();
}

#[test]
fn queued_prefabs_nested_three_deep_make_each_child_once_on_recycled_ids() {
    let leaf = Prefab::of(Owned::default()).with(Loose::default());
    let prefab = Prefab::of(Tag).child((), &leaf.child((), &leaf.child((), &leaf)));
    let (mut world, mut commands) = (World::new(), CommandBuffer::new());
    let in_prefabs = Token::live();
    for _ in 0..3 {
        (0..5).for_each(|_| prefab.queue(&mut commands, ()));
        world.apply(&mut commands);
        let roots = Vec::from_iter(world.query::<Entity>().filter::<With<Tag>>());
        assert!(roots.iter().all(|&root| world.descendants(root).count() == 3));
        assert_eq!((roots.len(), world.len(), Token::live() - in_prefabs), (5, 20, 30));
        world.select_entities(&roots).despawn();
    }
}
