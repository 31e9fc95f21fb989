//! Over generated types, values and edits, each load is right or refused, and never wrong.
//!
//! `model.rs` says what a load should give, with no use of bytes. `dynamic.rs` makes a generated
//! type behave as one with serde's derives does.

mod dynamic;
mod model;

use dynamic::Row;
use fastrand::Rng;
use model::{Outcome, Type};
use shoal_persist::LoadOptions;

use crate::common::{Outer, bytes, load_with, store_of, take_all};

/// Set `SHOAL_SEEDS` for a longer run.
#[test]
fn each_load_of_an_edited_type_is_right_or_refused() {
    let seeds = std::env::var("SHOAL_SEEDS").map_or(3000, |seeds| seeds.parse().unwrap());
    let (mut unchanged, mut adapted, mut refused) = (0, 0, 0);
    for seed in 0..seeds {
        let rng = &mut Rng::with_seed(seed);
        let old = Type::random(rng, 3);
        let mut new = old.clone();
        (0..rng.u8(..4)).for_each(|_| new.edit(rng));
        // Sometimes a whole chunk goes by before the other parts of the shape turn up.
        let alike = if seed % 100 == 0 { 4100 } else { 1 };
        let mut values = vec![old.value(rng); alike];
        values.extend((0..rng.u8(..8)).map(|_| old.value(rng)));

        dynamic::set_type(&old);
        let mut store = store_of(values.iter().cloned().map(Row));
        let file = bytes(&store);
        dynamic::set_type(&new);
        let mut outcome = Outcome { drops_unmatched: rng.u8(..4) == 0, dropped_any: false };
        let options = match outcome.drops_unmatched {
            true => LoadOptions::new().drop_unmatched_fields(),
            false => LoadOptions::new(),
        };
        let expected = values.iter().map(|value| outcome.convert(value, &old, &new));
        let expected: Option<Vec<_>> = expected.collect();
        let loaded = load_with(&mut store, &file, options);
        let case = format!("seed {seed}: {old:?} to {new:?}");
        match (loaded, expected) {
            (Ok(report), Some(expected)) => {
                let rows = take_all::<Outer<Row>>(&mut store);
                assert!(rows.iter().map(|row| &row.0.0).eq(&expected), "{case}");
                assert_eq!(report.dropped_fields().is_empty(), !outcome.dropped_any, "{case}");
                *if old == new { &mut unchanged } else { &mut adapted } += 1;
            }
            (Err(_), None) => refused += 1,
            (loaded, expected) => panic!("{case} gave {loaded:?}, not {expected:?}"),
        }
    }
    assert!(
        [unchanged, adapted, refused].iter().all(|&count| count > seeds / 8),
        "{unchanged} {adapted} {refused}"
    );
}
