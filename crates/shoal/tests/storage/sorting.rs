//! Sorting moves rows, and changes nothing else.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};

use shoal_ecs::prelude::*;

#[derive(Component, Clone)]
#[component(tracked)]
struct Rank(u32);

#[derive(Component, Clone)]
struct Label(String);

fn shuffled(count: u32) -> World {
    let mut world = World::new();
    world.spawn_batch((0..count).map(|n| Rank(n * 7919 % 1000)));
    world.spawn_batch((0..50).map(|n| (Rank(50 - n), Label(n.to_string()))));
    world
}

fn ranks<F: shoal_ecs::StructuralFilter>(world: &World) -> Vec<(Entity, u32)> {
    world.query::<(Entity, &Rank)>().filter::<F>().iter().map(|(e, rank)| (e, rank.0)).collect()
}

#[test]
fn each_archetype_is_sorted_stably_across_its_chunks() {
    let mut world = shuffled(9_000);
    let mut expected = [ranks::<Without<Label>>(&world), ranks::<With<Label>>(&world)];
    expected.iter_mut().for_each(|rows| rows.sort_by_key(|&(_, rank)| rank));
    let mut changed = QueryState::<Entity, Changed<Rank>>::new(&mut world);
    _ = changed.query(&world);
    let written = expected[0][4_500].0;
    world.get_mut::<Rank>(written).unwrap().0 += 0;

    assert_eq!(world.select::<()>().sort_by_key::<&Rank, _>(|rank| rank.0), 9_050);
    assert_eq!([ranks::<Without<Label>>(&world), ranks::<With<Label>>(&world)], expected);
    assert!(changed.query(&world).iter().eq([written]));
    for &(entity, rank) in &expected[1] {
        assert_eq!(world.get::<Label>(entity).unwrap().0, (50 - rank).to_string());
    }
}

#[test]
fn entities_that_are_not_selected_keep_their_rows() {
    let mut world = World::new();
    world.spawn_batch([1, 2, 3, 4, 5].map(Rank));
    let odd = |rank: &Rank| rank.0 % 2 == 1;
    let sort = move |mut commands: Commands| {
        let odd = commands.select::<()>().matching::<&Rank>(odd);
        odd.sort_by_key::<&Rank, _>(|rank| Reverse(rank.0));
    };
    world.run_system(sort).unwrap();
    assert!(ranks::<()>(&world).into_iter().map(|(_, rank)| rank).eq([5, 2, 3, 4, 1]));
}

#[test]
fn a_restore_undoes_a_sort_and_a_sorted_world_shares_its_pages() {
    let mut world = shuffled(5_000);
    let (before, unsorted) = (ranks::<()>(&world), world.snapshot().unwrap());
    world.select::<()>().sort_by_key::<&Rank, _>(|rank| rank.0);
    let sorted = world.snapshot().unwrap();
    world.select::<()>().sort_by_key::<&Rank, _>(|rank| rank.0);
    assert!(world.snapshot().unwrap().bytes_apart_from(Some(&sorted)) < 4_096);

    world.restore(&unsorted).unwrap();
    assert_eq!(ranks::<()>(&world), before);
    assert!(before.iter().all(|&(entity, rank)| world.get::<Rank>(entity).unwrap().0 == rank));
}

#[test]
fn a_key_that_panics_at_the_last_entity_moves_no_row() {
    let mut world = shuffled(100);
    let (before, mut left) = (ranks::<()>(&world), 150_u32);
    let key = |rank: &Rank| {
        left -= 1;
        assert!(left > 0);
        rank.0
    };
    assert!(
        catch_unwind(AssertUnwindSafe(|| world.select::<()>().sort_by_key::<&Rank, _>(key)))
            .is_err()
    );
    assert_eq!(ranks::<()>(&world), before);
}
