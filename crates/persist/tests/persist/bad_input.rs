//! Files that contradict themselves give an error, and leave the store as it was.

use serde::{Deserialize, Serialize};
use shoal_ent::Store;
use shoal_macros::Component;
use shoal_persist::{Limits, LoadOptions, SaveError, SaveReader};

use crate::common::{Outer, bytes, load, load_with};
use crate::forge::{self, body, number, shaped_table, table, text};

#[derive(Component, Serialize, Deserialize)]
#[component(save = "health", tracked)]
struct Hp(i32);

#[derive(Component, Serialize, Deserialize)]
#[component(save, sparse)]
struct Stunned(u8);

fn refusal(file: &[u8]) -> SaveError {
    let mut store = Store::new();
    store.spawn((Hp(1), Stunned(2)));
    let before = bytes(&store);
    let error = load(&mut store, file).unwrap_err();
    assert!(bytes(&store) == before, "the store changed despite: {error}");
    error
}

#[track_caller]
fn check(body: &[u8], cause: &str) {
    let error = refusal(&forge::save(body)).to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn impossible_ids_are_refused() {
    let one = table(&[(0, 1)], &[]);
    check(&body(4_000_000_000, &[], &one, &[]), "Limits::entities");
    check(&body(50_000_000, &[], &one, &[]), "more entity slots");
    check(&body(2, &[], &table(&[(0, 1), (0, 2)], &[]), &[]), "listed twice");
    check(&body(2, &[(0, 2)], &one, &[]), "listed twice");
    check(&body(2, &[(1, 2), (1, 3)], &one, &[]), "twice");
    check(&body(1, &[], &table(&[(4_000_000_000, 1)], &[]), &[]), "beyond");
    check(&body(1, &[], &table(&[(0, 0)], &[]), &[]), "generation 0");
    check(&body(2, &[], &one, &table(&[(1, 1)], &[("stunned", &[1])])), "not alive");
    check(&body(2, &[], &one, &table(&[(1, 1)], &[("health", &[1])])), "not alive");
}

#[test]
fn a_repeat_within_runs_of_ids_is_refused() {
    let run = |from: u32| (from..from + 200).map(|index| (index, 1)).collect::<Vec<_>>();
    let tables = [table(&run(0), &[]), table(&run(199), &[])].concat();
    check(&body(399, &[], &tables, &[]), "199v1 is listed twice");
    check(&body(199, &[], &table(&run(0), &[]), &[]), "beyond");
    let set = table(&[(7, 1)], &[("stunned", &[1])]);
    check(&body(200, &[], &table(&run(0), &[]), &set.repeat(2)), "7v1 is listed twice");
}

#[test]
fn a_newer_version_is_refused() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(save = "health", version = 2)]
    struct Future;

    let mut store = Store::new();
    store.spawn(Future);
    let error = refusal(&bytes(&store));
    assert!(matches!(error, SaveError::NewerVersion { found: 2, current: 1, .. }));
}

#[test]
fn more_chunks_than_a_store_can_address_are_refused() {
    // The head of a table with no columns, and a data record for each entity.
    let mut tables = vec![2, 1, 0, 0, 0, 0];
    for index in 0..1u32 << 20 {
        let [a, b, c] = [0, 7, 14].map(|shift| (index << 1 >> shift) as u8 & 0x7f);
        tables.extend([3, 5, 0, 0, 0, 1, a | 0x80, b | 0x80, c, 1]);
    }
    check(&body(1 << 20, &[], &tables, &[]), "chunks");
}

/// A save of format 2 with one value of `name`, whose shape has these parts.
fn shaped(name: &str, parts: &[&[u8]], value: &[u8]) -> Vec<u8> {
    let shape = [&[1][..], &number(parts.len() as u64), &parts.concat()].concat();
    forge::save_2(&body(1, &[], &shaped_table(&[(0, 1)], &[(name, value, &shape)]), &[]))
}

#[test]
fn a_file_built_from_the_specification_of_format_2_loads() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Pair {
        a: Option<u32>,
        b: bool,
    }
    let pair = [&[9][..], &text("Pair"), &[2], &text("b"), &[1], &text("a"), &[2]].concat();
    let file = shaped("outer", &[&pair, &[16], &[3, 3], &[17]], &[1, 1, 200]);
    let mut store = Store::new();
    store.register::<Outer<Pair>>();
    load(&mut store, &file).unwrap();
    let entity = shoal_ids::Entity::from_bits(1 << 32).unwrap();
    assert_eq!(store.get(entity), Some(&Outer(Pair { a: Some(200), b: true })));
}

#[test]
fn impossible_shapes_are_refused_by_every_reader() {
    let own_newtype = [&[8][..], &text("Loop"), &[1, 0]].concat();
    let own_variant = [&[10][..], &text("E"), &[1, 0], &text("V"), &[0]].concat();
    // Each part holds the next twice, and no byte is ever read.
    let doubling: Vec<_> =
        (1..100).map(|next| vec![7, 2, next, next]).chain([vec![7, 0]]).collect();
    let cases: [(&[&[u8]], &str); 7] = [
        (&[], "shape is malformed"),
        (&[&[4, 1]], "shape is malformed"),
        (&[&[99]], "shape is malformed"),
        (&[&own_variant], "shape is malformed"),
        (&[&own_newtype], "depth"),
        (&[&[0]], "lacks"),
        (&doubling.iter().map(|part| &part[..]).collect::<Vec<_>>(), "Limits::bytes"),
    ];
    let limits = Limits::new().bytes(1 << 20);
    for (parts, cause) in cases {
        refusal(&shaped("health", parts, &[0]));
        let file = shaped("other", parts, &[0]);
        let keep = LoadOptions::new().keep_unknown().limits(limits);
        let read = SaveReader::new(&file[..], limits).unwrap().try_for_each(|rows| rows.map(drop));
        for error in [read.unwrap_err(), load_with(&mut Store::new(), &file, keep).unwrap_err()] {
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}
