//! Aliasing queries, repeated types, bad handles, lying iterators and other worlds are refused.

use shoal_ecs::prelude::*;
use shoal_ecs::{ComponentError, QueryData, QueryError};

use crate::model::{Loose, Owned, Plain, Tag, Token, Watched};
use crate::panic_message;

#[test]
fn a_type_twice_in_a_bundle_is_refused_by_name_on_every_route() {
    #[derive(Bundle, Clone, Default)]
    struct Inner(Tag, Owned);
    type Twice = (Owned, (Plain, Inner));

    let mut world = World::new();
    let e = world.spawn(Plain(1));
    let routes: [&dyn Fn(&mut World); 12] = [
        &|world| _ = world.spawn(Twice::default()),
        &|world| _ = world.spawn_batch([Twice::default()]),
        &|world| _ = world.factory::<Twice>().spawn(1, |_, _| {}),
        &|world| _ = world.reserve::<Twice>(1),
        &|world| _ = world.spawn_built(BundleBuilder::new().add(Twice::default())),
        &|world| _ = world.insert(e, Twice::default()),
        &|world| _ = world.remove::<Twice>(e),
        &|world| _ = world.take::<Twice>(e),
        &|world| _ = world.select::<()>().insert(Twice::default()),
        &|world| _ = world.select::<()>().insert_with::<(), _>(|()| Twice::default()),
        &|world| _ = world.select::<()>().remove::<Twice>(),
        &|world| _ = world.select::<()>().exchange::<Plain, _>(Twice::default()),
    ];
    for route in routes {
        assert!(panic_message(|| route(&mut world)).contains("Owned` twice"));
        assert_eq!((world.len(), world.components(e).unwrap().count(), Token::live()), (1, 1, 0));
    }
}

#[test]
fn a_query_that_aliases_is_refused_by_name_at_every_entry() {
    #[derive(QueryData)]
    #[expect(dead_code)]
    struct Hidden<'a>(Entity, &'a Plain);
    #[derive(Fields)]
    struct Split {
        x: f32,
    }

    fn check<D: QueryData>(name: &str) {
        let mut world = World::new();
        let e = world.spawn((Plain(1), Loose::default(), Watched::default(), Split { x: 0.0 }));
        assert!(panic_message(|| world.query_mut::<D>().count()).contains(name));
        assert!(panic_message(|| world.query_mut::<D>().get_mut(e).is_ok()).contains(name));
        assert!(panic_message(|| world.query_mut::<D>().seeker().get(e).is_ok()).contains(name));
        assert!(panic_message(|| world.propagate::<D, ()>(|_, _| ())).contains(name));
        world.load_scene("a", "any").unwrap();
        assert!(panic_message(|| world.scene_query_mut::<D>("a").is_ok()).contains(name));
        assert!(panic_message(|| QueryState::<D>::new(&mut world)).contains(name));
    }
    check::<(&mut Plain, &Plain)>("Plain");
    check::<(&Plain, (Entity, Option<&mut Plain>))>("Plain");
    check::<(Mut<Plain>, &mut Plain)>("Plain");
    check::<(Hidden, &mut Plain)>("Plain");
    check::<(&mut Loose, Option<&Loose>)>("Loose");
    check::<(&mut Watched, &mut Watched)>("Watched");
    check::<(&mut Split, &Split)>("Split");
}

#[test]
fn naming_a_type_twice_is_fine_where_no_reference_aliases() {
    let mut world = World::new();
    world.spawn(Plain(1));
    assert_eq!(world.query::<(&Plain, &Plain)>().count(), 1);
    assert_eq!(world.query_mut::<(&mut Plain, Has<Plain>)>().filter::<With<Plain>>().count(), 1);
}

#[test]
fn one_entity_cannot_be_borrowed_twice_at_once() {
    let mut world = World::new();
    let [a, b] = [1, 2].map(|n| world.spawn(Plain(n)));
    let error = world.query_mut::<&mut Plain>().get_many_mut([a, b, a]).err();
    assert!(matches!(error, Some(QueryError::Repeated { entity, .. }) if entity == a));
}

