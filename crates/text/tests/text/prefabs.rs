//! Prefabs, includes and scenes.

use shoal_text::{Loader, TextErrorKind};

use crate::game::{self, Bag, Hp, Owes, Plan, Purse, Rules, load, shown};

const UNIT: (&str, &str) = (
    "unit.ron",
    r#"(label: "unit", components: {"Hp": (now: 5, max: 5), "Pos": ((1, 1)), "Boss": ()},
        links: {"Owes": {"shield": (1)}},
        children: [(label: "shield", components: {"Plan": Walk(speed: 1, to: "unit")})])"#,
);
const KNIGHT: (&str, &str) = (
    "knight.json",
    r#"{"extends": "unit.ron", "components": {"Hp": {"max": 9}}, "remove": ["Boss"],
        "overrides": {"shield": {"Plan": {"Walk": {"speed": 2}}}},
        "children": [{"label": "horse", "components": {"Plan": {"Guard": "shield"}}}]}"#,
);

#[test]
fn each_placement_has_its_own_entities_and_overrides() {
    let level = r#"(entities: [
        (prefab: "knight.json"),
        (label: "ann", prefab: "knight.json", components: {"Hp": (now: 1), "Pos.y": 7},
            links: {"Owes": {"bob/horse": (2)}}, children: [(components: {"Name": "squire"})]),
        (label: "bob", prefab: "knight.json", overrides: {"horse": {"Plan": Guard("ann/shield")}}),
    ])"#;
    let (world, level) = load(&[("a.ron", level), UNIT, KNIGHT]).unwrap();
    let [first, ann, bob] =
        [level.entities()[0], level.entity("ann").unwrap(), level.entity("bob").unwrap()];
    assert_eq!(world.len(), 10);
    assert_eq!(shown(&world, first), "Hp (now: 5, max: 9), Pos [1.0, 1.0]");
    assert_eq!(shown(&world, ann), "Hp (now: 1, max: 9), Pos [1.0, 7.0]");

    let children = [first, ann, bob].map(|it| world.children(it).collect::<Vec<_>>());
    for (knight, children) in [first, ann, bob].into_iter().zip(&children) {
        assert_eq!(
            world.get::<Plan>(children[0]),
            Some(&Plan::Walk { speed: 2.0, to: Some(knight) })
        );
    }
    assert_eq!(world.get::<Plan>(children[0][1]), Some(&Plan::Guard(children[0][0])));
    assert_eq!(world.get::<Plan>(children[2][1]), Some(&Plan::Guard(children[1][0])));
    assert_eq!(world.names().get(children[1][2]), Some("squire"));
    assert!(world.links::<Owes>().targets(bob).eq([children[2][0]]));
    assert!(world.links::<Owes>().targets(ann).eq([children[2][1]]));
    assert_eq!((level.entity("ann/unit"), level.entity("shield")), (Some(ann), None));
}

#[test]
fn a_path_leads_through_a_field_that_was_left_to_its_default() {
    let (world, level) =
        load(&[("a.ron", r#"(entities: [(components: {"Bag.purse.gold": 3})])"#)]).unwrap();
    assert_eq!(world.get::<Bag>(level.entities()[0]).unwrap().purse, Purse { gold: 3, silver: 0 });
}

#[test]
fn a_prefab_is_spawned_by_itself_many_times() {
    let mut world = game::world();
    let knight =
        Loader::from_memory([UNIT, KNIGHT]).read_prefab(&mut world, "knight.json").unwrap();
    let [one, two] = [(); 2].map(|()| knight.spawn(&mut world).unwrap());
    assert_eq!(world.get::<Hp>(two.entities()[0]), Some(&Hp { now: 5, max: 9 }));
    assert_eq!(world.parent(one.entity("horse").unwrap()), Some(one.entities()[0]));
    assert_eq!(world.len(), 6);
}

#[test]
fn includes_share_labels_and_each_counts_once() {
    let (world, level) = load(&[
        ("a.ron", r#"(include: ["b.ron", "c.ron"], resources: {"Rules": (lives: 9)}, entities: [(label: "hero")])"#),
        ("b.ron", r#"(include: ["c.ron"])"#),
        ("c.ron", r#"(resources: {"Rules": (lives: 1, start: "hero")}, entities: [()])"#),
    ])
    .unwrap();
    assert_eq!(
        (world.len(), world.resource::<Rules>()),
        (2, &Rules { lives: 9, start: level.entity("hero") })
    );
}

#[test]
fn a_cycle_shows_its_chain() {
    let error = load(&[
        ("a.ron", r#"(entities: [(prefab: "b.ron")])"#),
        ("b.ron", r#"(extends: "c.ron")"#),
        ("c.ron", r#"(children: [(prefab: "b.ron")])"#),
    ])
    .unwrap_err();
    assert_eq!(error.kind(), TextErrorKind::Cycle);
    assert_eq!(
        error.to_string(),
        "c.ron:1:22: at `children[0].prefab`: the files form a cycle: a.ron -> b.ron -> c.ron -> b.ron"
    );
}

#[test]
fn a_level_in_a_scene_goes_with_it() {
    let mut world = game::world();
    let text = r#"(resources: {"Rules": (lives: 2)}, entities: [(prefab: "unit.ron")])"#;
    let level = Loader::from_memory([("a.ron", text), UNIT]).read(&mut world, "a.ron").unwrap();
    world.load_scene("cave", "room").unwrap();
    let mut cave = world.in_scene("cave", |world| level.spawn(world)).unwrap().unwrap();
    assert!(!world.has_resource::<Rules>() && world.scene_resource::<Rules>("cave").is_some());
    assert_eq!(world.parent(cave.entities()[1]), Some(cave.entities()[0]));

    let larger = Loader::from_memory([("a.ron", "(entities: [(), (), ()])")])
        .read(&mut world, "a.ron")
        .unwrap();
    cave.update(&mut world, &larger).unwrap();
    assert_eq!(world.len(), 3);
    world.unload_scene("cave").unwrap();
    world.load_scene("cave", "room").unwrap();
    assert_eq!(cave.update(&mut world, &level).unwrap_err().kind(), TextErrorKind::World);
    assert!(world.is_empty());
}
