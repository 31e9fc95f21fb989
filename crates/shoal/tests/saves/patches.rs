//! Checksums, differences, and patches that keep a replica equal.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, RandomState};

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{Limits, LoadOptions, Patch, SaveError, SaveOptions};

use crate::forge;
use crate::game::{self, Frozen, Hp, Pos, Score, bytes};

pub(crate) fn plain(patch: &Patch) -> Vec<u8> {
    let mut bytes = Vec::new();
    patch.write(&mut bytes, &SaveOptions::new().uncompressed()).unwrap();
    bytes
}

/// A replica, and a patch for it that has some of everything.
fn replica_and_patch() -> (World, Patch) {
    let (mut world, mut schedule) = game::played(10);
    let (replica, base) = (game::loaded(&bytes(&world)), world.snapshot().unwrap());
    (10..16).for_each(|seed| game::step(&mut world, &mut schedule, seed));
    world.remove_resource::<Score>();
    (replica, world.patch_since(&base).unwrap())
}

#[test]
fn a_replica_follows_patches_through_churn_and_rollbacks() {
    let (mut world, mut schedule) = game::played(0);
    let (mut replica, mut bases) = (game::world(), Vec::new());
    for seed in 0..200 {
        bases.push(world.snapshot().unwrap());
        match seed % 23 {
            22 => world.restore(&bases[seed - 9]).unwrap(),
            _ => game::step(&mut world, &mut schedule, seed as u64),
        }
        let sent = world.patch_since(&bases[seed]).unwrap().to_bytes().unwrap();
        replica.apply_patch(&Patch::from_bytes(&sent).unwrap()).unwrap();
        assert_eq!(replica.first_difference(&world).unwrap(), None, "at {seed}");
        assert_eq!(replica.checksum().unwrap(), world.checksum().unwrap());
    }
    assert_eq!(replica.spawn(()), world.spawn(()));
}

#[test]
fn a_patch_is_sized_by_rows_and_touches_only_those() {
    let mut world = game::world();
    let all: Vec<_> = world.spawn_batch((0..10_000).map(|n| (Pos(n as f32, 0.0), Hp(n)))).collect();
    let (mut replica, base) = (world.fork().unwrap(), world.snapshot().unwrap());
    world.query_mut::<&mut Pos>().for_each(|pos| pos.1 = 0.0);
    assert!(world.patch_since(&base).unwrap().is_empty());

    world.get_mut::<Hp>(all[5000]).unwrap().0 = -1;
    world.insert(all[1], Frozen).unwrap();
    world.despawn(all[2]).unwrap();
    let patch = world.patch_since(&base).unwrap();
    assert!(plain(&patch).len() < 160);
    let mut changed = QueryState::<Entity, Changed<Hp>>::new(&mut replica);
    assert_eq!(changed.query(&replica).count(), 10_000);
    replica.apply_patch(&patch).unwrap();
    assert!(changed.query(&replica).iter().eq([all[5000]]));
}

#[test]
fn a_patch_for_another_state_is_refused() {
    let (mut replica, patch) = replica_and_patch();
    let start = replica.snapshot().unwrap();
    let strays: [fn(&mut World, &Patch); 3] = [
        |replica, patch| _ = replica.apply_patch(patch).unwrap(),
        |replica, _| replica.resource_mut::<Score>().0 += 1,
        |replica, _| {
            let brief = replica.spawn(());
            replica.despawn(brief).unwrap();
        },
    ];
    for stray in strays {
        replica.restore(&start).unwrap();
        stray(&mut replica, &patch);
        let before = bytes(&replica);
        assert!(matches!(replica.apply_patch(&patch), Err(SaveError::WrongBase { .. })));
        assert!(bytes(&replica) == before);
    }
}

#[test]
fn a_cut_flipped_or_foreign_patch_is_refused() {
    let (replica, patch) = replica_and_patch();
    for mut sent in [plain(&patch), patch.to_bytes().unwrap()] {
        assert!(Patch::read(&sent[..], Limits::new().bytes(50)).is_err());
        for at in 0..sent.len() {
            assert!(matches!(Patch::from_bytes(&sent[..at]), Err(SaveError::Truncated)));
            sent[at] ^= 1 << (at % 8);
            assert!(Patch::from_bytes(&sent).is_err());
            sent[at] ^= 1 << (at % 8);
        }
    }
    assert!(matches!(Patch::from_bytes(&bytes(&replica)), Err(SaveError::Foreign { .. })));
}

#[test]
fn nonsense_with_a_right_checksum_applies_whole_or_not_at_all() {
    let (mut replica, patch) = replica_and_patch();
    let (start, before) = (replica.snapshot().unwrap(), bytes(&replica));
    let (sent, mut rng, mut refused) = (plain(&patch), fastrand::Rng::with_seed(2), 0);
    for _ in 0..1500 {
        let Ok(patch) = Patch::from_bytes(&forge::mutated(&sent, &mut rng)) else { continue };
        if replica.apply_patch(&patch).is_err() {
            refused += 1;
            assert!(bytes(&replica) == before);
        } else {
            assert_eq!(game::loaded(&bytes(&replica)).len(), replica.len());
            replica.restore(&start).unwrap();
        }
    }
    assert!(refused > 100);
}

