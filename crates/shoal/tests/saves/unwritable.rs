//! What could not be read back is refused when it is saved, or before.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{SaveOptions, Saveable};

use crate::game::{Pos, Sprite, bytes, save_with};

/// Hides a type's attributes from the derive.
#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(save = "outer")]
struct Outer<T>(T);

#[track_caller]
fn check<T: Saveable>(values: impl IntoIterator<Item = T>, options: SaveOptions, cause: &str) {
    let mut world = World::new();
    world.spawn_batch(values.into_iter().map(Outer));
    let error = save_with(&world, &options).unwrap_err().to_string();
    assert!(error.starts_with("`outer` cannot be saved") && error.contains(cause), "{error}");
}

#[derive(Serialize, Deserialize)]
struct Sometimes {
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<u8>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Number(u8),
}

#[derive(Serialize, Deserialize)]
struct Flat {
    #[serde(flatten)]
    rest: HashMap<String, u8>,
}

#[derive(Serialize, Deserialize)]
struct OneWay {
    #[serde(skip_deserializing)]
    cache: u8,
}

#[derive(Serialize, Deserialize)]
enum Shifted {
    First,
    #[serde(skip)]
    _Skipped,
    Second,
    Third,
}

#[derive(Serialize, Deserialize)]
struct Deep(Option<Box<Deep>>);

#[test]
fn nested_types_that_postcard_cannot_read_back_are_named() {
    let options = SaveOptions::new();
    check([Some(1), None].map(|note| Sometimes { note }), options, "`note` is left out");
    check([Untagged::Number(1)], options, "self-describing");
    check([Flat { rest: HashMap::new() }], options, "flatten");
    check([OneWay { cache: 1 }], options, "left over");
    check([Shifted::Second], options, "another value");
    check(
        [Deep(None), (0..70).fold(Deep(None), |deep, _| Deep(Some(deep.into())))],
        options,
        "depth",
    );
}

#[test]
fn a_full_check_finds_what_the_sample_misses() {
    let mut world = World::new();
    world.spawn_batch([Shifted::First, Shifted::Third].map(Outer));
    assert!(save_with(&world, &SaveOptions::new()).is_ok());
    check([Shifted::First, Shifted::Third], SaveOptions::new().verify(), "does not read back");
}

#[test]
fn every_shape_of_value_reads_back() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Shape {
        Unit,
        Newtype(i128),
        Tuple(char, f64, ()),
        Struct { set: HashSet<u16>, map: HashMap<String, Vec<i8>>, flag: Option<bool> },
    }
    let shapes = || {
        let map = (0..20).map(|n| (n.to_string(), vec![n, -n])).collect();
        let full = Shape::Struct { set: (0..400).collect(), map, flag: Some(true) };
        Outer(vec![Shape::Unit, Shape::Newtype(i128::MIN), Shape::Tuple('é', -0.5, ()), full])
    };
    let mut world = World::new();
    let entity = world.spawn(shapes());
    world.load(&bytes(&world)[..]).unwrap();
    assert_eq!(world.get::<Outer<Vec<Shape>>>(entity), Some(&shapes()));
}

#[test]
fn the_report_names_the_types_left_out() {
    #[derive(Component)]
    struct Cache;
    #[derive(Resource)]
    struct Mixer;
    #[derive(Event)]
    struct Ping;

    let mut world = World::new();
    let entities = [world.spawn((Pos(1.0, 0.0), Cache, Sprite(1))), world.spawn(Pos(2.0, 0.0))];
    world.insert_resource(Mixer);
    world.send(Ping);
    let mut save = Vec::new();
    let report = world.save(&mut save).unwrap();
    assert!(
        report
            .left_out()
            .iter()
            .map(|name| name.rsplit("::").next().unwrap())
            .eq(["Cache", "Mixer", "Ping"])
    );
    world.load(&save[..]).unwrap();
    assert_eq!(entities.map(|id| world.get::<Pos>(id).unwrap().0), [1.0, 2.0]);
    assert!(!world.has::<Cache>(entities[0]));
}

#[test]
fn a_value_that_outgrows_the_buffer_meets_no_error() {
    #[derive(Debug, PartialEq, Deserialize)]
    struct Trusting(Vec<HashMap<u8, f32>>);
    impl Serialize for Trusting {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Ok(self.0.serialize(serializer).unwrap())
        }
    }

    let value = || Outer(Trusting(vec![(0..=255).map(|key| (key, 0.5)).collect(); 100]));
    let (mut world, mut loaded) = (World::new(), World::new());
    let entity = world.spawn(value());
    loaded.register::<Outer<Trusting>>();
    loaded.load(&bytes(&world)[..]).unwrap();
    assert_eq!(loaded.get::<Outer<Trusting>>(entity), Some(&value()));
    assert_eq!(loaded.checksum().unwrap(), world.checksum().unwrap());
}
