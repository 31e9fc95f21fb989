//! Shapes from values and from types, and reading a save by them alone.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::num::NonZeroU8;

use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_persist::shape::Shape;
use shoal_persist::{Limits, SaveReader, SaveSummary, Saveable};

use crate::common::{bytes, store_of, types};

types! {
    enum Plan { Rest, Go(Entity, f32), Both { first: Box<Plan>, then: Vec<Plan> } }
    struct Wrap<T>(T);
}

fn recorded<T: Saveable>(values: impl IntoIterator<Item = T>) -> String {
    let summary = SaveSummary::read(&bytes(&store_of(values))[..], Limits::new()).unwrap();
    summary.types()[0].shape.as_ref().unwrap().to_string()
}

fn json(value: impl Saveable) -> String {
    let file = bytes(&store_of([value]));
    let rows = SaveReader::new(&file[..], Limits::new()).unwrap().next().unwrap().unwrap();
    serde_json::to_string(&rows.columns[0].value(0).unwrap()).unwrap()
}

#[test]
fn a_save_records_what_all_the_rows_show() {
    assert_eq!(recorded([(None::<u8>, Vec::<u8>::new())]), "(Option<_>, [_])");
    assert_eq!(recorded([(None, vec![1i8]), (Some('a'), vec![])]), "(Option<char>, [i8])");
    assert_eq!(
        recorded([HashMap::from([(1u8, HashSet::from([[0u16; 3]]))])]),
        "Map<u8, Set<[u16; 3]>>"
    );
    assert_eq!(recorded([Wrap(Wrap(1u8))]), "Wrap(Wrap(u8))");
}

#[test]
fn a_type_within_itself_has_one_part_however_deep_its_values_go() {
    let both = |plan: Plan, _| Plan::Both { first: Box::new(plan.clone()), then: vec![plan] };
    let plans = [(0..8).fold(Plan::Rest, both), Plan::Go(Entity::PLACEHOLDER, 1.0)];
    let expected = "Plan { Rest | Go(Entity, f32) | Both { first: Plan, then: [Plan] } }";
    assert_eq!(recorded(plans.map(Wrap)), format!("Wrap({expected})"));
    assert_eq!(Shape::of::<Plan>().to_string(), expected);
}

#[test]
fn a_trace_goes_past_fields_that_reject_made_up_values() {
    #[derive(Deserialize)]
    #[serde(try_from = "String")]
    struct Picky;
    impl TryFrom<String> for Picky {
        type Error = &'static str;
        fn try_from(_: String) -> Result<Self, Self::Error> {
            Err("never")
        }
    }
    #[derive(Deserialize)]
    #[expect(dead_code, reason = "only its shape is wanted")]
    struct Awkward {
        picky: Picky,
        any: serde_json::Value,
        #[serde(alias = "amount", alias = "total")]
        count: NonZeroU8,
        pair: (NonZeroU8, Picky, u8),
        map: BTreeMap<String, [[f32; 32]; 32]>,
    }
    assert_eq!(
        Shape::of::<Awkward>().to_string(),
        "Awkward { picky: String, any: _, count: u8, pair: (u8, String, _), \
         map: Map<String, [[f32; 32]; 32]> }"
    );
}

#[test]
fn a_value_shows_as_its_type_would_show_it() {
    #[derive(Serialize, Deserialize)]
    struct All(Plan, Option<Wrap<i64>>, (), BTreeMap<u8, char>, Result<f32, bool>, String);
    let plan = Plan::Both { first: Box::new(Plan::Rest), then: vec![Plan::Rest] };
    let all = All(plan, Some(Wrap(-3)), (), [(1, 'é')].into(), Ok(0.1), "\n".into());
    assert_eq!(serde_json::to_string(&all).unwrap(), json(all));
}

#[test]
fn what_json_lacks_shows_as_text_or_pairs() {
    let entity = Entity::from_bits(2 << 32 | 7).unwrap();
    assert_eq!(serde_json::to_string(&entity).unwrap(), "[7,2]");
    assert_eq!(serde_json::from_str::<Entity>("[7,2]").unwrap(), entity);
    assert_eq!(json((entity, f32::NAN, 1u128 << 64)), r#"["7v2","NaN","18446744073709551616"]"#);
    assert_eq!(json(HashMap::from([(entity, 1u8)])), r#"{"7v2":1}"#);
    assert_eq!(json(HashMap::from([((2u8, 0u8), 1u8), ((1, 5), 2)])), "[[[1,5],2],[[2,0],1]]");
    assert_eq!(json((1..=5u8).collect::<HashSet<_>>()), "[1,2,3,4,5]");
}