#[test]
fn a_kept_query_starts_afresh_in_another_world_at_the_same_address() {
    let mut world = World::new();
    let mut kept = QueryState::<&mut Plain>::new(&mut world);
    world.spawn(Plain(1));
    assert_eq!(kept.query_mut(&mut world).single().unwrap().0, 1);

    // Another type now has the first id, and the first table.
    world = World::new();
    world.spawn(Owned::default());
    assert_eq!(kept.query_mut(&mut world).count(), 0);
    world.spawn(Plain(2));
    assert_eq!(kept.query_mut(&mut world).single().unwrap().0, 2);
}

#[test]
fn dead_and_forged_handles_are_no_such_entity_everywhere() {
    let mut world = World::new();
    let [cleared, stale] = [(); 2].map(|()| world.spawn((Plain(0), Loose::default())));
    world.despawn(stale).unwrap();
    world.clear();
    let heirs = [(); 2].map(|()| world.spawn((Plain(1), Loose::default())));
    assert!(heirs.iter().all(|heir| heir.index() < 2));

    let forged =
        [9 << 32, 1 << 32 | 2, 1 << 32 | 0xFFFF_FFFE].map(|n| Entity::from_bits(n).unwrap());
    for bad in [cleared, stale, Entity::PLACEHOLDER].into_iter().chain(forged) {
        let error = world.despawn(bad).unwrap_err();
        assert!(error.to_string().contains(&format!("no such entity: {bad}")));
        assert_eq!(world.insert(bad, Tag), Err(error));
        assert_eq!(world.insert(bad, Loose::default()), Err(error));
        assert_eq!(world.remove::<Plain>(bad), Err(error));
        assert_eq!(world.remove::<Loose>(bad), Err(error));
        assert_eq!(world.take::<Loose>(bad).err(), Some(ComponentError::NoSuchEntity(error)));
        assert_eq!(world.query::<&Loose>().get(bad).err(), Some(QueryError::NoSuchEntity(error)));
        assert!(world.query::<()>().seeker().get(bad).is_err() && world.components(bad).is_err());
        assert!(!world.contains(bad) && !world.has::<Loose>(bad));
        assert!(world.get::<Plain>(bad).is_none() && world.get_mut::<Loose>(bad).is_none());
        assert_eq!(world.select_entities(&[bad]).despawn(), 0);
    }
    assert_eq!(world.query::<(&Plain, &Loose)>().iter_many(heirs).count(), 2);
}

#[test]
fn a_batch_spawns_what_is_yielded_whatever_was_promised() {
    struct Liar(std::ops::Range<u32>, usize);
    impl Iterator for Liar {
        type Item = Plain;
        fn next(&mut self) -> Option<Plain> {
            self.0.next().map(Plain)
        }
        fn size_hint(&self) -> (usize, Option<usize>) {
            (self.1, Some(self.1))
        }
    }

    for (yielded, promised) in [(0, 9), (3, 5_000), (5_000, 3), (4_096, 0), (10, usize::MAX)] {
        let routes: [fn(&mut World, Liar); 4] = [
            |world, liar| assert_eq!(liar.0.len(), world.spawn_batch(liar).len()),
            |world, liar| _ = world.spawn_batch(liar.map(|plain| (plain, Loose::default()))),
            |world, liar| _ = Prefab::of(Loose::default()).spawn_batch(world, liar),
            |world, liar| {
                let mut commands = CommandBuffer::new();
                commands.spawn_batch(liar);
                world.apply(&mut commands);
            },
        ];
        for route in routes {
            let mut world = World::new();
            route(&mut world, Liar(0..yielded, promised));
            assert!(world.query::<&Plain>().iter().map(|plain| plain.0).eq(0..yielded));
            assert_eq!(Token::live(), world.query::<&Loose>().count());
        }
    }
}

#[test]
fn an_impossible_capacity_is_refused_before_anything_changes() {
    let mut world = World::new();
    for count in [usize::MAX, usize::MAX / 16, u32::MAX as usize + 1] {
        assert!(world.reserve::<Plain>(count).unwrap_err().to_string().contains("ask for fewer"));
        let message = panic_message(|| world.factory::<Plain>().spawn(count, |_, _| {}).len());
        assert!(message.contains("ask for fewer"));
    }
    assert_eq!((world.spawn(Plain(0)).index(), world.len()), (0, 1));
}
