//! Resources, events and links.

use serde::{Deserialize, Serialize};
use shoal_macros::{Event, Relation, Resource};
use shoal_reflect::{ReflectErrorKind, Types};
use shoal_reg::{ChildOf, EventReader, Link, On, Register, ResMut, Unlink, World};

use crate::json;

#[derive(Resource, Serialize, Deserialize, Debug, PartialEq)]
#[resource(reflect)]
struct Weather {
    wind: [f32; 2],
}

#[derive(Event, Serialize, Deserialize, Clone, Copy, Debug, PartialEq)]
#[event(reflect)]
struct Hit {
    damage: u8,
}

#[derive(Relation, Serialize, Deserialize, Clone, Debug, PartialEq)]
#[relation(save, exclusive)]
struct Owes {
    gold: u32,
}

fn setup() -> (World, Types) {
    let mut world = World::new();
    world.register::<(Weather, Hit, Owes, ChildOf)>();
    let types = Types::of(&world);
    (world, types)
}

#[test]
fn a_resource_is_written_in_the_root_or_in_a_scene() {
    let (mut world, types) = setup();
    let weather = types.resource("Weather").unwrap();
    assert_eq!(weather.set(&mut world, "wind[0]", 1).unwrap_err().kind(), ReflectErrorKind::Absent);
    weather.insert(&mut world, json(r#"{"wind": [1, 2]}"#)).unwrap();
    weather.set(&mut world, "wind[1]", 5).unwrap();
    assert!(weather.set(&mut world, "wind", json("[1]")).is_err());

    let (indoors, calm) = (weather.in_scene("cave"), json(r#"{"wind": [0, 0]}"#));
    assert_eq!(
        indoors.insert(&mut world, calm.clone()).unwrap_err().kind(),
        ReflectErrorKind::Refused
    );
    world.load_scene("cave", "room").unwrap();
    assert!(!indoors.exists(&world));
    indoors.insert(&mut world, calm).unwrap();
    assert_eq!(world.scene_resource("cave"), Some(&Weather { wind: [0.0; 2] }));
    assert!(indoors.remove(&mut world) && !indoors.remove(&mut world));
    assert_eq!(world.scene_resource("cave"), Some(&Weather { wind: [1.0, 5.0] }));
}

#[test]
fn an_event_reaches_its_readers_unless_it_is_bad() {
    let (mut world, types) = setup();
    let hit = types.event("Hit").unwrap();
    hit.send(&mut world, json(r#"{"damage": 3}"#)).unwrap();
    assert_eq!(
        hit.send(&mut world, json(r#"{"damge": 3}"#)).unwrap_err().nearest(),
        Some("damage")
    );
    let read =
        world.run_system(|mut hits: EventReader<Hit>| hits.read().copied().collect::<Vec<_>>());
    assert_eq!(read.unwrap(), [Hit { damage: 3 }]);
}

#[test]
fn links_by_name_keep_their_rules_and_are_observed() {
    #[derive(Resource, Default)]
    struct Heard(String);

    let (mut world, types) = setup();
    world.init_resource::<Heard>();
    world.add_observer(|_: On<Link<Owes>>, mut heard: ResMut<Heard>| heard.0.push('+'));
    world.add_observer(|_: On<Unlink<Owes>>, mut heard: ResMut<Heard>| heard.0.push('-'));
    let [ann, bob, bank] = [(); 3].map(|()| world.spawn(()));

    let owes = types.link("Owes").unwrap();
    owes.link(&mut world, ann, bob, json(r#"{"gold": 1}"#)).unwrap();
    owes.link(&mut world, ann, bank, json(r#"{"gold": 2}"#)).unwrap();
    owes.set(&mut world, ann, bank, "gold", 3).unwrap();
    assert_eq!(world.links::<Owes>().get(ann, bank), Some(&Owes { gold: 3 }));
    assert!(owes.targets(&world, ann).eq([bank]) && !owes.contains(&world, ann, bob));
    assert_eq!(owes.field("gold").unwrap().read(&world, ann, bank), Some(3.into()));
    assert_eq!(
        owes.set(&mut world, ann, bob, "gold", 3).unwrap_err().kind(),
        ReflectErrorKind::Absent
    );
    assert!(owes.unlink(&mut world, ann, bank) && !owes.unlink(&mut world, ann, bank));
    assert_eq!(world.resource::<Heard>().0, "+-+-");

    let child_of = types.link("ChildOf").unwrap();
    child_of.link(&mut world, ann, bob, ()).unwrap();
    assert_eq!(
        child_of.link(&mut world, bob, ann, ()).unwrap_err().kind(),
        ReflectErrorKind::Refused
    );
    assert_eq!((world.parent(ann), world.parent(bob)), (Some(bob), None));
    assert!(types.components_of(&world, ann).unwrap().is_empty());
}
