//! Raw access to a component is sound in general, and faulty where `SHOAL_PLANT` names a sanitizer.
//!
//! `cargo xtask sanitize` expects each sanitizer to report its fault.

use std::sync::Barrier;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Count(u64);

fn planted(sanitizer: &str) -> bool {
    std::env::var("SHOAL_PLANT").is_ok_and(|planted| planted == sanitizer)
}

#[test]
fn a_page_outlives_its_rows_change_of_archetype_but_not_its_world() {
    #[derive(Component, Clone)]
    struct Tag;

    let mut world = World::new();
    let entity = world.spawn(Count(7));
    let count = std::ptr::from_ref(world.get::<Count>(entity).unwrap());
    world.select::<()>().insert(Tag);
    if planted("address") {
        drop(world);
    }
    // SAFETY: the page was handed over, not copied. Where the fault is planted, it was freed.
    assert_eq!(unsafe { (*count).0 }, 7);
}

#[test]
fn threads_may_write_different_rows_but_not_one() {
    let mut world = World::new();
    world.spawn_batch([Count(0), Count(0)]);
    let mut counts = world.query_mut::<&mut Count>();
    let rows = AtomicPtr::new(counts.iter_chunks_mut().next().unwrap().as_mut_ptr());
    let start = Barrier::new(2);
    let write = |row| {
        start.wait();
        // SAFETY: each thread has a row of its own, unless the fault is planted.
        (0..1000).for_each(|_| unsafe { (*rows.load(Relaxed).add(row)).0 += 1 });
    };
    let second = usize::from(!planted("thread"));
    std::thread::scope(|scope| _ = [0, second].map(|row| scope.spawn(move || write(row))));
    assert!(counts.iter().all(|count| count.0 == 1000));
}
