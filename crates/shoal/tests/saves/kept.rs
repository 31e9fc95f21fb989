//! A build that lacks a mod carries the mod's values through a load and the next save.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{LoadOptions, SaveOptions};

use crate::game::{self, Hit, Hp, Pos, Score, Spark, Stunned, bytes};

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save)]
struct Owes(u8);

fn without_mod(file: &[u8]) -> (World, Vec<String>) {
    let mut world = World::new();
    world.register::<Pos>();
    let report = world.load_with(file, &LoadOptions::new().keep_unknown()).unwrap();
    (world, report.kept().into())
}

#[test]
fn every_kind_of_state_comes_back_through_snapshots_and_forks_too() {
    let mut original = game::played(30).0;
    let hero = original.spawn((Hp(1), Stunned(1), Spark { heat: 0.5, age: 1 }));
    original.send(Hit(hero));
    let (mut world, kept) = without_mod(&bytes(&original));
    assert!(
        ["health", "hit", "score", "spark.heat", "stunned"]
            .iter()
            .all(|it| kept.iter().any(|name| name == it))
    );
    let (file, snapshot) = (bytes(&world), world.snapshot().unwrap());
    assert!(bytes(&world.fork().unwrap()) == file && bytes(&without_mod(&file).0) == file);
    world.load(&bytes(&World::new())[..]).unwrap();
    assert!(bytes(&world) == bytes(&World::new()), "another load keeps nothing of the last");
    world.restore(&snapshot).unwrap();
    assert!(bytes(&world) == file);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("slot");
    assert!(
        world
            .save_in_background(&path, &SaveOptions::new())
            .unwrap()
            .wait()
            .unwrap()
            .left_out()
            .is_empty()
    );
    let mut back = game::world();
    back.load_file(&path).unwrap();
    assert_eq!(back.first_difference(&original).unwrap(), None);
    let hits = |mut hits: EventReader<Hit>| hits.read().map(|hit| hit.0).collect::<Vec<_>>();
    let expected = game::loaded(&bytes(&original)).run_system(hits).unwrap();
    assert!(!expected.is_empty() && back.run_system(hits).unwrap() == expected);
}

#[test]
fn a_kept_link_goes_with_its_target() {
    let mut modded = World::new();
    let [ann, bob, cy] = [(); 3].map(|()| modded.spawn(Hp(1)));
    for (from, to) in [(ann, bob), (ann, cy), (cy, bob)] {
        modded.link(from, to, Owes(to.index() as u8)).unwrap();
    }
    let mut world = without_mod(&bytes(&modded)).0;
    world.despawn(bob).unwrap();
    modded.load(&bytes(&world)[..]).unwrap();
    assert!(
        modded.links::<Owes>().targets(ann).eq([cy]) && modded.links::<Owes>().targets(cy).eq([])
    );
    assert_eq!(modded.links::<Owes>().get(ann, cy), Some(&Owes(2)));
}

#[test]
fn a_scenes_kept_values_are_saved_with_it_and_go_when_it_does() {
    let mut modded = game::world();
    for path in ["a", "b"] {
        modded.load_scene(path, "room").unwrap();
        modded.insert_scene_resource(path, Score(1)).unwrap();
        modded.in_scene(path, |world| world.spawn(Hp(4))).unwrap();
    }
    let (mut world, mut scene) = (without_mod(&bytes(&modded)).0, Vec::new());
    world.unload_scene("a").unwrap();
    world.load_scene("a", "room").unwrap();
    world.save_scene("b", &mut scene).unwrap();
    modded.load(&bytes(&world)[..]).unwrap();
    modded.import_scene("c", &scene[..]).unwrap();
    let scores = ["a", "b", "c"].map(|path| modded.scene_resource::<Score>(path).is_some());
    assert_eq!((scores, modded.query::<&Hp>().count()), ([false, true, true], 2));
}
