//! Levels as text: reading, spawning, writing back and reloading.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_reflect::{Definition, FieldType};
use shoal_text::{Format, Level, Loader, TextLimits, Writer};

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save)]
#[serde(default)]
struct Unit {
    at: (f32, f64),
    hp: u8,
    wide: i128,
    mark: Option<Option<char>>,
    bag: BTreeMap<String, Vec<u16>>,
    grid: BTreeMap<(i8, bool), ()>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
enum Plan {
    Rest,
    Guard(Entity),
    Then { wait: f32, next: Box<Plan> },
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(reflect)]
#[serde(tag = "kind")]
enum Spell {
    Bolt { at: Entity, power: Option<f32> },
    Ward,
}

#[derive(Fields)]
#[component(save)]
struct Body {
    mass: f32,
    owner: Option<Entity>,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Lives(u8);

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(save)]
struct Owes(u32);

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(save, symmetric, exclusive)]
struct Wed;

fn world() -> World {
    let mut world = World::new();
    world.register::<(Unit, Plan, Spell, Body, Lives, Owes, Wed)>();
    let mana = Definition::new("Mana").field("now", FieldType::F32, 1);
    mana.field("from", "[entity]".parse().unwrap(), ()).define(&mut world).unwrap();
    world
}

/// Up to four files with a `|` between them: a level, its next version, and two more that they can name.
///
/// A file that starts with `{` is JSON. Each is there by its number, under both extensions.
pub(super) fn level(input: &[u8]) -> bool {
    let files: Vec<&[u8]> = input.splitn(4, |&byte| byte == b'|').collect();
    let named = files
        .iter()
        .enumerate()
        .flat_map(|(at, &text)| ["ron", "json"].map(|end| (format!("{at}.{end}"), text)));
    let loader = Loader::from_memory(named).limits(TextLimits::new().entities(200).values(5000));
    let mut world = world();
    let read = |world: &mut World, at: usize| -> Option<Level> {
        let end = if files.get(at)?.starts_with(b"{") { "json" } else { "ron" };
        let before = world.fingerprint().unwrap();
        let level = loader.read(world, format!("{at}.{end}"));
        assert_eq!(world.fingerprint().unwrap(), before, "reading changed the world");
        level.inspect_err(|error| assert!(error.file().is_some(), "{error} has no file")).ok()
    };

    let Some(first) = read(&mut world, 0) else { return false };
    let mut live = first.spawn(&mut world).unwrap();
    assert_eq!(world.len(), live.entities().len());
    check_round_trip(&world);
    if let Some(next) = read(&mut world, 1) {
        assert_eq!(live.update(&mut world, &next).unwrap().refused_links, 0);
        assert!(live.entities().iter().all(|&entity| world.contains(entity)));
        assert_eq!(world.len(), live.entities().len());
        assert_eq!(live.update(&mut world, &next).unwrap(), Default::default());
        check_round_trip(&world);
    }
    true
}

/// What is written in either format reads back as a world that is written in the same way.
fn check_round_trip(original: &World) {
    for (name, format) in [("a.ron", Format::Ron), ("a.json", Format::Json)] {
        // Filling in defaults or overrides can take a value past the depth that a file may have.
        let Ok(text) = Writer::world(original)
            .write(format)
            .inspect_err(|error| assert!(error.message().contains("deep"), "{error}"))
        else {
            return;
        };
        let mut copy = world();
        let level = Loader::from_memory([(name, &*text)]).read(&mut copy, name).unwrap();
        level.spawn(&mut copy).unwrap();
        assert_eq!(Writer::world(&copy).write(format).unwrap(), text);
    }
}

pub(super) fn levels() -> Vec<Vec<u8>> {
    const PREFABS: &str = r#"(label: "me", components: {"Unit": (hp: 3), "Body": (mass: 1)},
        children: [(label: "arm", components: {"Plan": Guard("me")})])|{"extends": "2.ron", "remove": ["Body"]}"#;
    const RON: &str = r#"(version: 1, resources: {"Lives": (3)}, entities: [
        (label: "a", prefab: "3.json", components: {"Unit.at.0": -1.5e3, "Name": "ann"},
            overrides: {"arm": {"Plan": Then(wait: inf, next: Rest)}}, links: {"Owes": {"b": (2)}, "Wed": ["b"]}),
        (label: "b", components: {"Unit": (wide: -9, mark: Some('x'), bag: {"k": [1, 2]}, grid: {(1, true): ()}),
            "Spell": {"kind": "Bolt", "at": {"$entity": "a/arm"}, "power": {"$float": "NaN"}}}, children: [(), ()]),
        (components: {"Mana": (from: ["a", None, "-2"]), "Disabled": ()}, links: {"ChildOf": ["b"]})]) // end"#;
    const JSON: &str = r#"{"entities": [{"label": "b", "prefab": "2.ron", "links": {"Owes": {"b/arm": 7}},
        "components": {"Unit": {"mark": [null], "wide": "5", "grid": [[[0, false], null]]}, "Spell": {"kind": "Ward"}},
        "children": [{"label": "a", "components": {"Plan": {"Then": {"wait": "NaN", "next": "Rest"}}}}]}]}"#;
    let including = r#"(include: ["1.json"], entities: [(components: {"Plan": Guard("b")})])"#;
    let seeds = [[RON, JSON], [JSON, RON], [including, JSON], ["(entities: [()])", "{}"]];
    seeds.map(|[first, next]| format!("{first}|{next}|{PREFABS}").into()).into()
}
