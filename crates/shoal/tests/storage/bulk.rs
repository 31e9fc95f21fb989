//! What bulk edits do to chunks, beyond the values that the model checks.

use shoal_ecs::prelude::*;

use crate::model::{Loose, Owned, Plain, Tag, Watched};

fn numbered(count: u32) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let ids = world.spawn_batch((0..count).map(Plain)).collect();
    (world, ids)
}

fn chunk_lens(world: &World) -> Vec<usize> {
    world.query::<Entity>().iter_chunks().map(<[_]>::len).collect()
}

#[test]
fn whole_chunks_change_archetype_with_no_value_moved() {
    let (mut world, ids) = numbered(10_000);
    let addresses = |world: &World| -> Vec<*const Plain> {
        world.query::<&Plain>().iter_many(&ids).map(std::ptr::from_ref).collect()
    };
    let before = addresses(&world);
    world.select::<()>().insert((Tag, Owned::default()));
    world.select::<With<Tag>>().exchange::<Owned, _>(Watched::default());
    world.select_entities(&ids).remove::<Tag>();
    assert_eq!(
        world.query::<&Watched>().filter::<(Without<Tag>, Without<Owned>)>().count(),
        10_000
    );
    assert_eq!(addresses(&world), before);
}

#[test]
fn thin_chunks_merge() {
    let (mut world, ids) = numbered(5 * 4_096);
    world.select::<()>().matching::<&Plain>(|plain| plain.0 % 16 != 0).despawn();
    assert_eq!(chunk_lens(&world), [5 * 256]);
    assert!(world.query::<&Plain>().iter_many(&ids).map(|p| p.0).eq((0..5 * 4_096).step_by(16)));
}

#[test]
fn handing_over_small_chunks_again_and_again_does_not_fragment_a_table() {
    let mut world = World::new();
    for _ in 0..100 {
        world.spawn_batch((0..50).map(Plain));
        world.select::<Without<Tag>>().insert(Tag);
    }
    assert_eq!(chunk_lens(&world), [4_050, 950]);
}

#[test]
fn picked_rows_fall_back_on_their_ids_when_stale() {
    let (mut world, ids) = numbered(6);
    let mut picked = PickedRows::new();
    world
        .query::<&Plain>()
        .pick_rows(&mut picked, |_, rows| *rows = [0, 1, 5, 99].into_iter().collect());
    assert_eq!(picked.entities(), [ids[0], ids[1], ids[5]]);

    // The last row moves into the first, and a stranger takes the freed slot and the last row.
    world.despawn(ids[0]).unwrap();
    world.spawn(Plain(9));
    assert_eq!(world.select_rows(&picked).insert(Tag), 2);
    let mut tagged: Vec<_> = world.query::<Entity>().filter::<With<Tag>>().iter().collect();
    tagged.sort();
    assert_eq!(tagged, [ids[1], ids[5]]);
    assert_eq!(World::new().select_rows(&picked).despawn(), 0);
}

#[test]
fn insert_with_passes_over_entities_that_lack_its_data() {
    let (mut world, ids) = numbered(3);
    world.spawn(Loose::default());
    world.insert(ids[1], Loose::default()).unwrap();
    assert_eq!(
        world.select::<()>().insert_with::<(&Plain, &Loose), _>(|(p, _)| Plain(p.0 + 10)),
        1
    );
    assert!(world.query::<&Plain>().iter().map(|plain| plain.0).eq([0, 11, 2]));
}

#[test]
fn shrinking_and_reserving_change_no_order_and_no_future_id() {
    let run = |upkeep: fn(&mut World)| {
        let (mut world, ids) = numbered(9_000);
        for round in 2..6 {
            let chosen = move |entity: Entity| entity.index().is_multiple_of(round);
            world.select::<()>().matching::<Entity>(chosen).insert(Tag);
            upkeep(&mut world);
            world.select_entities(&ids[round as usize * 1_000..][..700]).despawn();
            world.select::<With<Tag>>().remove::<Tag>();
            upkeep(&mut world);
            world.spawn_batch((0..900).map(Plain));
        }
        (chunk_lens(&world), world.query::<Entity>().iter().collect::<Vec<_>>())
    };
    let plain = run(|_| {});
    assert!(run(World::shrink) == plain);
    assert!(run(|world| world.reserve::<(Plain, Tag)>(5_000).unwrap()) == plain);
}

#[test]
fn a_batch_gives_reused_handles_and_then_new_ones_by_every_means() {
    let (mut world, ids) = numbered(5_000);
    world.select_entities(&ids[100..4_500]).despawn();
    let mut singles = world.fork().unwrap();
    let expected: Vec<_> = (0..9_000).map(|n| singles.spawn(Plain(n))).collect();
    let mut spawned = world.spawn_batch((0..9_000).map(Plain));
    assert!(spawned.clone().eq(expected.iter().copied()) && spawned.len() == 9_000);
    assert_eq!((spawned.next(), spawned.next_back()), (Some(expected[0]), Some(expected[8_999])));
    assert_eq!(spawned.as_slice(), &expected[1..8_999]);
}
