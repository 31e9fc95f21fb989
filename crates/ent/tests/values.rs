//! Where values lie, and when they are dropped.

use std::alloc::Layout;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use shoal_comp::{Descriptor, StorageKind};
use shoal_ent::{BundleBuilder, Selection, Store};
use shoal_macros::Component;

#[derive(Component, Clone)]
struct Plain(#[expect(dead_code)] u32);
#[derive(Component)]
struct Owned;
#[derive(Component)]
#[component(sparse)]
struct Loose;

#[test]
fn a_tag_with_a_destructor_is_dropped_once_for_each_entity() {
    static DROPS: AtomicUsize = AtomicUsize::new(0);
    #[derive(Component)]
    struct Noisy;
    impl Drop for Noisy {
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
        }
    }

    let mut store = Store::new();
    let (mut ids, mut selection) = (Vec::new(), Selection::new());
    store.spawn_batch((0..10).map(|_| Noisy), &mut ids);
    store.insert(ids[0], Plain(0)).unwrap();
    assert_eq!(DROPS.load(Relaxed), 0);
    store.remove::<Noisy>(ids[0]).unwrap();
    store.despawn(ids[1]).unwrap();
    store.select_entities(&ids[2..5], &mut selection);
    store.remove_selected::<Noisy>(&mut selection);
    assert_eq!(DROPS.load(Relaxed), 5);
    drop(store);
    assert_eq!(DROPS.load(Relaxed), 10);
}

#[test]
fn growth_moves_no_full_chunk_and_reserved_room_moves_nothing() {
    for (reserved, before, after) in [(0, 4_096, 9_000), (3_000, 1, 2_999)] {
        let mut store = Store::new();
        store.reserve::<Plain>(reserved).unwrap();
        let mut ids = Vec::new();
        store.spawn_batch((0..before).map(Plain), &mut ids);
        let first = ids[0];
        let address = std::ptr::from_ref(store.get::<Plain>(first).unwrap());
        (0..after).for_each(|n| _ = store.spawn(Plain(n)));
        assert!(std::ptr::eq(address, store.get::<Plain>(first).unwrap()));
    }
}

#[test]
fn an_entity_can_have_hundreds_of_components() {
    let mut store = Store::new();
    let e = store.spawn(Loose);
    let numbered =
        |n: u16| Descriptor::dynamic(n.to_string(), Layout::new::<u16>(), StorageKind::Table);
    let ids: Vec<_> = (0..300).map(|n| store.define_component(numbered(n)).unwrap()).collect();
    let mut builder = BundleBuilder::new();
    (0u16..).zip(&ids).for_each(|(n, &id)| _ = builder.add_by_id(id, &n.to_le_bytes()));
    store.insert_built(e, &mut builder).unwrap();
    let mut selection = Selection::new();
    store.select_entities(&[e], &mut selection);
    store.insert_selected(&mut selection, Plain(1));

    assert!((0u16..).zip(&ids).all(|(n, &id)| store.get_by_id(e, id) == Ok(&n.to_le_bytes())));
    let kinds: Vec<_> =
        store.components(e).unwrap().map(|id| store.registry().descriptor(id).storage()).collect();
    assert_eq!(kinds, [&[StorageKind::Table; 301][..], &[StorageKind::Sparse]].concat());
}

#[test]
fn a_failed_take_names_what_is_missing_and_takes_nothing() {
    let mut store = Store::new();
    let e = store.spawn((Plain(1), Loose));
    let error = store.take::<(Plain, Loose, Owned)>(e).err().unwrap().to_string();
    assert!(error.contains("Owned") && error.contains(&e.to_string()), "{error}");
    assert!(store.take::<(Plain, Loose)>(e).is_ok() && store.contains(e));
}
