//! A steady tick leaves the allocator alone, and what comes and goes leaves no memory behind.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use super::*;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });
thread_local!(static LIVE_BYTES: Cell<isize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every call goes to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        // SAFETY: passed on from the caller.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        // SAFETY: passed on from the caller.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn a_steady_tick_allocates_nothing() {
    fn churn(mut commands: Commands, old: Query<Entity, With<Hp>>, mut pings: EventWriter<Ping>) {
        old.iter().for_each(|entity| commands.despawn(entity));
        commands.spawn_batch((0..50).map(|n| (B(n), Hp(n))));
        pings.send_batch((0..5).map(Ping));
    }
    fn freeze(mut commands: Commands, query: Query<Entity, With<A>>, mut spawner: Spawner) {
        query.par_for_each_with(&mut commands, |commands, entity| commands.insert(entity, Frozen));
        commands.select::<With<Frozen>>().matching::<&A>(|_| true).remove::<Frozen>();
        let reserved = spawner.reserve();
        commands.insert(reserved, Hp(0));
        commands.queue(move |world| assert!(world.contains(reserved)));
    }
    fn watch(
        changed: Query<&Hp, Changed<Hp>>,
        (mut pings, mut removed): (EventReader<Ping>, Removed<Hp>),
        mut log: ResMut<Log>,
    ) {
        log.0.clear();
        log.0.extend(
            [changed.count(), pings.read().count(), removed.read().count()].map(|n| n as u32),
        );
    }

    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| {
        let mut world = World::new();
        world.spawn_batch((0..500).map(|n| (A(n), B(1))));
        world.on_replace::<B>(|_, _, _, _| {});
        let advance = per_entity(|a: &mut A, b: &B| a.0 += b.0);
        let mut tick = schedule((advance, churn, freeze, watch).chain());
        (0..30).for_each(|_| tick.run(&mut world).unwrap());
        let before = ALLOCATIONS.get();
        (0..100).for_each(|_| tick.run(&mut world).unwrap());
        assert_eq!(ALLOCATIONS.get(), before);
        assert_eq!(world.resource::<Log>().0, [51, 5, 51]);
    });
}

/// The bytes that 500 more rounds keep, once warm. The numbers in keys keep their length meanwhile.
fn growth(mut round: impl FnMut() + Send) -> isize {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| {
        (0..150).for_each(|_| round());
        let before = LIVE_BYTES.get();
        (0..500).for_each(|_| round());
        LIVE_BYTES.get() - before
    })
}

fn listen(_: EventReader<Ping>, _: Query<&Hp, Changed<Hp>>) {}

#[test]
fn scenes_that_come_and_go_keep_no_memory() {
    #[derive(SystemSet)]
    struct Listening;

    let mut app = App::new();
    app.add_systems(FixedUpdate, listen).define_scene("room", |scene| {
        scene.add_systems(FixedUpdate, (listen.in_set(Listening), || {}).chain());
        scene.configure_sets(FixedUpdate, Listening.run_if(|| true));
    });
    let visit = || {
        app.load_scene("a", "room").unwrap();
        app.step().unwrap();
        app.world_mut().unload_scene("a").unwrap();
    };
    assert_eq!(growth(visit), 0);
}

#[test]
fn schedules_that_come_and_go_keep_no_memory() {
    let mut world = World::new();
    assert_eq!(growth(|| schedule(listen).run(&mut world).unwrap()), 0);
}

#[test]
fn a_schedule_keeps_nothing_of_the_worlds_that_it_has_left() {
    let (world, mut tick) = (World::new(), schedule(listen));
    assert_eq!(growth(|| tick.run(&mut world.fork().unwrap()).unwrap()), 0);
}

#[test]
fn rows_that_are_picked_but_not_edited_are_not_kept() {
    let mut world = World::new();
    world.spawn(A(0));
    let mut tick = schedule(|mut commands: Commands, mut query: Query<&A>| {
        _ = commands.pick_rows(&mut query, |_, rows| _ = rows.insert(0));
    });
    assert_eq!(growth(|| tick.run(&mut world).unwrap()), 0);
}
