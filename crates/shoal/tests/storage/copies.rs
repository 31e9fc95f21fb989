//! What holds of a world holds of it after a restore, a fork or a load.

use serde::{Deserialize, Serialize};
use shoal_ecs::SnapshotError;
use shoal_ecs::prelude::*;
use shoal_ids::{IdPool, Tick};
use shoal_query::Host;

use crate::model::{Loose, LooseWatched, Owned, Plain, Token, Watched, panics};

/// Each builds the world's contents again from a copy.
pub(crate) const REBUILDS: &[fn(&mut World)] = &[
    |world| {
        let snapshot = world.snapshot().unwrap();
        world.clear();
        world.restore(&snapshot).unwrap();
    },
    |world| *world = world.fork().unwrap(),
    #[cfg(feature = "persist")]
    |world| {
        let mut file = Vec::new();
        world.save(&mut file).unwrap();
        world.load(&file[..]).unwrap();
    },
];

#[derive(Relation, Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "persist", relation(save))]
struct Holds(Token);

#[test]
fn a_slot_whose_generations_ran_out_stays_retired() {
    let ends: [fn(&mut World, Entity); 3] = [
        |world, entity| world.despawn(entity).unwrap(),
        |world, _| _ = world.select::<With<Loose>>().despawn(),
        |world, entity| world.run_system(move |mut to: Commands| to.despawn(entity)).unwrap(),
    ];
    for (end, rebuild) in ends.iter().flat_map(|end| REBUILDS.iter().map(move |it| (end, it))) {
        let mut world = World::new();
        let nearly_last = Entity::from_bits(u64::from(u32::MAX - 1) << 32).unwrap();
        let pool = IdPool::from_parts(1, vec![nearly_last]).unwrap();
        world.host_store_mut().adopt_ids(pool, Vec::new(), &[]).unwrap();
        let past = [(); 2].map(|()| {
            let entity = world.spawn(Loose::default());
            rebuild(&mut world);
            end(&mut world, entity);
            rebuild(&mut world);
            entity
        });
        assert_eq!(past.map(Entity::index), [0, 0]);
        assert_eq!(world.spawn(Loose::default()).index(), 1);
        assert!(past.iter().all(|&entity| !world.contains(entity) && !world.has::<Loose>(entity)));
    }
}

#[test]
fn a_rare_reader_is_exact_past_four_billion_ticks() {
    type Either = Or<(Changed<Watched>, Changed<LooseWatched>)>;
    fn look(changed: Query<Entity, Either>, mut seen: ArgMut<Vec<Entity>>) {
        seen.extend(changed.iter());
    }

    for rebuild in REBUILDS {
        let (mut world, mut rare) = (World::new(), Schedule::named("rare"));
        rare.add_systems(look);
        let mut much_later = |world: &mut World| {
            let store = world.host_store_mut();
            store.raise_tick(Tick::new(store.tick().get() + u64::from(u32::MAX)));
            rebuild(world);
            let mut seen = Vec::<Entity>::new();
            rare.run_with(world, &mut seen).unwrap();
            seen
        };
        let [a, b] = [(); 2].map(|()| world.spawn((Watched::default(), LooseWatched(0))));
        assert_eq!(much_later(&mut world), [a, b]);
        world.get_mut::<LooseWatched>(b).unwrap().0 = 1;
        assert_eq!(much_later(&mut world), [b]);
        world.select_entities(&[a]).insert(Watched::default());
        assert_eq!(much_later(&mut world), [a]);
        assert_eq!(much_later(&mut world), []);
    }
}

#[test]
fn a_snapshot_and_a_schedule_tell_another_world_at_the_same_address() {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    schedule.add_systems(|mut query: Query<&mut Plain>| query.for_each(|plain| plain.0 += 1));
    world.spawn(Plain(0));
    schedule.run(&mut world).unwrap();
    let snapshot = world.snapshot().unwrap();

    // Another type now has the first id, and the first table.
    world = World::new();
    let (owned, plain) = (world.spawn(Owned(Token::new(7))), world.spawn(Plain(0)));
    assert_eq!(world.restore(&snapshot), Err(SnapshotError::OtherWorld));
    schedule.run(&mut world).unwrap();
    assert_eq!(world.get::<Owned>(owned).unwrap().0.value(), 7);
    assert_eq!(world.get::<Plain>(plain).unwrap().0, 1);
}

