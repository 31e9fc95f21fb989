//! What a store still holds after `shrink`. This is the file's only test, since the heap is shared.

use peak_alloc::PeakAlloc;
use shoal_ent::{SnapshotLinks, Store};
use shoal_ids::Entity;
use shoal_macros::Component;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[derive(Component, Clone)]
#[component(tracked)]
struct Hp(#[expect(dead_code)] u32);

#[test]
fn an_emptied_store_keeps_only_the_next_handles_whatever_restores_it_has_seen() {
    const COUNT: usize = 30_000;
    let start = HEAP.current_usage();
    let (mut store, mut links) = (Store::new(), SnapshotLinks::new());
    let hp = store.register::<Hp>();
    store.watch_restores(hp);
    let fill = |store: &mut Store| {
        store.clear();
        store.spawn_batch((0..COUNT as u32).map(Hp), &mut Vec::new());
    };
    fill(&mut store);
    let snapshot = store.snapshot(&mut links).unwrap();
    fill(&mut store);
    store.restore(&snapshot, &mut links).unwrap();
    assert_eq!(store.removed_by_restore().len(), COUNT);
    fill(&mut store);
    drop(snapshot);

    store.clear();
    store.shrink();
    links.shrink();
    let held = HEAP.current_usage() - start;
    assert!(held <= COUNT * size_of::<Entity>() + (32 << 10), "{held} bytes");
}
