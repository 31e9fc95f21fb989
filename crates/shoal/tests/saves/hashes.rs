//! What checksums and fingerprints cover, and that they encode only what was written.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use shoal_ecs::SaveError;
use shoal_ecs::prelude::*;

thread_local!(static ENCODED: Cell<usize> = const { Cell::new(0) });

/// Counts how often it is encoded.
#[derive(Component, Clone, Copy, Deserialize)]
#[component(save)]
struct Counted(u32);

impl Serialize for Counted {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        ENCODED.set(ENCODED.get() + 1);
        self.0.serialize(serializer)
    }
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, sparse)]
struct Note(String);
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Tag;
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Score(u32);
#[derive(Component)]
#[component(transient)]
struct Sprite;

fn populated(count: u32) -> (World, Vec<Entity>) {
    let mut world = World::new();
    world.register::<(Counted, Note, Tag, Score)>();
    let ids = world.spawn_batch((0..count).map(Counted)).collect();
    (world, ids)
}

/// A world that has hashed nothing yet.
fn reloaded(world: &World) -> World {
    let (mut bytes, mut copy) = (Vec::new(), populated(0).0);
    world.save(&mut bytes).unwrap();
    copy.load(&bytes[..]).unwrap();
    copy
}

#[test]
fn kept_hashes_equal_fresh_ones_after_any_edit_or_restore() {
    for seed in 0..4 {
        let ((mut world, mut ids), mut rng) =
            (populated([40, 9_000][seed % 2]), fastrand::Rng::with_seed(seed as u64));
        let mut past = Vec::new();
        for step in 0..40 {
            let (entity, some) = (ids[rng.usize(..ids.len())], &ids[rng.usize(..ids.len())..]);
            match rng.u8(..11) {
                0 => _ = world.get_mut::<Counted>(entity).map(|value| value.0 += 1),
                1 => _ = world.insert(entity, Note(step.to_string())),
                2 => _ = world.get_mut::<Note>(entity).map(|note| note.0.push('!')),
                3 => _ = world.despawn(entity),
                4 => _ = world.select_entities(some).insert(Tag),
                5 => _ = world.select_entities(some).despawn(),
                6 => {
                    ids.extend(world.spawn_batch((0..rng.u32(..ids.len() as u32 / 2)).map(Counted)))
                }
                7 => world
                    .query_mut::<&mut Counted>()
                    .filter::<With<Tag>>()
                    .for_each(|value| value.0 += 1),
                8 => _ = world.insert_resource(Score(step)),
                _ => past
                    .get(rng.usize(..=past.len()))
                    .into_iter()
                    .for_each(|(then, _)| world.restore(then).unwrap()),
            }
            let (hashes, copy) =
                ((world.checksum().unwrap(), world.fingerprint().unwrap()), reloaded(&world));
            assert_eq!(hashes, (copy.checksum().unwrap(), copy.strict_fingerprint().unwrap()));
            if rng.bool() {
                past.push((world.snapshot().unwrap(), hashes));
            }
        }
        for (then, hashes) in past {
            assert_eq!((then.checksum().unwrap(), then.fingerprint().unwrap()), hashes);
        }
    }
}

#[test]
fn only_a_written_page_is_encoded_again_in_a_world_and_in_its_snapshots() {
    for hash in [World::checksum, World::fingerprint] {
        let (mut world, ids) = populated(4 * 4_096);
        let encoded_by = |world: &World| (ENCODED.set(0), hash(world).unwrap(), ENCODED.get()).2;
        assert!(encoded_by(&world) >= 4 * 4_096);
        let before = world.snapshot().unwrap();
        for _ in 0..120 {
            world.get_mut::<Counted>(ids[0]).unwrap().0 += 1;
            assert_eq!(encoded_by(&world), 4_096);
        }
        world.restore(&before).unwrap();
        assert!(encoded_by(&world) <= 4_096 && encoded_by(&world) == 0);
    }
    let world = populated(100).0;
    let (print, _) = (world.fingerprint().unwrap(), ENCODED.set(0));
    assert_eq!((world.snapshot().unwrap().fingerprint().unwrap(), ENCODED.get()), (print, 0));
}

#[test]
fn a_checksum_sees_a_write_through_a_shared_reference() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Hits(AtomicU32);

    let mut world = World::new();
    let entity = world.spawn(Hits(AtomicU32::new(0)));
    let (before, _) = (world.checksum().unwrap(), world.fingerprint().unwrap());
    world.get::<Hits>(entity).unwrap().0.store(1, Relaxed);
    assert_ne!(world.checksum().unwrap(), before);
}

