//! Going on after a restore, a load or a fork equals never having stopped.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use shoal_ecs::prelude::*;

use crate::game::{self, Hit, Hp, Pos, bytes, entities, step};

fn trail(world: &mut World, schedule: &mut Schedule, seeds: &[u64]) -> Vec<(Vec<Entity>, Vec<u8>)> {
    let after = |&seed| {
        step(world, schedule, seed);
        (entities(world), bytes(world))
    };
    seeds.iter().map(after).collect()
}

fn presentation() -> Schedule {
    fn draw(query: Query<&Hp, Changed<Hp>>, mut hits: EventReader<Hit>, mut gone: Removed<Hp>) {
        std::hint::black_box(query.count() + hits.read().count() + gone.read().count());
    }
    let mut schedule = Schedule::presentation();
    schedule.add_systems(draw);
    schedule
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_way_of_going_on_equals_the_uninterrupted_run(
        past in vec(any::<u64>(), 0..16),
        future in vec(any::<u64>(), 1..12),
        detour in vec(any::<u64>(), 0..6),
    ) {
        let (mut straight, mut schedule) = (World::new(), game::schedule());
        trail(&mut straight, &mut schedule, &past);
        let expected = trail(&mut straight, &mut schedule, &future);

        // This one also has presentation readers, which must leave no trace.
        let (mut world, mut schedule, mut draw) = (game::world(), game::schedule(), presentation());
        for &seed in &past {
            draw.run(&mut world).unwrap();
            step(&mut world, &mut schedule, seed);
        }
        let (snapshot, save, mut fork) = (world.snapshot()?, bytes(&world), world.fork()?);

        for _ in 0..2 {
            trail(&mut world, &mut schedule, &detour);
            world.restore(&snapshot)?;
            draw.run(&mut world).unwrap();
            prop_assert!(bytes(&world) == save, "the restored world saves differently");
            prop_assert!(trail(&mut world, &mut schedule, &future) == expected, "after a restore");
        }

        world.load(&save[..])?;
        prop_assert!(trail(&mut world, &mut schedule, &future) == expected, "after a load in place");

        let mut fresh = game::loaded(&save);
        prop_assert!(bytes(&fresh) == save, "the loaded world saves differently");
        prop_assert!(trail(&mut fresh, &mut game::schedule(), &future) == expected, "after a load");
        prop_assert!(trail(&mut fork, &mut game::schedule(), &future) == expected, "after a fork");
    }
}

#[test]
fn saved_bytes_do_not_depend_on_the_number_of_threads() {
    let save = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| bytes(&game::played(60).0))
    };
    assert!(save(1) == save(4));
}

#[test]
fn a_churned_world_of_many_chunks_keeps_its_order_and_future_ids() {
    let mut world = game::world();
    let all: Vec<_> = world.spawn_batch((0..14_000).map(|n| (Pos(n as f32, 1.0), Hp(n)))).collect();
    world.select::<()>().matching::<&Hp>(|hp| hp.0 % 3 == 0).despawn();
    world.select_entities(&all[4000..9000]).insert(game::Frozen);
    let mut copies = game::both_options()
        .map(|options| game::loaded(&game::save_with(&world, &options).unwrap()));
    let expected = trail(&mut world, &mut game::schedule(), &[1, 2, 3]);
    for copy in &mut copies {
        assert!(trail(copy, &mut game::schedule(), &[1, 2, 3]) == expected);
    }
}

#[test]
fn a_load_keeps_unsaved_resources_and_kept_queries_and_fires_no_observer() {
    #[derive(Resource)]
    struct Window;

    let mut world = game::world();
    let entity = world.spawn((Hp(1), game::Sprite(1)));
    let save = bytes(&world);
    let mut changed = QueryState::<Entity, Changed<Hp>>::new(&mut world);
    assert_eq!([(); 2].map(|()| changed.query(&world).count()), [1, 0]);
    world.insert_resource(Window);
    world.insert_resource(game::Score(3));
    world.on_add::<Hp>(|_, _, _| panic!("an observer fired"));
    world.on_remove::<Hp>(|_, _, _, _| panic!("an observer fired"));

    world.load(&save[..]).unwrap();
    world.spawn(());
    assert_eq!(changed.query(&world).count(), 1);
    assert!(world.has_resource::<Window>() && !world.has_resource::<game::Score>());
    assert!(!world.has::<game::Sprite>(entity));
}
