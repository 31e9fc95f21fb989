//! Batching is invisible, and watching changes nothing: row order and future ids depend only on
//! the edits made, not on how they are applied or on what else is in the world.

use fastrand::Rng;
use shoal_ecs::prelude::*;
use shoal_ids::IdPool;
use shoal_query::Host;

use crate::model::{Loose, LooseWatched, Model, Owned, Plain, Step, Tag, Watched};

#[derive(Component, Clone)]
#[component(transient)]
struct Sprite;

#[derive(Relation, Clone)]
struct LooksAt;

struct ByParity;

impl Index for ByParity {
    type Component = LooseWatched;
    type Key = u32;

    fn key(value: &LooseWatched) -> u32 {
        value.0 % 2
    }
}

/// The entities of every chunk and of a sparse set, in visiting order, and the ids to come.
fn order_and_ids(world: &World) -> (Vec<Vec<Entity>>, Vec<Entity>, IdPool) {
    let chunks = world.query::<Entity>().iter_chunks().map(<[_]>::to_vec).collect();
    let sparse = world.query::<Entity>().filter::<With<Loose>>().iter().collect();
    (chunks, sparse, world.host_store().id_pool().clone())
}

/// Now and then adds something that the simulation does not read.
fn watch(world: &mut World, rng: &mut Rng) {
    let all: Vec<Entity> = world.query::<Entity>().iter().collect();
    let every = [1, 3, 40][rng.usize(..3)];
    let some: Vec<_> = all.iter().copied().filter(|_| rng.u8(..every) == 0).collect();
    match rng.u8(..40) {
        0 => world.on_remove::<Sprite>(|_, _, _, _| {}),
        1 => world.on_add::<Plain>(|entity, _, commands| commands.insert(entity, Sprite)),
        2 => world.on_remove::<Tag>(|entity, _, world, commands| {
            if world.contains(entity) {
                commands.remove::<Sprite>(entity);
            }
        }),
        3 => world.on_replace::<Watched>(|_, _, _, _| {}),
        4 | 5 => world.recycle::<Plain>(4, |_| {}),
        // With no room, since the model counts the values that exist.
        6 | 7 => world.recycle::<Owned>(0, |_| {}),
        8..12 => _ = world.select_key::<ByParity>(&0).insert(Sprite),
        12..18 => some.windows(2).for_each(|pair| world.link(pair[0], pair[1], LooksAt).unwrap()),
        18..22 => some.iter().for_each(|&entity| world.insert(entity, Sprite).unwrap()),
        22 => _ = world.select::<With<Sprite>>().remove::<Sprite>(),
        23 => world.shrink(),
        _ => {}
    }
}

#[test]
fn random_edits_leave_one_order_whether_queued_or_not_and_whatever_watches() {
    for (seed, scale, steps) in
        (0..30).map(|seed| (seed, 200, 40)).chain((60..62).map(|seed| (seed, 9_000, 16)))
    {
        let play = |unqueued: bool, watched: bool| {
            let (mut model, mut rng, mut extras) =
                (Model::new(scale), Rng::with_seed(seed), Rng::with_seed(!seed));
            model.unqueued = unqueued;
            let states = (0..steps).map(|_| {
                let step =
                    if rng.bool() { Step::queued(&mut rng) } else { Step::random(&mut rng, false) };
                model.apply(step);
                if watched {
                    watch(model.world_mut(), &mut extras);
                }
                order_and_ids(model.world_mut())
            });
            let states: Vec<_> = states.collect();
            model.finish();
            states
        };
        let one_by_one = play(true, false);
        assert!(play(false, false) == one_by_one, "queued, seed {seed}");
        assert!(play(false, true) == one_by_one, "queued and watched, seed {seed}");
    }
}

#[test]
fn a_fork_drops_observers_and_still_goes_on_as_its_origin_does() {
    let mut world = World::new();
    world.spawn_batch((0..100).map(Plain));
    world.on_remove::<Sprite>(|_, _, _, _| {});
    let [origin, fork] = [world.fork().unwrap(), world].map(|mut world| {
        let mut commands = CommandBuffer::new();
        world.query::<Entity>().iter().step_by(2).for_each(|entity| commands.despawn(entity));
        world.apply(&mut commands);
        order_and_ids(&world)
    });
    assert_eq!(origin, fork);
}

#[test]
fn spawns_into_a_scene_and_prefabs_land_alike_with_an_observer() {
    let play = |observed: bool| {
        let (mut world, mut commands) = (World::new(), CommandBuffer::new());
        if observed {
            world.on_add::<Tag>(|_, _, _| {});
        }
        world.load_scene("level", "level").unwrap();
        let prefab = Prefab::of(Tag).child((), &Prefab::of(Plain(0)).with(Tag));
        for count in [100, 5_000, 40] {
            commands.spawn_batch((0..count).map(Plain));
            world.in_scene("level", |world| world.apply(&mut commands)).unwrap();
            prefab.spawn_batch(&mut world, (0..count).map(|n| (Plain(n), Tag)));
        }
        order_and_ids(&world)
    };
    assert!(play(true) == play(false));
}
