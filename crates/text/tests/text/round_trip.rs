//! What is written reads back.

use std::collections::{BTreeMap, HashMap, HashSet};

use fastrand::Rng;
use glam::{Quat, vec2};
use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_reflect::{Types, Value};
use shoal_reg::{Disabled, IncludeDisabled, Name, Register, World};
use shoal_text::{Format, LevelInstance, Loader, Writer};

use crate::game::{self, Body, Boss, Hp, Married, Owes, Plan, Pos, Rules, Secret, load};

const FORMATS: [Format; 2] = [Format::Ron, Format::Json];

/// Tells an entity's twin in another world.
#[derive(Component, Serialize, Deserialize)]
#[component(reflect)]
struct Id(u32);

#[derive(Serialize, Deserialize, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Side {
    None,
    #[serde(rename = "far-left", alias = "Edge")]
    Left,
}

#[derive(Serialize, Deserialize)]
enum Shape {
    Line(f32, f64),
    Dot(()),
    Empty {},
}

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Odd {
    numbers: (i8, u64, i64, u128, i128),
    text: (String, char),
    turn: Quat,
    maybe: [Option<Option<()>>; 3],
    shapes: Vec<Shape>,
    by_entity: HashMap<Entity, (bool,)>,
    by_pair: BTreeMap<(u8, bool), Side>,
    by_side: BTreeMap<Side, BTreeMap<i16, f32>>,
    set: HashSet<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Loose {
    Aim { at: Entity, side: Side },
    Number(f32),
    Words(BTreeMap<String, Option<i8>>),
}

#[derive(Component, Serialize, Deserialize)]
#[component(reflect)]
struct Unknown {
    loose: Loose,
    #[serde(flatten)]
    hp: Hp,
}

fn world() -> World {
    let mut world = game::world();
    world.register::<(Id, Odd, Unknown)>();
    world
}

fn read(text: &str, format: Format) -> (World, LevelInstance) {
    let (mut world, name) = (world(), format!("a.{format:?}"));
    let level = Loader::from_memory([(&name, text)]).read(&mut world, &name);
    let instance =
        level.unwrap_or_else(|error| panic!("{error}\n{text}")).spawn(&mut world).unwrap();
    (world, instance)
}

fn f32(rng: &mut Rng) -> f32 {
    let special = [-0.0, f32::NAN, -f32::NAN, f32::INFINITY, f32::MAX, 1e-45, 7.038531e-26, 0.1];
    Some(f32::from_bits(rng.u32(..)))
        .filter(|it| it.is_finite() && rng.bool())
        .unwrap_or_else(|| rng.choice(special).unwrap())
}

fn f64(rng: &mut Rng) -> f64 {
    Some(f64::from_bits(rng.u64(..)))
        .filter(|it| it.is_finite() && rng.bool())
        .unwrap_or_else(|| f32(rng).into())
}

fn text(rng: &mut Rng) -> String {
    let pieces = ["\r\n", "\"", "\\", "$entity", "-", "/", "é", "🐟", "\0", "'", "e1", "\u{feff}"];
    (0..rng.u8(..3)).map(|_| rng.choice(pieces).unwrap()).collect()
}

fn odd(rng: &mut Rng, any: &[Entity]) -> Odd {
    Odd {
        numbers: (rng.i8(..), rng.u64(..), rng.i64(..), rng.u128(..), rng.i128(..)),
        text: (text(rng), text(rng).chars().next().unwrap_or_else(|| rng.char(..))),
        turn: Quat::from_array([(); 4].map(|()| f32(rng))),
        maybe: [None, Some(None), Some(Some(()))],
        shapes: vec![Shape::Line(f32(rng), f64(rng)), Shape::Dot(()), Shape::Empty {}],
        by_entity: (0..3).map(|_| (any[rng.usize(..any.len())], (rng.bool(),))).collect(),
        by_pair: [((rng.u8(..), true), Side::Left), ((0, false), Side::None)].into(),
        by_side: [(Side::Left, [(rng.i16(..), f32(rng))].into()), (Side::None, [].into())].into(),
        set: (0..4).map(|_| text(rng)).collect(),
    }
}

fn generated(seed: u64) -> World {
    let (mut world, rng) = (world(), &mut Rng::with_seed(seed));
    let all: Vec<_> = world.spawn_batch((0..20).map(Id)).collect();
    let mana = Types::of(&world).component("mod.mana").unwrap().clone();
    world.insert_resource(Rules { lives: rng.u8(..), start: Some(all[rng.usize(..20)]) });
    for _ in 0..100 {
        let [entity, other] = [(); 2].map(|()| all[rng.usize(..20)]);
        match rng.u8(..14) {
            0 => _ = world.insert(entity, odd(rng, &all)),
            1 => _ = world.insert(entity, (Pos(vec2(f32(rng), f32(rng))), Boss)),
            2 => _ = world.insert(entity, Body { mass: f32(rng), drag: f64(rng) }),
            3 => _ = world.insert(entity, Plan::Walk { speed: f32(rng), to: Some(other) }),
            4 => _ = world.insert(entity, (Name::new(text(rng)), Disabled)),
            5 => _ = mana.insert(&mut world, entity, Value::from_fields([("source", other)])),
            6 | 7 => _ = world.link(entity, other, Owes(rng.u32(..))),
            8 => _ = world.link(entity, other, Married),
            9 | 10 => _ = world.set_parent(entity, other),
            11 if rng.u8(..3) == 0 => _ = world.despawn(entity),
            _ => {
                let words = Loose::Words([(text(rng), None), (text(rng), Some(-1))].into());
                let number = Loose::Number(f32(rng));
                let loose = rng.choice([Loose::Aim { at: other, side: Side::Left }, number, words]);
                _ = world
                    .insert(entity, Unknown { loose: loose.unwrap(), hp: Hp { now: 1, max: 2 } });
            }
        }
    }
    world
}

/// All that the world holds, with each handle replaced by one that its `Id` gives.
fn canonical(world: &World) -> Value {
    let types = Types::of(world);
    let by_id = |it| {
        world
            .get::<Id>(it)
            .map_or(Entity::PLACEHOLDER, |id| Entity::from_bits(1 << 32 | u64::from(id.0)).unwrap())
    };
    let mut all: Vec<_> = world.query::<Entity>().filter::<IncludeDisabled>().iter().collect();
    all.sort_by_key(|&it| by_id(it));
    let mut values = vec![types.resource("Rules").unwrap().get(world, "").unwrap()];
    for entity in all {
        for component in types.components_of(world, entity).unwrap() {
            values.extend([component.name().into(), component.get(world, entity, "").unwrap()]);
        }
        for kind in ["Owes", "Married"].map(|name| types.link(name).unwrap()) {
            let link = |to: Entity| [to.into(), kind.get(world, entity, to, "").unwrap()];
            values.extend(kind.targets(world, entity).flat_map(link));
        }
        values.push(world.children(entity).collect::<Vec<_>>().into());
    }
    for value in &mut values {
        value.map_entities(&mut |it| by_id(it));
        if let Value::Struct(fields) = value
            && let Some((_, Value::Map(entries))) = fields.iter_mut().find(|it| it.0 == "by_entity")
        {
            entries.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        }
    }
    Value::List(values)
}

#[test]
fn a_generated_world_survives_in_both_formats() {
    for (seed, format) in (0..40).flat_map(|seed| FORMATS.map(|format| (seed, format))) {
        let world = generated(seed);
        let text = Writer::world(&world).write(format).unwrap();
        assert_eq!(
            text,
            Writer::world(&generated(seed)).write(format).unwrap(),
            "hash order shows"
        );
        let (before, after) = (canonical(&world), canonical(&read(&text, format).0));
        assert!(before.total_cmp(&after).is_eq(), "seed {seed}, {format:?}:\n{before}\n{after}");
    }
}

#[test]
fn a_world_with_the_same_handles_has_the_same_checksum_and_text() {
    let (mut world, rng) = (world(), &mut Rng::with_seed(1));
    let all: Vec<_> = world.spawn_batch([(); 100]).collect();
    all.iter().for_each(|&entity| world.insert(entity, odd(rng, &all)).unwrap());
    for format in FORMATS {
        let text = Writer::world(&world).write(format).unwrap();
        let (copy, _) = read(&text, format);
        assert_eq!(copy.checksum().unwrap(), world.checksum().unwrap());
        assert_eq!(Writer::world(&copy).write(format).unwrap(), text);
    }
}

#[test]
fn a_long_chain_of_children_reads_back() {
    let mut world = world();
    let all: Vec<_> = world.spawn_batch((0..2000).map(Id)).collect();
    all.windows(2).for_each(|pair| world.set_parent(pair[1], pair[0]).unwrap());
    for format in FORMATS {
        let (copy, level) = read(&Writer::world(&world).write(format).unwrap(), format);
        assert!(
            copy.descendants(level.entities()[0])
                .map(|it| copy.get::<Id>(it).unwrap().0)
                .eq(1..2000)
        );
    }
}

#[test]
fn a_selection_is_written_plainly_and_keeps_its_labels() {
    let text = r#"(entities: [(label: "out"), (label: "hero", components: {"Plan": Guard("out"), "Pos": ((1, 0.1))},
        links: {"Owes": {"out": (1)}}, children: [(components: {"Hp": (now: 1)})])])"#;
    let (mut world, level) = load(&[("a.ron", text)]).unwrap();
    world.insert(level.entities()[1], Secret).unwrap();
    let mut writer =
        Writer::entities(&world, level.entities()[1..].iter().copied()).labels_of(&level);
    let expected = r#"(
    version: 1,
    entities: [
        (
            label: "hero",
            components: {
                "Plan": Guard("-2"),
                "Pos": ((1.0, 0.1)),
            },
            children: [
                (
                    components: {
                        "Hp": (
                            now: 1,
                            max: 10,
                        ),
                    },
                ),
            ],
        ),
    ],
)
"#;
    assert_eq!(writer.write(Format::Ron).unwrap(), expected);
    assert!(writer.skipped().eq(["Secret"]));
}

