//! What the store promises that the world does not show: ids, selections and the journal.

use shoal_comp::{Component, storage, tracking};
use shoal_ent::{EditKind, Journal, Selection, Store};
use shoal_ids::{Entity, IdPool};

#[derive(Clone, Debug, PartialEq)]
struct Name(String);

impl Component for Name {
    type Storage = storage::Table;
    type Tracking = tracking::Untracked;
}

#[test]
fn a_slot_whose_generations_run_out_is_never_used_again() {
    let ends: [fn(&mut Store, Entity); 2] =
        [|store, entity| store.despawn(entity).unwrap(), |store, _| store.clear()];
    for end in ends {
        let nearly_last = Entity::from_bits(u64::from(u32::MAX - 1) << 32).unwrap();
        let mut store = Store::new();
        store
            .adopt_ids(IdPool::from_parts(1, vec![nearly_last]).unwrap(), Vec::new(), &[])
            .unwrap();
        let past = [(); 2].map(|()| {
            let entity = store.spawn(());
            end(&mut store, entity);
            entity
        });
        assert_eq!(past.map(Entity::index), [0, 0]);
        assert_eq!(store.spawn(()).index(), 1);
        assert!(past.iter().all(|&entity| !store.contains(entity)));
    }
}

#[test]
fn despawning_a_handle_that_is_only_reserved_changes_nothing() {
    let mut store = Store::new();
    let reserved = store.reserve_entity();
    assert!(store.despawn(reserved).is_err() && store.is_empty());
    assert_ne!(store.spawn(()).index(), reserved.index());
    store.spawn_reserved();
    assert!(store.contains(reserved) && store.len() == 2);
}

#[test]
#[should_panic(expected = "select again")]
fn a_selection_older_than_a_structural_change_is_refused() {
    let (mut store, mut selection) = (Store::new(), Selection::new());
    let entity = store.spawn(());
    store.select_entities(&[entity], &mut selection);
    store.despawn(entity).unwrap();
    store.despawn_selected(&mut selection);
}

#[test]
#[should_panic(expected = "another store")]
fn a_selection_of_another_store_is_refused() {
    let (mut stores, mut selection) = ([Store::new(), Store::new()], Selection::new());
    let entities = stores.each_mut().map(|store| store.spawn(()));
    stores[0].select_entities(&entities, &mut selection);
    stores[1].despawn_selected(&mut selection);
}

#[test]
fn the_journal_hears_the_same_of_a_bulk_edit_as_of_a_single_one() {
    let name = |text: &str| Name(text.to_owned());
    for in_bulk in [false, true] {
        let (mut store, mut selection) = (Store::new(), Selection::new());
        let (entity, id) = (store.spawn(()), store.register::<Name>());
        let kinds = [EditKind::Added, EditKind::Replaced, EditKind::Removed];
        kinds.into_iter().for_each(|kind| store.watch(id, kind));
        for value in [Some(name("first")), Some(name("second")), None] {
            store.select_entities(&[entity], &mut selection);
            match (value, in_bulk) {
                (Some(value), false) => store.insert(entity, value).unwrap(),
                (Some(value), true) => _ = store.insert_selected(&mut selection, value),
                (None, false) => store.despawn(entity).unwrap(),
                (None, true) => _ = store.despawn_selected(&mut selection),
            }
        }

        let (mut journal, mut heard) = (Journal::default(), Vec::new());
        store.swap_journal(&mut journal);
        journal.drain(|edit| heard.push((edit.kind(), edit.take_old::<Name>())));
        let old = [None, Some(name("first")), Some(name("second"))];
        assert_eq!(heard, Vec::from_iter(kinds.into_iter().zip(old)));
    }
}
