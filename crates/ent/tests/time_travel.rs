//! Snapshots, exact rebuilding, and values that move between stores.

use std::sync::Arc;

use shoal_ent::{
    ColumnView, ContentsError, Delta, OwnedChunk, Selection, SnapshotError, SnapshotLinks, Store,
};
use shoal_ids::Entity;
use shoal_macros::Component;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
struct Pos(u32);
#[derive(Component, Clone)]
#[component(tracked)]
struct Owner(#[expect(dead_code)] Arc<()>);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(sparse)]
struct Mark(u32);
#[derive(Component)]
#[component(transient)]
struct Sprite(#[expect(dead_code)] Arc<()>);
#[derive(Component, Clone)]
struct Tag;

fn populated(token: &Arc<()>) -> (Store, Vec<Entity>) {
    let (mut store, mut ids) = (Store::new(), Vec::new());
    store.spawn_batch((0..9000).map(|n| (Pos(n), Owner(token.clone()))), &mut ids);
    ids.iter().step_by(7).for_each(|&id| store.insert(id, Mark(id.index())).unwrap());
    store.despawn(ids[1]).unwrap();
    (store, ids)
}

/// Every chunk's rows in order, checked against seek, and the ids to come.
fn state(store: &Store) -> impl PartialEq + std::fmt::Debug + use<> {
    let contents = store.contents();
    let tables = contents.tables.iter().chain(&contents.sparse_sets);
    let chunks = tables.flat_map(|table| &table.chunks).map(|chunk| {
        for column in &chunk.columns {
            let values = column.as_slice::<Pos>().into_iter().flatten();
            assert!(values.zip(chunk.entities).all(|(pos, &id)| store.get(id) == Some(pos)));
        }
        let row = |&id| (id, store.get::<Pos>(id).copied(), store.get::<Mark>(id).cloned());
        (chunk.columns.len(), chunk.entities.iter().map(row).collect::<Vec<_>>())
    });
    (store.len(), store.id_pool().clone(), chunks.collect::<Vec<_>>())
}

fn churn(store: &mut Store, ids: &[Entity]) {
    let mut selection = Selection::new();
    store.select_entities(&ids[4096..8500], &mut selection);
    store.insert_selected(&mut selection, Tag);
    store.get_mut::<Pos>(ids[5000]).unwrap().0 = 0;
    store.despawn(ids[7]).unwrap();
    store.spawn((Pos(1), Mark(1)));
    store.shrink();
}

#[test]
fn a_restore_brings_back_order_values_and_ids_any_number_of_times() {
    let token = Arc::new(());
    let ((mut store, ids), mut links) = (populated(&token), SnapshotLinks::new());
    let (before, snapshot) = (state(&store), store.snapshot(&mut links).unwrap());
    for _ in 0..2 {
        churn(&mut store, &ids);
        store.restore(&snapshot, &mut links).unwrap();
        assert_eq!(state(&store), before);
    }
    assert_eq!(state(&store.fork().unwrap()), before);
    assert_eq!(Store::new().restore(&snapshot, &mut links), Err(SnapshotError::OtherWorld));
    drop((store, snapshot));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn only_written_pages_are_copied_again() {
    let ((mut store, ids), mut links) = (populated(&Arc::new(())), SnapshotLinks::new());
    let first = store.snapshot(&mut links).unwrap();
    store.get_mut::<Pos>(ids[0]).unwrap().0 = 9;
    let second = store.snapshot(&mut links).unwrap();
    assert_eq!(second.bytes_apart_from(Some(&first)), 4096 * size_of::<Pos>());
    store.restore(&first, &mut links).unwrap();
    assert_eq!(store.snapshot(&mut links).unwrap().bytes_apart_from(Some(&first)), 0);
}

#[test]
fn transient_values_stay_only_on_entities_that_live_on() {
    let (token, mut store, mut links) = (Arc::new(()), Store::new(), SnapshotLinks::new());
    let [stays, dies] = [(); 2].map(|()| store.spawn(Sprite(token.clone())));
    let snapshot = store.snapshot(&mut links).unwrap();
    store.despawn(dies).unwrap();
    store.spawn(Sprite(token.clone()));
    store.restore(&snapshot, &mut links).unwrap();
    assert!(store.has::<Sprite>(stays) && store.contains(dies) && !store.has::<Sprite>(dies));
    assert_eq!(Arc::strong_count(&token), 2);
}

fn owned_chunks(store: &Store) -> Vec<OwnedChunk> {
    let contents = store.contents();
    let chunks =
        contents.tables.iter().chain(&contents.sparse_sets).flat_map(|table| &table.chunks);
    let owned = chunks.map(|chunk| {
        let columns = chunk.columns.iter().rev().map(|column| column.to_values().unwrap());
        OwnedChunk::new(chunk.entities.to_vec(), columns.collect(), chunk.moved)
    });
    owned.collect()
}

#[test]
fn a_load_rebuilds_exactly_or_changes_nothing() {
    let (source, ids) = populated(&Arc::new(()));
    let mut store = Store::with_registry(source.registry().clone());
    store.load(source.id_pool().clone(), Vec::new(), owned_chunks(&source)).unwrap();
    assert_eq!(state(&store), state(&source));

    let mut repeated = owned_chunks(&source);
    repeated[1].entities[0] = ids[0];
    let outcome = store.load(source.id_pool().clone(), Vec::new(), repeated);
    assert_eq!(outcome, Err(ContentsError::Repeated(ids[0])));
    assert_eq!(state(&store), state(&source));
}

#[test]
fn extracted_values_move_to_another_store_without_a_clone() {
    let token = Arc::new(());
    let ((mut source, ids), mut selection) = (populated(&token), Selection::new());
    let mut target = Store::with_registry(source.registry().clone());
    let mut twins = Vec::new();
    target.spawn_batch(ids.iter().map(|_| ()), &mut twins);

    source.select_entities(&ids[4000..8200], &mut selection);
    for chunk in source.extract_selected(&mut selection) {
        let entities: Vec<_> = chunk.entities.iter().map(|id| twins[id.index() as usize]).collect();
        target.insert_values(&entities, chunk.columns).unwrap();
    }
    assert_eq!((source.len(), Arc::strong_count(&token)), (4799, 9000));
    assert_eq!(
        (target.get(twins[4200]), target.get(twins[4200])),
        (Some(&Pos(4200)), Some(&Mark(4200)))
    );
    drop((source, target));
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_long_free_list_comes_back_whatever_was_issued_or_released_since() {
    let (mut store, mut links, mut ids) = (Store::new(), SnapshotLinks::new(), Vec::new());
    store.spawn_batch([(); 20_000], &mut ids);
    let mut history = Vec::new();
    // Page by page the list grows, shrinks and grows again with other handles.
    for (dying, born) in
        [(9_000, 0), (0, 807), (0, 1), (0, 1), (5, 0), (0, 5_000), (9_000, 1), (0, 0)]
    {
        ids.drain(..dying).for_each(|id| store.despawn(id).unwrap());
        store.spawn_batch(vec![(); born], &mut ids);
        history.push((store.snapshot(&mut links).unwrap(), store.id_pool().clone()));
    }
    for (from, to) in
        (0..history.len()).flat_map(|from| (0..history.len()).map(move |to| (from, to)))
    {
        store.restore(&history[from].0, &mut links).unwrap();
        store.restore(&history[to].0, &mut links).unwrap();
        assert!(
            *store.id_pool() == history[to].1 && *history[to].0.contents().id_pool == history[to].1
        );
    }
}

#[test]
fn a_transient_value_never_lands_on_another_timelines_entity() {
    let ways: [fn(&mut Store) -> Entity; 4] = [
        |store| store.spawn(()),
        |store| {
            let mut spawned = Vec::new();
            store.spawn_batch([(); 3_000], &mut spawned);
            spawned[2_999]
        },
        |store| (store.reserve_entity(), store.spawn_reserved()).0,
        |store| {
            let reserved = [(); 3_000].map(|()| store.reserve_entity());
            store.shrink();
            store.spawn_reserved();
            store.shrink();
            reserved[2_999]
        },
    ];
    for spawn in ways {
        let (token, mut store, mut links) = (Arc::new(()), Store::new(), SnapshotLinks::new());
        let old = store.spawn(Sprite(token.clone()));
        let start = store.snapshot(&mut links).unwrap();
        // Each round is a timeline in which the same handle is another entity.
        let timelines = [(); 3].map(|()| {
            let entity = spawn(&mut store);
            let snapshot = store.snapshot(&mut links).unwrap();
            store.restore(&start, &mut links).unwrap();
            (entity, snapshot)
        });
        for (from, to) in [(0, 1), (1, 0), (1, 2), (2, 2), (0, 0)] {
            let entity = timelines[from].0;
            store.restore(&timelines[from].1, &mut links).unwrap();
            store.insert(entity, Sprite(token.clone())).unwrap();
            store.restore(&timelines[to].1, &mut links).unwrap();
            assert!(store.contains(entity) && store.has::<Sprite>(old));
            assert_eq!(store.has::<Sprite>(entity), from == to);
        }
    }
}

#[test]
fn a_loaded_entity_is_not_the_one_that_had_its_handle_before() {
    let (source, ids) = populated(&Arc::new(()));
    let (mut store, mut links) =
        (Store::with_registry(source.registry().clone()), SnapshotLinks::new());
    assert_eq!(store.spawn(()), ids[0]);
    let before = store.snapshot(&mut links).unwrap();
    store.load(source.id_pool().clone(), Vec::new(), owned_chunks(&source)).unwrap();
    store.insert(ids[0], Sprite(Arc::new(()))).unwrap();
    store.restore(&before, &mut links).unwrap();
    assert!(store.contains(ids[0]) && !store.has::<Sprite>(ids[0]));
}

#[test]
fn a_delta_lists_every_difference_once_and_reads_no_shared_page() {
    let ((mut store, ids), mut links) = (populated(&Arc::new(())), SnapshotLinks::new());
    let (snapshot, fork) = (store.snapshot(&mut links).unwrap(), store.fork().unwrap());
    let pos = store.register::<Pos>();
    let differences = |store: &Store| {
        let (before, after) = (snapshot.paged_contents(), store.paged_contents());
        let (delta, mut rows, mut read) = (Delta::new(before.rows(), after.rows()), Vec::new(), 0);
        let value =
            |(column, row): (&ColumnView<'_>, usize)| column.as_slice::<Pos>().unwrap()[row];
        delta.columns(|column| Some(column.component()))[&pos].for_each_row(|row| {
            let sides = (row.before.map(value), row.after.map(value));
            assert_eq!(sides, (fork.get(row.entity).copied(), store.get(row.entity).copied()));
            rows.extend((sides.0 != sides.1).then_some(row.entity));
            read += 1;
        });
        rows.sort();
        (delta.entities(), rows, read)
    };
    store.get_mut::<Pos>(ids[5000]).unwrap().0 = 0;
    assert_eq!(differences(&store), ((vec![], vec![]), vec![ids[5000]], 4096));
    churn(&mut store, &ids);
    let reborn = Entity::from_bits(2 << 32 | 7).unwrap();
    assert_eq!(
        differences(&store),
        ((vec![ids[7]], vec![reborn]), vec![ids[7], reborn, ids[5000]], 9000)
    );
}

#[test]
fn a_restore_leaves_untouched_tables_in_place_and_rewinds_the_others() {
    let (mut store, ids) = populated(&Arc::new(()));
    let (mut links, apart) = (SnapshotLinks::new(), store.spawn((Pos(0), Tag)));
    let (snapshot, before) = (store.snapshot(&mut links).unwrap(), state(&store));
    let edits: [&dyn Fn(&mut Store); 6] = [
        &|_| {},
        &|store| store.get_mut::<Mark>(ids[7]).unwrap().0 = 0,
        &|store| store.get_mut::<Pos>(ids[8999]).unwrap().0 = 0,
        &|store| store.despawn(apart).unwrap(),
        &|store| _ = store.spawn(Tag),
        // The tables get other ids.
        &|store| {
            ids[2..].iter().chain(&ids[..1]).for_each(|&id| store.despawn(id).unwrap());
            store.shrink();
        },
    ];
    for edit in edits {
        edit(&mut store);
        store.restore(&snapshot, &mut links).unwrap();
        assert_eq!(state(&store), before);
        let again = store.snapshot(&mut links).unwrap();
        assert_eq!(again.bytes_apart_from(Some(&snapshot)), 0);
        store.restore(&again, &mut links).unwrap();
        assert_eq!(state(&store), before);
    }
}

#[test]
fn shrinking_an_emptied_store_returns_its_chunks() {
    let (mut store, _) = populated(&Arc::new(()));
    let (mut links, before) = (SnapshotLinks::new(), state(&store));
    let snapshot = store.snapshot(&mut links).unwrap();
    store.clear();
    store.shrink();
    assert!(store.rows().arena().chunks().is_empty());
    store.restore(&snapshot, &mut links).unwrap();
    assert_eq!(state(&store), before);
}
