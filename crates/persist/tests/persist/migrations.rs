//! The old type of a migration is matched by name where its names fit, and otherwise by position.

use serde::{Deserialize, Serialize};
use shoal_ent::Store;
use shoal_ids::Entity;
use shoal_macros::Component;
use shoal_persist::{LoadOptions, Migrations, SaveError, Saveable};

use crate::common::{bytes, store_of, take_all, types};

#[derive(Component, Serialize, Deserialize)]
#[component(save = "outer", version = 2)]
struct Next<T>(T);

/// The saved value as a migration from `Old` is given it.
fn given<Old: Saveable>(saved: impl Saveable) -> Result<Old, SaveError> {
    let (mut store, mut migrations) = (Store::new(), Migrations::new());
    store.register::<Next<Old>>();
    migrations.add("outer", 1, Next::<Old>);
    shoal_persist::load(
        &mut store,
        &bytes(&store_of([saved]))[..],
        &migrations,
        &LoadOptions::new(),
    )?;
    Ok(take_all::<Next<Old>>(&mut store).remove(0).0)
}

types! {
    struct Point { x: u8, y: u8 }
    struct Body { at: Point, mass: f32 }
    enum Mood { Calm, Cross(u8) }
}

const BODY: Body = Body { at: Point { x: 1, y: 2 }, mass: 0.5 };

#[test]
fn names_that_fit_are_matched_whatever_their_order() {
    types! {
        struct Turned { y: u16, x: u8 }
        struct Part { y: u8 }
        enum Swapped { Cross(u8), Calm }
    }
    assert_eq!(given::<Turned>(BODY.at).unwrap(), Turned { x: 1, y: 2 });
    assert_eq!(given::<(Turned, f32)>(BODY).unwrap(), (Turned { x: 1, y: 2 }, 0.5));
    assert_eq!(given::<Part>(BODY.at).unwrap(), Part { y: 2 });
    assert_eq!(given::<Swapped>(Mood::Cross(3)).unwrap(), Swapped::Cross(3));
}

#[test]
fn other_names_or_none_are_matched_by_position_in_any_grouping() {
    types! {
        struct Other { a: u8, b: u8 }
        enum Renamed { A, B(u8) }
    }
    assert_eq!(given::<Other>(BODY.at).unwrap(), Other { a: 1, b: 2 });
    assert_eq!(given::<[u8; 2]>(BODY.at).unwrap(), [1, 2]);
    assert_eq!(given::<(u8, u8, (), f32)>(BODY).unwrap(), (1, 2, (), 0.5));
    assert_eq!(given::<(u8, (u8, f32))>(BODY).unwrap(), (1, (2, 0.5)));
    assert_eq!(given::<Body>((1u8, 2u8, 0.5f32, ())).unwrap(), BODY);
    assert_eq!(given::<Vec<(u8, u8)>>(vec![BODY.at; 2]).unwrap(), [(1, 2); 2]);
    assert_eq!(given::<Renamed>(Mood::Cross(3)).unwrap(), Renamed::B(3));
    assert_eq!(given::<(u32, u32)>(Entity::PLACEHOLDER).unwrap(), (u32::MAX, u32::MAX));
    assert_eq!(given::<Entity>((u32::MAX, u32::MAX)).unwrap(), Entity::PLACEHOLDER);
}

#[test]
fn by_position_the_primitive_types_must_agree() {
    let errors = [
        given::<(u8, i8)>(BODY.at).unwrap_err(),
        given::<(u8, u16)>(BODY.at).unwrap_err(),
        given::<u8>(BODY.at).unwrap_err(),
        given::<[u8; 3]>(BODY.at).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| matches!(error, SaveError::Unreadable { .. })));
    assert!(errors[0].to_string().contains("`outer.y` was saved as `u8`, and is now `i8`"));
}
