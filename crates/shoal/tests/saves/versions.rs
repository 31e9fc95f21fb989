//! Saves outlive the code: types move, change, are renamed and go away.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{LoadOptions, SaveError};

use crate::game::{self, Hit, Hp, Pos, Score, Spark, Stunned, bytes, refusal};

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, version = 3, renamed_from = "health")]
struct Vigour {
    now: f64,
    most: f64,
}

#[derive(Serialize, Deserialize)]
struct VigourV2(f64);

fn saved(bundle: impl Bundle) -> (Vec<u8>, Entity) {
    let mut world = World::new();
    let entity = world.spawn(bundle);
    (bytes(&world), entity)
}

#[test]
fn migrations_chain_across_versions_and_a_rename() {
    let ((save, entity), mut world) = (saved(Hp(7)), World::new());
    world.migrate::<Vigour, VigourV2, _>(2, |old| Vigour { now: old.0, most: 100.0 });
    let error = refusal(&mut world, &save).to_string();
    assert_eq!(error, "`vigour` has no migration from version 1 to 2; add one with `migrate`");
    world.migrate::<Vigour, i32, _>(1, |old| old);
    assert!(matches!(refusal(&mut world, &save), SaveError::BrokenChain { from: 1, .. }));

    world.migrate::<Vigour, i32, _>(1, |old| VigourV2(old.into()));
    assert_eq!(world.load(&save[..]).unwrap().migrated(), ["vigour"]);
    assert_eq!(world.get::<Vigour>(entity), Some(&Vigour { now: 7.0, most: 100.0 }));
    assert!(world.load(&bytes(&world)[..]).unwrap().migrated().is_empty());
}

#[test]
fn resources_events_and_fields_migrate_too() {
    #[derive(Resource, Serialize, Deserialize)]
    #[resource(save = "score", version = 2)]
    struct Points(u64);
    #[derive(Event, Serialize, Deserialize)]
    #[event(save, version = 2, renamed_from = "hit")]
    struct Blow(u32);
    #[derive(Fields)]
    #[component(save, version = 2, renamed_from = "spark")]
    struct Ember {
        heat: f64,
        age: u16,
    }

    let mut old = World::new();
    old.spawn(());
    let entity = old.spawn(Spark { heat: 0.5, age: 9 });
    old.insert_resource(Score(3));
    old.send(Hit(entity));
    let mut world = World::new();
    world.register::<Ember>();
    world.migrate::<Points, Score, _>(1, |old| Points(u64::from(old.0) * 10));
    world.migrate::<Blow, Hit, _>(1, |old| Blow(old.0.index()));
    world.migrate_named("ember.heat", 1, |old: f32| f64::from(old));
    world.migrate_named("ember.age", 1, |old: u16| old);
    world.load(&bytes(&old)[..]).unwrap();

    let ember = world.get::<Ember>(entity).unwrap();
    assert_eq!((*ember.heat, *ember.age, world.resource::<Points>().0), (0.5, 9, 30));
    let read = |mut blows: EventReader<Blow>| blows.read().map(|blow| blow.0).collect::<Vec<_>>();
    assert_eq!(world.run_system(read).unwrap(), [1]);
}

#[test]
fn a_type_may_move_to_another_module_and_change_its_storage() {
    mod moved {
        use super::*;

        #[derive(Component, Serialize, Deserialize)]
        #[component(save, sparse, tracked)]
        pub(super) struct Pos(pub(super) f32, f32);
        #[derive(Component, Serialize, Deserialize)]
        #[component(save)]
        pub(super) struct Stunned(pub(super) u8);
    }
    let ((save, entity), mut world) = (saved((Pos(1.5, 0.0), Stunned(4))), World::new());
    world.register::<(moved::Pos, moved::Stunned)>();
    world.on_add::<moved::Stunned>(|_, _, _| panic!("an observer fired"));
    world.load(&save[..]).unwrap();
    world.spawn(());
    let (pos, stunned) = world.query::<(&moved::Pos, &moved::Stunned)>().get(entity).unwrap();
    assert_eq!((pos.0, stunned.0), (1.5, 4));
}

#[test]
fn an_unknown_type_is_named_or_skipped() {
    let mut old = World::new();
    let entity = old.spawn((Pos(1.0, 2.0), Hp(1), Stunned(1)));
    old.insert_resource(Score(1));
    old.send(Hit(entity));
    let (save, mut world) = (bytes(&old), World::new());
    world.register::<Pos>();
    assert!(
        matches!(refusal(&mut world, &save), SaveError::UnknownType { name, .. } if name == "health")
    );
    let report = world.load_with(&save[..], &LoadOptions::new().skip_unknown()).unwrap();
    assert_eq!(report.skipped(), ["health", "hit", "score", "stunned"]);
    assert_eq!(world.get::<Pos>(entity), Some(&Pos(1.0, 2.0)));
}

#[test]
fn two_types_under_one_name_are_refused() {
    #[derive(Resource, Serialize, Deserialize)]
    #[resource(save = "health")]
    struct Rival;

    let clashes: [fn(&mut World); 2] =
        [|world| world.register::<Rival>(), |world| world.register::<Vigour>()];
    for clash in clashes {
        let mut world = game::world();
        let save = bytes(&world);
        clash(&mut world);
        let results = [
            world.save(Vec::new()).map(drop),
            world.load(&save[..]).map(drop),
            world.checksum().map(drop),
        ];
        for result in results {
            assert!(matches!(result, Err(SaveError::NameClash { name, .. }) if name == "health"));
        }
    }
}

#[test]
fn resources_events_fields_and_links_follow_edits_with_no_version() {
    #[derive(Resource, Serialize, Deserialize)]
    #[resource(save = "score")]
    struct Points(i64);
    #[derive(Event, Serialize, Deserialize)]
    #[event(save = "hit")]
    struct Blow(Entity, #[serde(default)] u8);
    #[derive(Fields)]
    #[component(save = "spark")]
    struct Ember {
        age: i32,
        heat: f64,
    }
    #[derive(Relation, Clone, Serialize, Deserialize)]
    #[relation(save)]
    struct Owes {
        coins: u8,
        since: u8,
    }
    #[derive(Relation, Clone, Serialize, Deserialize)]
    #[relation(save = "owes")]
    struct Debt {
        coins: i16,
    }

    let (mut old, mut world) = (World::new(), World::new());
    let [ann, bob] = [(); 2].map(|()| old.spawn(Spark { heat: 0.5, age: 9 }));
    old.insert_resource(Score(3));
    old.send(Hit(bob));
    old.link(ann, bob, Owes { coins: 7, since: 1 }).unwrap();
    world.register::<(Points, Blow, Ember, Debt)>();
    assert_eq!(world.load(&bytes(&old)[..]).unwrap().dropped_fields(), ["owes[].data.since"]);

    let ember = world.get::<Ember>(ann).unwrap();
    assert_eq!((*ember.heat, *ember.age, world.resource::<Points>().0), (0.5, 9, 3));
    assert_eq!(world.links::<Debt>().get(ann, bob).unwrap().coins, 7);
    let read =
        |mut blows: EventReader<Blow>| blows.read().map(|it| (it.0, it.1)).collect::<Vec<_>>();
    assert_eq!(world.run_system(read).unwrap(), [(bob, 0)]);
}
