//! Hand-written serde code that no one shape describes still saves and loads, and an edit to it is
//! still refused.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use shoal_persist::{Limits, SaveSummary, Saveable};

use crate::common::{bytes, refused, reload, store_of, types};

/// A tag, and then what the tag calls for.
#[derive(Clone, Debug, PartialEq)]
enum Tagged<N> {
    Number(N),
    Text(String),
}

impl<N: Serialize> Serialize for Tagged<N> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Number(number) => (false, number).serialize(to),
            Self::Text(text) => (true, text).serialize(to),
        }
    }
}

impl<'de, N: DeserializeOwned> Deserialize<'de> for Tagged<N> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Pair<N>(PhantomData<N>);
        impl<'de, N: DeserializeOwned> Visitor<'de> for Pair<N> {
            type Value = Tagged<N>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a tag and a value")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Tagged<N>, A::Error> {
                let value = match pair.next_element()? {
                    Some(true) => pair.next_element()?.map(Tagged::Text),
                    _ => pair.next_element()?.map(Tagged::Number),
                };
                value.ok_or_else(|| A::Error::custom("no value"))
            }
        }
        from.deserialize_tuple(2, Pair(PhantomData))
    }
}

types!(
    struct Note<N: Serialize> {
        rank: u8,
        #[serde(bound(deserialize = "N: DeserializeOwned"))]
        body: Tagged<N>,
    }
);

fn notes() -> Vec<Note<u32>> {
    let body = |row| if row == 5000 { Tagged::Text("a".into()) } else { Tagged::Number(7) };
    (0..9000).map(|row| Note { rank: 1, body: body(row) }).collect()
}

fn shape<T: Saveable>(values: impl IntoIterator<Item = T>) -> String {
    let summary = SaveSummary::read(&bytes(&store_of(values))[..], Limits::new()).unwrap();
    summary.types()[0].shape.as_ref().unwrap().to_string()
}

#[test]
fn a_part_with_several_forms_loads_beside_edited_fields() {
    types!(
        struct Wider {
            body: Tagged<u32>,
            rank: u64,
        }
    );
    assert_eq!(shape(notes()), "Note { rank: u8, body: (bool, ?) }");
    assert_eq!(reload::<Note<u32>>(notes()), notes());
    assert_eq!(reload::<Wider>(notes())[5000], Wider { body: Tagged::Text("a".into()), rank: 1 });
}

#[test]
fn an_edit_within_such_a_part_is_refused() {
    types!(
        struct Bare {
            rank: u8,
        }
    );
    refused::<Note<i32>>(notes(), "no recorded shape");
    refused::<Bare>(notes(), "`body` cannot be dropped");
}

#[test]
fn a_type_that_reads_other_names_than_it_writes_loads() {
    types! {
        #[serde(rename_all(serialize = "UPPERCASE"))]
        struct Shouted { now: u8, most: u8 }
        #[serde(rename_all(serialize = "UPPERCASE"))]
        struct Swapped { most: u8, now: u8 }
    }
    let rows = || [(1u8, Shouted { now: 1, most: 2 }), (2, Shouted { now: 3, most: 4 })];
    assert_eq!(shape(rows()), "(u8, ?)");
    assert_eq!(reload::<(u8, Shouted)>(rows()), rows());
    refused::<(u8, Swapped)>(rows(), "no recorded shape");
}
