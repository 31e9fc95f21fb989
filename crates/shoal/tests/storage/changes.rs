//! Change filters, read through kept queries.

use shoal_ecs::QueryFilter;
use shoal_ecs::prelude::*;

use crate::model::{Plain, Tag};

#[derive(Component, Clone, PartialEq)]
#[component(tracked)]
struct Hp(u32);

fn read<F: QueryFilter>(reader: &mut QueryState<Entity, F>, world: &World) -> Vec<Entity> {
    let (query, mut visited) = (reader.query(world), Vec::new());
    query.for_each(|entity| visited.push(entity));
    assert!(query.iter().eq(visited.iter().copied()) && query.count() == visited.len());
    assert!(visited.iter().all(|&entity| query.contains(entity)));
    visited
}

#[test]
fn a_row_counts_as_changed_only_once_it_is_written() {
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..5_000).map(Hp)).collect();
    let mut changed = QueryState::<Entity, Changed<Hp>>::new(&mut world);
    assert_eq!(read(&mut changed, &world), ids);
    assert_eq!(read(&mut changed, &world), []);

    let edges = [0, 63, 64, 4_095, 4_096, 4_999];
    world.query_mut::<&mut Hp>().par_for_each(|mut hp| {
        let value = hp.0 + u32::from(edges.contains(&(hp.0 as usize)));
        hp.set_if_neq(Hp(value));
    });
    assert_eq!(read(&mut changed, &world), edges.map(|row| ids[row]));

    world.query_mut::<&mut Hp>().for_each_chunk(|_| {});
    assert_eq!(read(&mut changed, &world), ids);
}

#[test]
fn each_reader_has_its_own_cursor_and_misses_its_own_writes() {
    let mut world = World::new();
    let e = world.spawn(Hp(0));
    let mut healer = QueryState::<&mut Hp, Changed<Hp>>::new(&mut world);
    let mut onlooker = QueryState::<Entity, Changed<Hp>>::new(&mut world);
    assert_eq!(read(&mut onlooker, &world), [e]);
    for _ in 0..3 {
        healer.query_mut(&mut world).for_each(|mut hp| hp.0 += 1);
    }
    assert_eq!(world.get::<Hp>(e).unwrap().0, 1);
    assert_eq!(read(&mut onlooker, &world), [e]);
}

#[test]
fn chunk_changed_passes_the_chunks_that_were_written_or_entered() {
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..5_000).map(Plain)).collect();
    let mut reader = QueryState::<Entity, ChunkChanged<Plain>>::new(&mut world);
    assert_eq!(read(&mut reader, &world), ids);

    world.query_mut::<Mut<Plain>>().for_each(|plain| assert!(plain.0 < 5_000));
    assert!(world.query_mut::<&mut Plain>().iter().count() == 5_000);
    assert_eq!(read(&mut reader, &world), []);

    world.get_mut::<Plain>(ids[4_500]).unwrap().0 = 0;
    assert_eq!(read(&mut reader, &world), ids[4_096..]);

    // The mark follows a page that is handed over, and a row that moves alone.
    world.query_mut::<&mut Plain>().get_mut(ids[0]).unwrap().0 = 1;
    world.select::<()>().insert(Tag);
    assert_eq!(read(&mut reader, &world), ids[..4_096]);
    world.get_mut::<Plain>(ids[1]).unwrap().0 = 2;
    world.remove::<Tag>(ids[1]).unwrap();
    assert!(read(&mut reader, &world).contains(&ids[1]));
}

#[test]
fn change_filters_combine_with_or() {
    let mut world = World::new();
    let [idle, hurt, bare, tagged] = [(); 4].map(|()| world.spawn(()));
    world.select_entities(&[idle, hurt]).insert(Hp(1));
    let mut reader = QueryState::<Entity, Or<(Changed<Hp>, With<Tag>)>>::new(&mut world);
    let mut added = QueryState::<Entity, Added<Hp>>::new(&mut world);
    assert_eq!([read(&mut reader, &world), read(&mut added, &world)], [[idle, hurt]; 2]);

    world.insert(hurt, Hp(0)).unwrap();
    world.insert(tagged, Tag).unwrap();
    assert_eq!(read(&mut reader, &world), [hurt, tagged]);
    world.insert(bare, Hp(0)).unwrap();
    assert_eq!(read(&mut added, &world), [bare]);
}
