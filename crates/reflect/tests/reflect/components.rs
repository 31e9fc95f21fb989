//! Components and their fields.

use std::collections::HashMap;
use std::num::NonZeroU8;

use glam::{Mat3, Quat, Vec3, vec3};
use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::{Component, Fields};
use shoal_reflect::{ReflectErrorKind, Types, Value};
use shoal_reg::{Register, World};

use crate::json;

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Slot {
    #[serde(alias = "amount")]
    count: u8,
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Mode {
    Idle,
    Walk { speed: f32 },
    Chase(Entity),
}

#[derive(Component, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[component(save)]
struct Hero {
    slots: Vec<Slot>,
    prices: HashMap<String, u32>,
    mode: Mode,
    #[entity]
    friend: Option<Entity>,
    pet: Option<Slot>,
    #[serde(skip)]
    cache: u32,
}

#[derive(Component, Serialize, Deserialize, Clone, Debug, Default, PartialEq)]
#[component(reflect)]
struct Transform {
    at: Vec3,
    turn: Quat,
    skew: Mat3,
}

#[derive(Fields)]
#[component(save)]
struct Body {
    at: Vec3,
    mass: f32,
    owner: Option<u8>,
}

fn setup() -> (World, Types, Entity) {
    let mut world = World::new();
    let (slots, prices) = (vec![Slot { count: 1 }; 3], [("iron ore".into(), 4)].into());
    let hero =
        Hero { slots, prices, mode: Mode::Walk { speed: 2.0 }, friend: None, pet: None, cache: 7 };
    let hero =
        world.spawn((hero, Transform::default(), Body { at: Vec3::ONE, mass: 5.0, owner: None }));
    let types = Types::of(&world);
    (world, types, hero)
}

#[test]
fn each_kind_of_field_is_written_and_read_back() {
    let (mut world, types, hero) = setup();
    for (path, given, read) in [
        ("Hero.slots[2].count", Value::from(9), "9"),
        ("Hero.slots[1].amount", 8.0.into(), "8"),
        ("Hero.prices[\"iron ore\"]", 5.into(), "5"),
        ("Hero.prices.gem", 90.into(), "90"),
        ("Hero.mode.Walk.speed", 3.into(), "3.0"),
        ("Hero.mode", json(r#""Idle""#), "Idle"),
        ("Hero.mode", json(r#"{"Chase": "0v1"}"#), "Chase(0v1)"),
        ("Hero.friend", hero.into(), "Some(0v1)"),
        ("Hero.pet", json(r#"{"count": 1}"#), "Some((count: 1))"),
        ("Hero.pet.count", 2.into(), "2"),
        ("Hero.pet", json("null"), "None"),
        ("Transform.at", json("[1, 2, 3]"), "[1.0, 2.0, 3.0]"),
        ("Transform.at.y", 0.1.into(), "0.1"),
        ("Transform.turn.w", (-1).into(), "-1.0"),
        ("Transform.skew[8]", 4.into(), "4.0"),
        ("Body.at.z", 6.into(), "6.0"),
        ("Body.owner", 3.into(), "Some(3)"),
    ] {
        let field = types.field(path).unwrap();
        field.set(&mut world, hero, given).unwrap();
        assert_eq!(field.get(&world, hero).unwrap().to_string(), read, "{path}");
    }
    let typed = world.get::<Hero>(hero).unwrap();
    assert_eq!(typed.slots, [1, 8, 9].map(|count| Slot { count }));
    assert_eq!(
        (&typed.mode, typed.friend, typed.prices.len()),
        (&Mode::Chase(hero), Some(hero), 2)
    );
    assert_eq!(typed.cache, 0, "a write resets what serde skips");
    assert_eq!(world.get::<Transform>(hero).unwrap().at, vec3(1.0, 0.1, 3.0));
    assert_eq!(*world.get::<Body>(hero).unwrap().at, vec3(1.0, 1.0, 6.0));
}

#[test]
fn a_bad_name_path_or_value_changes_nothing() {
    use ReflectErrorKind::*;
    let (mut world, types, hero) = setup();
    let before = world.checksum().unwrap();
    for (path, value, kind, nearest) in [
        ("Heor.slots", json("[]"), UnknownName, Some("Hero")),
        ("Hero.slots[0].cuont", 1.into(), BadPath, Some("count")),
        ("Hero.mode.walk.speed", 1.into(), BadPath, Some("Walk")),
        ("Hero.slots.first", 1.into(), BadPath, None),
        ("Transform.at.w", 1.into(), BadPath, None),
        ("Hero.slots[3].count", 1.into(), Absent, None),
        ("Hero.mode.Chase", hero.into(), Absent, None),
        ("Hero.pet.count", 1.into(), Absent, None),
        ("Hero.slots[0].count", 256.into(), BadValue, None),
        ("Hero.slots[0]", json(r#"{"count": 1, "conut": 2}"#), BadValue, Some("count")),
        ("Hero.friend", 3.into(), BadValue, None),
        ("Body.mass", "heavy".into(), BadValue, None),
        ("Body", json(r#"{"at": [9, 9, 9], "mas": 1}"#), BadValue, Some("mass")),
        ("Body", json(r#"{"at": [9, 9, 9]}"#), BadValue, None),
    ] {
        let error = types.field(path).and_then(|it| it.set(&mut world, hero, value)).unwrap_err();
        assert_eq!((error.kind(), error.nearest()), (kind, nearest), "{path}: {error}");
    }
    assert_eq!((world.checksum().unwrap(), world.get::<Hero>(hero).unwrap().cache), (before, 7));

    let count = types.field("Hero.slots[2].count").unwrap();
    let error = count.set(&mut world, hero, -1).unwrap_err();
    assert_eq!(error.to_string(), "at `Hero.slots[2].count`: expected u8, found integer `-1`");
    let bare = world.spawn(());
    assert_eq!(count.set(&mut world, bare, 1).unwrap_err().kind(), Absent);
    world.despawn(bare).unwrap();
    assert_eq!(count.get(&world, bare).unwrap_err().kind(), NoSuchEntity);
    assert_eq!(count.read(&world, bare), None);
}

#[test]
fn a_fields_struct_is_one_component() {
    #[derive(Fields)]
    #[component(reflect)]
    struct Pair(u8, f32);

    let (mut world, mut types, hero) = setup();
    world.register::<Pair>();
    types.refresh(&world);
    let listed = types.components_of(&world, hero).unwrap();
    assert!(listed.iter().map(|it| it.name()).eq(["Body", "Hero", "Transform"]));

    let (body, pair) = (types.component("body").unwrap(), types.component("Pair").unwrap());
    assert_eq!(
        body.shape().to_string(),
        "Body { at: Vec3(f32, f32, f32), mass: f32, owner: Option<u8> }"
    );
    assert_eq!(body.field("mass").unwrap().columns(), &body.ids()[1..2]);
    body.insert(&mut world, hero, json(r#"{"mass": 2, "at": [0, 0, 0]}"#)).unwrap();
    assert_eq!(*world.get::<Body>(hero).unwrap().mass, 2.0);
    body.remove(&mut world, hero).unwrap();
    assert!(body.ids().iter().all(|&id| !world.has_by_id(hero, id)));

    pair.insert(&mut world, hero, json("[1, 2]")).unwrap();
    pair.set(&mut world, hero, "1", 3).unwrap();
    assert_eq!(pair.get(&world, hero, "").unwrap().to_string(), "[1, 3.0]");
}

#[test]
fn an_unknown_part_is_checked_when_a_value_arrives() {
    #[derive(Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Effect {
        Burn {
            #[serde(default)]
            heat: u8,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            fuel: Option<u8>,
        },
    }
    #[derive(Component, Serialize, Deserialize)]
    #[component(reflect)]
    struct Spell {
        effect: Effect,
    }

    let mut world = World::new();
    let wand = world.spawn(Spell { effect: Effect::Burn { heat: 1, fuel: None } });
    let types = Types::of(&world);
    let spell = types.component("Spell").unwrap();
    assert_eq!(spell.shape().to_string(), "Spell { effect: _ }");

    spell.set(&mut world, wand, "effect.heat", 5).unwrap();
    spell.set(&mut world, wand, "effect.fuel", ()).unwrap();
    assert!(spell.set(&mut world, wand, "effect.heat", "much").is_err());
    assert_eq!(spell.set(&mut world, wand, "effect.haet", 6).unwrap_err().nearest(), Some("heat"));
    assert_eq!(spell.get(&world, wand, "effect.heat"), Ok(5.into()));
}

#[test]
fn an_example_uses_defaults_and_is_valid() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(reflect)]
    struct Gun {
        barrels: NonZeroU8,
        #[serde(default = "six")]
        rounds: u8,
        mode: Mode,
    }
    fn six() -> u8 {
        6
    }

    let (mut world, mut types, hero) = setup();
    world.register::<Gun>();
    types.refresh(&world);
    for component in types.components() {
        component.insert(&mut world, hero, component.example().unwrap()).unwrap();
    }
    let gun = types.component("Gun").unwrap().get(&world, hero, "").unwrap();
    assert_eq!(gun.to_string(), "(barrels: 1, rounds: 6, mode: Idle)");
}

#[test]
fn a_handle_of_another_world_is_refused() {
    let (_, types, _) = setup();
    let mut other = World::new();
    let stranger = other.spawn(Transform::default());
    let error = types.component("Hero").unwrap().remove(&mut other, stranger).unwrap_err();
    assert!(error.kind() == ReflectErrorKind::Refused && other.has::<Transform>(stranger));
}
