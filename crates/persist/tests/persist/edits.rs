//! A type that is edited with no new version loads rightly, or is refused by name.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use serde::{Deserialize, Deserializer, Serialize};
use shoal_ids::Entity;
use shoal_persist::LoadOptions;

use crate::common::{bytes, refused, reload, reload_with, store_of, types};

types! {
    struct Hp { now: u8, most: u8 }
    enum Gait { Idle, Walk(u8), Run { speed: u8, tired: bool } }
}

const HP: Hp = Hp { now: 3, most: 9 };
const RUN: Gait = Gait::Run { speed: 7, tired: true };

#[test]
fn fields_and_variants_may_be_reordered_and_variants_added() {
    types! {
        struct Swapped { most: u8, now: u8 }
        enum Mixed { Swim, Run { tired: bool, speed: u8 }, Idle, Walk(u8) }
    }
    assert_eq!(reload::<Swapped>([HP]), [Swapped { now: 3, most: 9 }]);
    let run = Mixed::Run { speed: 7, tired: true };
    assert_eq!(
        reload::<Mixed>([Gait::Idle, Gait::Walk(1), RUN]),
        [Mixed::Idle, Mixed::Walk(1), run]
    );
}

#[test]
fn an_added_field_needs_a_default() {
    types! {
        struct More { now: u8, #[serde(default)] shield: u8, most: u8, cause: Option<u8> }
        struct Lacking { now: u8, most: u8, shield: u8 }
        struct Frozen;
        struct Thawing { #[serde(default)] turns: u8 }
        struct Longer(u8, #[serde(default)] u8);
    }
    assert_eq!(reload::<More>([HP]), [More { now: 3, shield: 0, most: 9, cause: None }]);
    assert_eq!(reload::<Thawing>([Frozen]), [Thawing { turns: 0 }]);
    assert_eq!(reload::<Longer>([(4u8,), (5,)]), [Longer(4, 0), Longer(5, 0)]);
    assert_eq!(
        refused::<Lacking>([HP], ""),
        "`outer` cannot be read: `outer` was saved as `Hp { now: u8, most: u8 }`, and is now \
         `Lacking { now, most, shield }`: missing field `shield`; if the type has changed, raise \
         its `version` and add a migration"
    );
}

#[test]
fn an_alias_follows_a_rename() {
    types! {
        struct Renamed { now: u8, #[serde(alias = "most")] cap: u8 }
        // The alias comes before `Walk` in the list of names, so positions there are not indices.
        enum Pace { #[serde(alias = "Idle")] Rest, Run { speed: u8, tired: bool }, Walk(u8) }
        enum Short { Idle, Stroll(u8) }
    }
    assert_eq!(reload::<Renamed>([HP]), [Renamed { now: 3, cap: 9 }]);
    let run = Pace::Run { speed: 7, tired: true };
    assert_eq!(reload::<Pace>([RUN, RUN, Gait::Idle]), [run.clone(), run, Pace::Rest]);
    refused::<Short>([Gait::Walk(1)], "the variant `Walk` is gone");
    assert_eq!(reload::<Short>([Gait::Idle]), [Short::Idle]);
}

#[test]
fn a_number_may_widen_if_its_values_fit() {
    assert_eq!(reload::<i32>([7u32, 0]), [7, 0]);
    assert_eq!(reload::<u64>([200u8]), [200]);
    assert_eq!(reload::<i128>([i8::MIN, -1]), [-128, -1]);
    assert_eq!(reload::<u128>([i128::MAX]), [i128::MAX as u128]);
    assert_eq!(reload::<f64>([0.1f32]), [f64::from(0.1f32)]);
    assert_eq!(reload::<f32>([-(1i32 << 24), i32::MIN]), [-16_777_216.0, i32::MIN as f32]);
    refused::<i32>([1, u32::MAX], "saved as `u32`, and is now `i32`: 4294967295 does not fit");
    refused::<u64>([-1i8], "-1 does not fit");
    refused::<f32>([(1i32 << 24) + 1], "16777217 does not fit");
    refused::<u8>([1u16], "saved as `u16`, and is now `u8`");
    refused::<f32>([1.0f64], "saved as `f64`");
    refused::<u32>([1.0f32], "saved as `f32`");
    refused::<bool>([1u8], "is now `bool`");
}

#[test]
fn a_dropped_field_is_reported_by_its_path() {
    types! {
        struct Bag { slots: Vec<(u8, Option<Hp>)>, gait: Gait, name: String }
        #[serde(deny_unknown_fields)]
        struct Less { #[serde(alias = "life")] now: u8 }
        enum Slower { Run { speed: u8 } }
        struct Lighter { slots: Vec<(u8, Option<Less>)>, gait: Slower }
    }
    let bag = Bag { slots: vec![(1, Some(HP)), (2, Some(HP))], gait: RUN, name: "a".into() };
    let (loaded, report) = reload_with::<Lighter>([bag.clone(), bag], LoadOptions::new()).unwrap();
    let slots = vec![(1, Some(Less { now: 3 })), (2, Some(Less { now: 3 }))];
    assert_eq!(loaded[1], Lighter { slots, gait: Slower::Run { speed: 7 } });
    assert_eq!(
        report.dropped_fields(),
        ["outer.gait.Run.tired", "outer.name", "outer.slots[].1.most"]
    );
}

#[test]
fn a_field_lost_beside_one_gained_may_be_a_rename_and_is_refused() {
    types!(
        struct Maybe {
            now: u8,
            #[serde(default)]
            cap: u8,
        }
    );
    refused::<Maybe>([HP], "`most` is gone and another field is new");
    let settled = LoadOptions::new().drop_unmatched_fields();
    let (loaded, report) = reload_with::<Maybe>([HP], settled).unwrap();
    assert_eq!(
        (&loaded[0], report.dropped_fields()),
        (&Maybe { now: 3, cap: 0 }, &["outer.most".into()][..])
    );
}

#[test]
fn two_stored_fields_cannot_become_one() {
    types!(
        struct Merged {
            #[serde(alias = "most")]
            now: u8,
            #[serde(default)]
            other: u8,
        }
    );
    refused::<Merged>([HP], "duplicate field");
}

#[test]
fn any_other_edit_is_refused_with_its_place() {
    types! {
        struct Text { now: u8, most: String }
        struct Unnamed(u8, u8);
        enum Bare { Idle, Walk }
    }
    let nested = [BTreeMap::from([(1u8, vec![HP])])];
    let cause = "`outer[][].most` was saved as `u8`, and is now `String`";
    refused::<BTreeMap<u8, Vec<Text>>>(nested, cause);
    refused::<Unnamed>([HP], "is now `Unnamed(_, _)`");
    refused::<Hp>([Unnamed(1, 2)], "saved as `Unnamed(u8, u8)`");
    refused::<(u8,)>([Unnamed(1, 2)], "fewer fields");
    refused::<Bare>([Gait::Walk(0)], "`outer.Walk` was saved as `u8`");
    refused::<Option<u8>>([0u8], "is now `Option<_>`");
    refused::<[u8; 3]>([[0u8; 2]], "saved as `[u8; 2]`, and is now `[_; 3]`");
    refused::<String>([vec![b'a']], "saved as `[u8]`");
    refused::<(u32, u32)>([Entity::PLACEHOLDER], "saved as `Entity`");
    refused::<Entity>([(1u32, 1u32)], "is now `Entity`");
}

#[test]
fn wrappers_and_kinds_of_list_do_not_matter() {
    types!(
        struct Id(u8);
    );
    assert_eq!(reload::<Id>([4u8]), [Id(4)]);
    assert_eq!(reload::<Box<u16>>([Id(4)]), [Box::new(4)]);
    assert_eq!(reload::<Vec<u8>>([HashSet::from([4u8])]), [[4]]);
}

#[test]
fn an_edit_is_noticed_in_a_part_that_only_a_late_row_has() {
    types!(
        enum Signed {
            Idle,
            Walk(i16),
        }
    );
    for late in [1, 4095, 4096, 9000] {
        let rows = (0..9100).map(|row| if row < late { Gait::Idle } else { Gait::Walk(7) });
        assert!(reload::<Signed>(rows)[late..].iter().all(|gait| *gait == Signed::Walk(7)));
    }
}

#[test]
fn an_edit_is_noticed_in_one_place_of_a_shared_part() {
    let rows = [(Some(7u32), None), (None, Some(7))];
    assert_eq!(reload::<(Option<u32>, Option<i32>)>(rows), [(Some(7), None), (None, Some(7))]);

    types! {
        struct Chain { value: u32, next: Option<Box<Chain>> }
        struct Link<V, N> { value: V, next: Option<N> }
    }
    let chain = |len| (0..len).fold(None, |next, _| Some(Box::new(Chain { value: 7, next })));
    let loaded =
        reload::<Link<u32, Link<u32, Link<i32, ()>>>>([2, 3].map(|len| chain(len).unwrap()));
    assert_eq!(loaded[1].next.clone().unwrap().next.unwrap().value, 7);
}

#[test]
fn an_unchanged_shape_is_checked_once_and_then_read_by_position() {
    static READS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

    #[derive(Serialize)]
    struct Counted;
    impl<'de> Deserialize<'de> for Counted {
        fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
            READS[usize::from(std::any::type_name::<D>().contains("Guided"))].fetch_add(1, Relaxed);
            <()>::deserialize(from).map(|()| Self)
        }
    }
    types! {
        struct Aliased { #[serde(alias = "a", alias = "z")] now: u8, most: u8 }
        enum Named { #[serde(alias = "Still")] Idle, Walk(u8) }
    }
    let reads = || READS.each_ref().map(|count| count.swap(0, Relaxed));
    let row = |n| {
        (
            Counted,
            Aliased { now: 1, most: 2 },
            if n % 5 == 2 { Named::Walk(1) } else { Named::Idle },
        )
    };
    let mut store = store_of((0..10_000).map(row));
    let file = bytes(&store);
    // The first of each of three chunks and the first `Walk`; then the two shapes.
    assert_eq!(reads(), [4, 2]);
    crate::common::load(&mut store, &file).unwrap();
    assert_eq!(reads(), [9997, 3]);
}