#[test]
fn a_checksum_sees_values_but_not_order_or_the_form_of_nan() {
    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Bag(HashMap<u32, u32>);
    #[derive(Component)]
    struct Unsaved;

    let build = |nan: f32| {
        let mut world = World::new();
        let first = world.spawn((Pos(nan, 0.0), Hp(1), Bag((0..50).map(|n| (n, n)).collect())));
        let second = world.spawn((Pos(0.0, 0.0), Hp(2)));
        (world, first, second)
    };
    let ((one, ..), (mut other, first, second)) = (build(f32::NAN), build(-f32::NAN));
    other.insert(first, Unsaved).unwrap();
    assert_eq!(one.checksum().unwrap(), other.checksum().unwrap());

    let mut differs = |edit: &dyn Fn(&mut World)| {
        edit(&mut other);
        assert_ne!(one.checksum().unwrap(), other.checksum().unwrap());
        one.first_difference(&other).unwrap().unwrap().to_string()
    };
    assert_eq!(differs(&|world| _ = world.insert_resource(Score(0))), "`score` differs");
    assert_eq!(differs(&|world| _ = world.spawn(())), "entity 2v1 is alive on one side only");
    assert_eq!(differs(&|world| _ = world.insert(second, Hp(1))), "`health` of entity 1v1 differs");
    assert_eq!(differs(&|world| _ = world.remove::<Pos>(first)), "`pos` of entity 0v1 differs");
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save = "seen", clone)]
#[serde(bound = "")]
struct Seen<S: BuildHasher + Clone + Default + Send + Sync + 'static>(HashSet<u32, S>);

/// Sends a replica the save of a set that once was larger, and then a patch to that set.
fn follow_set<S: BuildHasher + Clone + Default + Send + Sync + 'static>() -> Result<(), SaveError> {
    let (mut world, mut replica, mut set) =
        (World::new(), World::new(), HashSet::from_iter(0..900));
    set.retain(|&n| n < 50);
    let scout = world.spawn(Seen::<S>(set));
    replica.register::<Seen<S>>();
    replica.load(&bytes(&world)[..])?;
    let base = world.snapshot().unwrap();
    world.get_mut::<Seen<S>>(scout).unwrap().0.insert(77);
    replica.apply_patch(&world.patch_since(&base)?)?;
    assert_eq!(replica.checksum()?, world.checksum()?);
    Ok(())
}

#[test]
fn a_replica_with_a_hash_set_follows_or_is_told_why_not() {
    follow_set::<RandomState>().unwrap();
    let error = follow_set::<BuildHasherDefault<DefaultHasher>>().unwrap_err().to_string();
    assert!(error.contains("`seen` holds a hash set"), "{error}");
}

#[test]
fn a_patch_is_refused_if_any_new_value_would_not_read_back() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Extra(Option<serde_json::Value>);
    #[derive(Resource, Clone, Serialize, Deserialize)]
    #[resource(save)]
    struct Notes(Option<serde_json::Value>);

    let edits: [fn(&mut World); 2] = [
        |world| _ = world.spawn_batch([Extra(None), Extra(Some(1.into()))]),
        |world| _ = world.insert_resource(Notes(Some(1.into()))),
    ];
    for edit in edits {
        let mut world = World::new();
        let base = world.snapshot().unwrap();
        edit(&mut world);
        assert!(matches!(world.patch_since(&base), Err(SaveError::Unwritable { .. })));
    }
}

#[test]
fn a_patch_that_is_written_within_limits_applies_within_them() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Tiles(Vec<Option<[u64; 8]>>);

    let mut world = World::new();
    let base = world.snapshot().unwrap();
    world.spawn_batch((0..4).map(|_| Tiles(vec![None; 1000])));
    let (patch, mut outcomes) = (world.patch_since(&base).unwrap(), HashSet::new());
    let by_bytes = (280..300).map(|kilobytes| Limits::new().bytes(kilobytes * 1000));
    for limits in by_bytes.chain([1, 2].map(|depth| Limits::new().depth(depth))) {
        let mut replica = World::new();
        replica.register::<Tiles>();
        let applies = Patch::read(&plain(&patch)[..], limits)
            .and_then(|patch| replica.apply_patch_with(&patch, &LoadOptions::new().limits(limits)));
        let is_written = patch.write(Vec::new(), &SaveOptions::new().limits(limits)).is_ok();
        assert_eq!(is_written, applies.is_ok(), "{limits:?}");
        outcomes.insert(is_written);
    }
    assert_eq!(outcomes.len(), 2);
}

#[test]
fn a_patchs_values_are_read_by_their_shapes() {
    #[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
    #[component(save = "health")]
    struct Wide(u64);

    let (mut world, mut replica) = (World::new(), World::new());
    let base = world.snapshot().unwrap();
    let hero = world.spawn(Hp(7));
    replica.register::<Wide>();
    replica
        .apply_patch(&Patch::from_bytes(&plain(&world.patch_since(&base).unwrap())).unwrap())
        .unwrap();
    assert_eq!(replica.get::<Wide>(hero), Some(&Wide(7)));
}
