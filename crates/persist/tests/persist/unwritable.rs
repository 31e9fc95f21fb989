//! What could not be read back is refused when it is saved, or before.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};
use shoal_ent::Store;
use shoal_persist::{SaveOptions, Saveable, checksum};

use crate::common::{Outer, bytes, load, save_with};

#[track_caller]
fn check<T: Saveable>(values: impl IntoIterator<Item = T>, options: SaveOptions, cause: &str) {
    let mut store = Store::new();
    store.spawn_batch(values.into_iter().map(Outer), &mut Vec::new());
    let error = save_with(&store, &options).unwrap_err().to_string();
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
fn a_new_shape_is_read_back_in_whatever_row_it_comes() {
    for options in [SaveOptions::new(), SaveOptions::new().verify()] {
        check([Shifted::First, Shifted::Third], options, "does not read back");
    }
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
    let mut store = Store::new();
    let entity = store.spawn(shapes());
    let file = bytes(&store);
    load(&mut store, &file).unwrap();
    assert_eq!(store.get::<Outer<Vec<Shape>>>(entity), Some(&shapes()));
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
    let (mut store, mut loaded) = (Store::new(), Store::new());
    let entity = store.spawn(value());
    loaded.register::<Outer<Trusting>>();
    load(&mut loaded, &bytes(&store)).unwrap();
    assert_eq!(loaded.get::<Outer<Trusting>>(entity), Some(&value()));
    assert_eq!(checksum(&loaded).unwrap(), checksum(&store).unwrap());
}

#[test]
fn a_bad_form_is_found_past_the_first_row_and_the_first_chunk() {
    #[derive(Serialize, Deserialize)]
    struct Stack(u8, #[serde(default, skip_serializing_if = "Option::is_none")] Option<u8>);

    fn late<T>(good: impl Fn() -> T, bad: impl Fn() -> T) -> [Vec<T>; 2] {
        [1, 5000].map(|row| (0..5002).map(|at| if at == row { bad() } else { good() }).collect())
    }
    let options = SaveOptions::new();
    for rows in late(|| vec![Shifted::First], || vec![Shifted::First, Shifted::Second]) {
        check(rows, options, "another value");
    }
    for rows in late(|| None, || Some(serde_json::Value::from(1))) {
        check(rows, options, "self-describing");
    }
    for rows in late(|| [None, None], || [None, Some(Untagged::Number(1))]) {
        check(rows, options, "self-describing");
    }
    for rows in late(|| Stack(1, Some(2)), || Stack(3, None)) {
        check(rows, options, "end too soon");
    }
}

#[test]
fn only_a_full_check_finds_a_deserialize_that_rejects_or_alters_some_values() {
    #[derive(Serialize, Deserialize)]
    #[serde(try_from = "u8")]
    struct Percent(u8);
    impl TryFrom<u8> for Percent {
        type Error = &'static str;
        fn try_from(number: u8) -> Result<Self, Self::Error> {
            if number == 255 { Err("far too much") } else { Ok(Self(number.min(100))) }
        }
    }
    for (number, cause) in [(101, "another value"), (255, "far too much")] {
        let mut store = Store::new();
        store.spawn_batch([Percent(1), Percent(number)].map(Outer), &mut Vec::new());
        assert!(save_with(&store, &SaveOptions::new()).is_ok());
        check([Percent(1), Percent(number)], SaveOptions::new().verify(), cause);
    }
}

#[test]
fn fields_that_read_back_in_another_order_are_refused() {
    #[derive(Deserialize)]
    struct Crossed {
        a: u8,
        b: u8,
    }
    impl Serialize for Crossed {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            (self.b, self.a).serialize(serializer)
        }
    }
    check([Crossed { a: 1, b: 2 }], SaveOptions::new(), "another value");
}

#[test]
fn a_display_that_fails_is_an_error() {
    #[derive(Deserialize)]
    struct Mute;
    impl Serialize for Mute {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_str(&std::fmt::from_fn(|_| Err(std::fmt::Error)))
        }
    }
    check([Mute], SaveOptions::new(), "`Display`");
}

#[test]
fn a_boxed_array_of_a_megabyte_is_saved_and_loaded() {
    type Grid = Box<[[[[u8; 32]; 32]; 32]; 32]>;
    let mut grid: Grid = vec![[[[0; 32]; 32]; 32]; 32].try_into().unwrap();
    grid[31][2][3][4] = 5;
    let mut store = Store::new();
    let entity = store.spawn(Outer(grid));
    let file = bytes(&store);
    assert!(file.len() < (1 << 20) + 400);
    load(&mut store, &file).unwrap();
    assert_eq!(store.get::<Outer<Grid>>(entity).unwrap().0[31][2][3][4], 5);
}