#[test]
fn a_scene_is_written_with_its_own_resources() {
    let mut world = world();
    world.spawn(Boss);
    world.insert_resource(Rules { lives: 1, start: None });
    world.load_scene("cave", "room").unwrap();
    let bat = world.in_scene("cave", |world| world.spawn(Id(7))).unwrap();
    world.insert_scene_resource("cave", Rules { lives: 2, start: Some(bat) }).unwrap();

    let (copy, level) =
        read(&Writer::scene(&world, "cave").write(Format::Json).unwrap(), Format::Json);
    assert_eq!(
        (copy.len(), copy.resource::<Rules>()),
        (1, &Rules { lives: 2, start: Some(level.entities()[0]) })
    );
    assert!(Writer::scene(&world, "cove").write(Format::Ron).is_err());
}

#[test]
fn a_mistake_within_an_unknown_part_is_refused_too() {
    for (value, reason) in [
        (r#"{"loose": 1, "now": 1, "mxa": 2}"#, "did you mean `max`?"),
        (r#"{"loose": {"a": Left}, "now": 1}"#, "in quotes"),
        (r#"{"loose": true, "now": 1}"#, "did not match any variant"),
    ] {
        let text = format!("(entities: [(components: {{\"Unknown\": {value}}})])");
        let error = Loader::from_memory([("a.ron", text)]).read(&mut world(), "a.ron").unwrap_err();
        assert!(error.message().contains(reason) && error.position().is_some(), "{error}");
    }
}
