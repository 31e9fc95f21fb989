//! Adding a save, or a selection, to a world under new ids.

use shoal_ecs::prelude::*;
use shoal_ecs::{SaveError, SaveOptions};

use crate::forge;
use crate::game::{self, Hp, Score, Stunned, Target, bytes};

fn selection(world: &World, entities: &[Entity]) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.save_entities(entities, &mut bytes, &SaveOptions::new()).unwrap();
    bytes
}

#[test]
fn inner_references_follow_and_the_others_stay_dead() {
    let mut source = World::new();
    let [recycled, dead, left_out] = [(); 3].map(|()| source.spawn(Hp(0)));
    source.despawn(recycled).unwrap();
    let heir = source.spawn((Hp(7), Stunned(2)));
    assert_eq!(heir.index(), recycled.index());
    let holders = [heir, recycled, dead, left_out].map(|to| source.spawn(Target(to)));
    source.despawn(dead).unwrap();
    let save = selection(&source, &[&holders[..], &[heir, heir, dead]].concat());

    // Bystanders hold the very ids that the stale references name.
    let mut world = game::world();
    world.spawn_batch((0..10).map(Hp));
    let ids = world.import(&save[..]).unwrap();
    assert_eq!((ids.len(), world.len(), ids.get(left_out)), (5, 15, None));
    let [to_heir, others @ ..] =
        holders.map(|old| world.get::<Target>(ids.get(old).unwrap()).unwrap().0);
    assert_eq!(Some(to_heir), ids.get(heir));
    assert_eq!(
        (world.get::<Hp>(to_heir), world.get::<Stunned>(to_heir)),
        (Some(&Hp(7)), Some(&Stunned(2)))
    );
    assert_eq!(others, [Entity::PLACEHOLDER; 3]);
    assert!(matches!(game::refusal(&mut world, &save), SaveError::Partial));
}

#[test]
fn an_import_counts_as_spawning_and_leaves_resources_alone() {
    let mut source = World::new();
    source.spawn_batch((0..5000).map(Hp));
    source.insert_resource(Score(1));
    let mut world = game::world();
    world.on_add::<Hp>(|entity, _, commands| commands.insert(entity, Stunned(0)));
    for total in [5000, 10_000] {
        let ids = world.import(&bytes(&source)[..]).unwrap();
        assert!(ids.iter().all(|(old, new)| world.get::<Hp>(new) == source.get::<Hp>(old)));
        assert_eq!(world.query::<(&Hp, &Stunned)>().count(), total);
    }
    assert!(!world.has_resource::<Score>());
}

#[test]
fn an_import_that_repeats_an_id_adds_nothing() {
    let tables = [forge::table(&[(0, 1)], &[]), forge::table(&[(0, 1)], &[("health", &[2])])];
    let mut world = game::world();
    assert!(world.import(&forge::save(&forge::body(1, &[], &tables.concat(), &[]))[..]).is_err());
    assert_eq!((world.len(), world.spawn(())), (0, World::new().spawn(())));
}

#[test]
fn a_map_whose_keys_are_outside_the_save_imports_one_way() {
    #[derive(Component, serde::Serialize, serde::Deserialize)]
    #[component(save)]
    struct Scores(#[entity] std::collections::HashMap<Entity, u32>);

    let mut source = World::new();
    let scores = Scores(source.spawn_batch((0..8).map(Hp)).zip(0..).collect());
    let board = source.spawn(scores);
    let save = selection(&source, &[board]);
    for _ in 0..20 {
        let mut host = World::new();
        host.register::<Scores>();
        let board = host.import(&save[..]).unwrap().get(board).unwrap();
        assert_eq!(host.get::<Scores>(board).unwrap().0, [(Entity::PLACEHOLDER, 7)].into());
    }
}