#[test]
fn a_deep_chain_is_copied_moved_and_despawned_with_no_deep_stack() {
    const DEPTH: usize = 100_000;
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch(vec![(); DEPTH]).collect();
    ids.windows(2).for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
    REBUILDS.iter().for_each(|rebuild| rebuild(&mut world));

    let mut other = World::new();
    let root = world.move_entities(&ids[..1], &mut other).unwrap()[&ids[0]];
    assert_eq!((world.len(), other.descendants(root).count()), (0, DEPTH - 1));
    other.run_system(move |mut commands: Commands| commands.despawn(root)).unwrap();
    assert!(other.is_empty());
}

#[test]
fn no_link_names_a_target_that_died_in_bulk() {
    let ends: [fn(&mut World, &mut CommandBuffer, &[Entity]); 3] = [
        |world, _, both| _ = world.select_entities(both).despawn(),
        |_, commands, both| both.iter().for_each(|&target| commands.despawn(target)),
        |_, commands, both| commands.select_entities(both).despawn(),
    ];
    for (end, rebuild) in ends.iter().flat_map(|end| REBUILDS.iter().map(move |it| (end, it))) {
        let (mut world, mut commands) = (World::new(), CommandBuffer::new());
        let [fan, a, other, b] = [(); 4].map(|()| world.spawn(()));
        for target in [a, other, b] {
            world.link(fan, target, Holds(Token::new(1))).unwrap();
            world.link(target, fan, Holds(Token::new(2))).unwrap();
        }
        rebuild(&mut world);
        end(&mut world, &mut commands, &[a, b]);
        world.apply(&mut commands);
        for _ in 0..2 {
            let links = world.links::<Holds>();
            assert!(links.targets(fan).eq([other]) && links.sources(fan).eq([other]));
            rebuild(&mut world);
        }
        drop(world);
        assert_eq!(Token::live(), 0);
    }
}

/// The model does this to components. A token that is dropped twice, or read when dead, panics.
#[test]
fn a_panic_anywhere_in_copying_resources_events_and_links_leaves_the_world_usable() {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    #[cfg_attr(feature = "persist", resource(save))]
    struct Purse(Token);
    #[derive(Event, Clone, Serialize, Deserialize)]
    #[cfg_attr(feature = "persist", event(save))]
    struct Paid(Token);

    fn check(world: &mut World) {
        assert_eq!(world.resource::<Purse>().0.value(), 1);
        let read = |mut paid: EventReader<Paid>| paid.read().all(|paid| paid.0.value() == 2);
        assert!(world.run_system(read).unwrap());
        let links = world.links::<Holds>();
        for source in world.query::<Entity>() {
            assert!(links.sources(source).all(|other| links.get(other, source).is_some()));
            for target in links.targets(source) {
                assert!(world.contains(target) && links.sources(target).any(|it| it == source));
                assert_eq!(links.get(source, target).unwrap().0.value(), 3);
            }
        }
    }

    for rebuild in REBUILDS {
        let survived = (1..).take_while(|&nth| {
            let mut world = World::new();
            let [a, b] = [(); 2].map(|()| world.spawn(Owned::default()));
            world.insert_resource(Purse(Token::new(1)));
            (0..2).for_each(|_| world.send(Paid(Token::new(2))));
            world.link(a, b, Holds(Token::new(3))).unwrap();
            world.link(b, a, Holds(Token::new(3))).unwrap();

            let panicked = panics(nth, || rebuild(&mut world));
            check(&mut world);
            rebuild(&mut world);
            check(&mut world);
            panicked
        });
        assert!(survived.count() >= 7, "each token is copied at least once");
    }
}
