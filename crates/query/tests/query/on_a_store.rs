//! Queries and their derives work on a bare store, with no world.

use shoal_ent::{Selection, Store};
use shoal_macros::{Component, Fields, QueryData};
use shoal_query::{Has, QueryState, Without};

#[derive(Component, Debug, PartialEq)]
struct Heat(u32);
#[derive(Component)]
#[component(sparse)]
struct Insulated;
#[derive(Fields)]
struct Point {
    x: u32,
    y: u32,
}
#[derive(QueryData)]
struct Warming<'a> {
    heat: &'a mut Heat,
    source: Option<&'a Heater>,
}
#[derive(Component)]
struct Heater(u32);

#[test]
fn a_derived_struct_writes_and_reads() {
    let mut store = Store::new();
    let mut state = QueryState::<Warming>::new(&mut store);
    let ids = [store.spawn(Heat(1)), store.spawn((Heat(1), Heater(5)))];
    let mut query = state.query_mut(&mut store);
    query.for_each(|item| item.heat.0 += item.source.map_or(0, |source| source.0));
    assert!(query.iter_many(ids).map(|item| item.heat.0).eq([1, 6]));
}

#[test]
fn each_field_is_a_slice_of_its_own() {
    let mut store = Store::new();
    store.spawn_batch((0..3).map(|x| Point { x, y: 9 }), &mut Vec::new());
    let mut state = QueryState::<&mut Point>::new(&mut store);
    let mut query = state.query_mut(&mut store);
    query.for_each_chunk(|points| points.x.swap_with_slice(points.y));
    assert!(query.iter().map(|point| (*point.x, *point.y)).eq([(9, 0), (9, 1), (9, 2)]));
}

#[test]
fn a_querys_matches_become_a_selection() {
    let (mut store, mut selection) = (Store::new(), Selection::new());
    store.spawn(Heat(1));
    store.spawn((Heat(2), Insulated));
    QueryState::<&Heat, Without<Insulated>>::new(&mut store)
        .query(&store)
        .select_into(&mut selection);
    assert_eq!(store.despawn_selected(&mut selection), 1);
    let mut rest = QueryState::<(&Heat, Has<Insulated>)>::new(&mut store);
    assert_eq!(rest.query(&store).single(), Ok((&Heat(2), true)));
}

#[cfg(feature = "std")]
#[test]
#[should_panic(expected = "another store")]
fn a_cache_refuses_another_store() {
    shoal_query::QueryCache::new(&Store::new()).query::<&Heat>(&Store::new()).count();
}
