//! Values go to and from Rust types and JSON, and paths lead within them.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_value::{Path, Value};

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
enum Mode {
    Idle,
    Chase(Entity),
    Walk { speed: f32 },
    Jump(u8, u8),
}

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Meters(f64);

#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
struct Everything {
    modes: Vec<Mode>,
    reach: Option<Meters>,
    wide: (u128, i128, u64),
    letter: char,
    by_number: HashMap<i8, String>,
    by_entity: BTreeMap<Entity, bool>,
    by_pair: BTreeMap<(u8, u8), f32>,
    set: HashSet<u16>,
}

fn everything() -> Everything {
    let entity = Entity::from_bits(2 << 32 | 7).unwrap();
    Everything {
        modes: vec![Mode::Idle, Mode::Chase(entity), Mode::Walk { speed: 0.1 }, Mode::Jump(1, 2)],
        reach: Some(Meters(f64::INFINITY)),
        wide: (u128::MAX, i128::MIN, u64::MAX),
        letter: 'é',
        by_number: (-20..20).map(|number| (number, number.to_string())).collect(),
        by_entity: [(entity, true), (Entity::PLACEHOLDER, false)].into(),
        by_pair: [((1, 2), 0.5)].into(),
        set: (0..40).collect(),
    }
}

#[test]
fn a_value_gives_its_type_back_also_through_json() {
    let value = Value::of(&everything()).unwrap();
    assert_eq!(value.to::<Everything>().unwrap(), everything());
    let parsed: Value = serde_json::from_str(&serde_json::to_string(&value).unwrap()).unwrap();
    assert_eq!(parsed.to::<Everything>().unwrap(), everything());
}

#[test]
fn hash_order_does_not_show() {
    assert_eq!(Value::of(&everything()), Value::of(&everything()));
}

#[test]
fn picking_a_part_agrees_with_following_the_path() {
    let (typed, whole) = (everything(), Value::of(&everything()).unwrap());
    for (path, expected) in [
        ("modes[0]", Some("Idle")),
        ("modes[0].Idle", Some("()")),
        ("modes[1].Chase", Some("7v2")),
        ("modes[2].Walk", Some("(speed: 0.1)")),
        ("modes[2].Walk.speed", Some("0.1")),
        ("modes[3].Jump.1", Some("2")),
        ("reach", Some("Some(inf)")),
        ("by_number[-3]", Some("\"-3\"")),
        ("by_number[3]", Some("\"3\"")),
        ("by_entity[7v2]", Some("true")),
        ("set[11]", Some("11")),
        ("modes[2].Jump.0", None),
        ("modes[1].Chase.0", None),
        ("modes[4]", None),
        ("letter.x", None),
        ("by_number[99]", None),
    ] {
        let path: Path = path.parse().unwrap();
        let picked = Value::of_part(&typed, &path).unwrap();
        assert_eq!(picked.as_ref(), whole.get(&path).ok(), "{path}");
        assert_eq!(picked.map(|it| it.to_string()).as_deref(), expected, "{path}");
    }
}

#[test]
fn a_path_reads_back_from_its_text_and_a_bad_one_is_refused() {
    for text in ["", "a.b[2].0", "[1][2]", r#"map["a \"b\" \\"].c"#, r#"[""]"#] {
        assert_eq!(text.parse::<Path>().unwrap().to_string(), text);
    }
    for text in ["a..b", "a[", "a[]", "a[1", "a[\"x]", "a b", "a[1]b", "a."] {
        assert!(text.parse::<Path>().is_err(), "{text}");
    }
}

#[test]
fn an_error_has_the_path_and_the_nearest_name() {
    let error = |json| serde_json::from_str::<Value>(json).unwrap().to::<Vec<Mode>>().unwrap_err();
    let misspelt = error(r#"["Idle", {"Walk": {"sped": 1}}]"#);
    assert_eq!((&*misspelt.path().to_string(), misspelt.nearest()), ("[1].Walk", Some("speed")));
    assert_eq!(error(r#"["idle"]"#).nearest(), Some("Idle"));
    assert_eq!(error(r#"[{"Jump": [1, 2, 3]}]"#).message(), "expected 2 items, found 3 items");
    assert!(error(r#"[{"Jump": [1, 2.5]}]"#).message().starts_with("expected u8"));
    assert!(error(r#"[{"Walk": {"speed": 1e300}}]"#).message().starts_with("expected f32"));
}

#[test]
fn a_repeated_key_is_refused() {
    let twice: Value = serde_json::from_str(r#"{"a": 1, "b": 2, "a": 3}"#).unwrap();
    assert!(twice.to::<HashMap<String, u8>>().unwrap_err().message().contains("twice"));
}

#[test]
fn endless_nesting_is_an_error() {
    #[derive(Serialize, Deserialize, Debug)]
    struct Chain(Option<Box<Chain>>);
    assert!(Value::Int(1).to::<Chain>().unwrap_err().message().contains("levels deep"));
    let long = (0..500).fold(Chain(None), |next, _| Chain(Some(Box::new(next))));
    assert!(Value::of(&long).unwrap_err().message().contains("levels deep"));
}

#[test]
fn integers_compare_exactly_with_floats() {
    let (odd, even) = (Value::Int((1 << 53) + 1), Value::F64((1u64 << 53) as f64));
    assert!(odd.compare(&even).unwrap().is_gt() && even.compare(&odd).unwrap().is_lt());
    let nan = Value::F32(f32::NAN);
    assert!(nan.compare(&nan).is_none() && nan.total_cmp(&nan).is_eq());
}