#[test]
fn a_fingerprint_and_a_strict_difference_see_order_and_future_ids() {
    let cases: [(fn(&mut World, [Entity; 2]), &str); 3] = [
        (
            |world, pair| pair.into_iter().for_each(|entity| world.insert(entity, Tag).unwrap()),
            "entity 0v1 has another place in the visiting order",
        ),
        (
            |world, pair| {
                pair.into_iter()
                    .for_each(|entity| world.insert(entity, Note(String::new())).unwrap())
            },
            "entity 0v1 has another place in the visiting order of `note`",
        ),
        (
            |world, pair| pair.into_iter().for_each(|entity| world.despawn(entity).unwrap()),
            "the ids that later spawns will get differ",
        ),
    ];
    for (edit, message) in cases {
        let [one, other] = [[0, 1], [1, 0]].map(|order| {
            let (mut world, ids) = populated(2);
            edit(&mut world, order.map(|at| ids[at]));
            world
        });
        assert_eq!(
            (one.checksum().unwrap(), one.first_difference(&other).unwrap()),
            (other.checksum().unwrap(), None)
        );
        assert_ne!(one.fingerprint().unwrap(), other.fingerprint().unwrap());
        assert_eq!(one.strict_difference(&other).unwrap().unwrap().to_string(), message);
        assert_eq!(one.strict_difference(&reloaded(&one)).unwrap(), None);
    }
}

#[test]
fn the_strict_forms_name_a_stored_type_that_is_not_saved() {
    #[derive(Component, Clone)]
    struct Mana;
    #[derive(Resource, Clone)]
    struct Weather;
    #[derive(Relation, Clone)]
    struct Follows;

    let cases: [(fn(&mut World, Entity), &str); 3] = [
        (|world, entity| world.insert(entity, Mana).unwrap(), "Mana"),
        (|world, _| _ = world.insert_resource(Weather), "Weather"),
        (|world, entity| world.link(entity, entity, Follows).unwrap(), "Follows"),
    ];
    for (add, name) in cases {
        let ((mut world, ids), plain) = (populated(1), populated(1).0);
        world.insert(ids[0], Sprite).unwrap();
        assert_eq!(world.strict_fingerprint().unwrap(), plain.fingerprint().unwrap());
        add(&mut world, ids[0]);
        assert_eq!(world.fingerprint().unwrap(), plain.fingerprint().unwrap());
        let errors = [
            world.strict_fingerprint().err(),
            world.snapshot().unwrap().strict_fingerprint().err(),
            plain.strict_difference(&world).err(),
        ];
        for error in errors.map(Option::unwrap) {
            assert!(
                matches!(error, SaveError::NotSaved { .. }) && error.to_string().contains(name),
                "{error}"
            );
        }
    }
}

#[test]
fn two_types_with_one_name_work_but_have_no_strict_fingerprint() {
    let mut world = World::new();
    macro_rules! spawn_twin {
        ($name:literal) => {{
            #[derive(Component, Serialize, Deserialize)]
            #[component(save = $name)]
            struct Twin;
            world.spawn(Twin);
            assert_eq!(world.query::<&Twin>().count(), 1);
        }};
    }
    spawn_twin!("one");
    spawn_twin!("other");
    let error = world.strict_fingerprint().unwrap_err();
    assert!(matches!(error, SaveError::SameTypeName { .. }) && error.to_string().contains("Twin"));
    assert!(world.fingerprint().is_ok());
}

#[test]
fn a_fingerprint_covers_the_steps_of_time_but_not_its_frames() {
    let hashes = |frames: &[u64]| {
        let mut app = App::new();
        app.set_step(Duration::from_millis(10));
        frames.iter().for_each(|&frame| app.tick(Duration::from_millis(frame)).unwrap());
        (app.world().checksum().unwrap(), app.world().strict_fingerprint().unwrap())
    };
    let (slow, fast, longer) = (hashes(&[21]), hashes(&[7; 4]), hashes(&[31]));
    assert!(slow.0 != fast.0 && slow.1 == fast.1 && slow.1 != longer.1);
}

/// Peers on different platforms, and recordings, rely on this value.
#[test]
fn a_fingerprint_has_a_fixed_value() {
    let (mut world, ids) = populated(9_000);
    world.select_entities(&ids[..4_100]).despawn();
    world.insert(ids[5_000], (Tag, Note("here".into()))).unwrap();
    world.insert_resource(Score(3));
    assert_eq!(world.fingerprint().unwrap(), 0x966e_51d6_df60_6748);
}
