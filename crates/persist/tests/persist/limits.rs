//! What is saved within some limits loads within them, and what would load is not refused.

use shoal_ent::Store;
use shoal_persist::{Limits, LoadOptions, SaveOptions, Saveable};

use crate::common::{Outer, bytes, load_with, save_with, store_of};

/// Finds the tightest limit at which the values load, and checks that the save agrees there.
#[track_caller]
fn check<T: Saveable>(values: impl IntoIterator<Item = T>, limits: fn(u32) -> Limits) {
    let store = store_of(values);
    let file = bytes(&store);
    let loads = |limit| {
        let mut copy = Store::new();
        copy.register::<Outer<T>>();
        load_with(&mut copy, &file, LoadOptions::new().limits(limits(limit))).is_ok()
    };
    let (mut refused, mut least) = (0, 1 << 24);
    while least - refused > 1 {
        let middle = (refused + least) / 2;
        *if loads(middle) { &mut least } else { &mut refused } = middle;
    }
    assert!(loads(least) && !loads(refused));
    for options in [SaveOptions::new(), SaveOptions::new().verify()] {
        let saves =
            |limit| save_with(&store, &options.uncompressed().limits(limits(limit))).is_ok();
        assert_eq!([saves(refused), saves(least)], [false, true], "at {least}");
    }
}

#[test]
fn a_save_and_a_load_agree_on_the_limit_of_bytes() {
    let limit = |bytes: u32| Limits::new().bytes(bytes.into());
    check((0..4).map(|_| vec![None::<[u64; 8]>; 1000]), limit);
    check((0..40).map(|row| (vec![0u8; 50], vec![None::<[u64; 32]>; row / 30])), limit);
    check((0..9).map(|row| std::collections::BTreeMap::from([(row, vec![(); row])])), limit);
    check(["text".repeat(5000)], limit);
    check(0..300u64, limit);
}

#[test]
fn a_save_and_a_load_agree_on_the_limit_of_depth() {
    crate::common::types! {
        enum Tree { Leaf, Named { of: Vec<Tree> }, Boxed(Box<Wrapped>) }
        struct Wrapped(Option<(Tree, shoal_ids::Entity)>);
    }
    let boxed = |tree| Tree::Boxed(Box::new(Wrapped(Some((tree, shoal_ids::Entity::PLACEHOLDER)))));
    let rows = [Tree::Leaf, boxed(Tree::Leaf), Tree::Named { of: vec![boxed(boxed(Tree::Leaf))] }];
    check(rows, |depth| Limits::new().depth(depth));
}
