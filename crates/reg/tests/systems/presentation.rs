//! What presentation readers are told after a restore.

use super::*;

#[derive(Component)]
#[component(transient, tracked)]
struct Sprite;

/// A presentation schedule of one system, which gives what it saw.
struct Screen<T>(Schedule, std::marker::PhantomData<T>);

impl<T: Default + 'static> Screen<T> {
    fn new<M>(system: impl IntoSystems<World, M>) -> Self {
        let mut schedule = Schedule::presentation();
        schedule.add_systems(system);
        Self(schedule, std::marker::PhantomData)
    }

    fn frame(&mut self, world: &mut World) -> T {
        let mut seen = T::default();
        self.0.run_with(world, &mut seen).unwrap();
        seen
    }
}

/// The entities whose `Hp` was removed, added and changed.
fn rows() -> Screen<[Vec<Entity>; 3]> {
    Screen::new(
        |mut gone: Removed<Hp>,
         new: Query<Entity, Added<Hp>>,
         all: Query<(Entity, Ref<Hp>)>,
         changed: Query<Entity, Changed<Hp>>,
         mut seen: ArgMut<[Vec<Entity>; 3]>| {
            *seen = [gone.read().collect(), new.iter().collect(), changed.iter().collect()];
            assert!(
                all.iter().filter(|(_, hp)| hp.is_changed()).map(|(id, _)| id).eq(changed.iter())
            );
        },
    )
}

fn pings() -> Screen<Vec<u32>> {
    Screen::new(|mut pings: EventReader<Ping>, mut seen: ArgMut<Vec<u32>>| {
        let count = pings.len();
        seen.extend(pings.read().map(|ping| ping.0));
        assert_eq!((seen.len(), pings.missed()), (count, 0));
    })
}

/// Takes one step that sends `events`.
fn step<E: Event>(world: &mut World, events: impl IntoIterator<Item = E>) {
    schedule(|| {}).run(world).unwrap();
    events.into_iter().for_each(|event| world.send(event));
}

#[test]
fn a_renderer_is_told_just_what_a_restore_did() {
    let (mut world, mut screen) = (World::new(), rows());
    let all: Vec<_> = world.spawn_batch((0..9000).map(Hp)).collect();
    screen.frame(&mut world);
    let before = world.snapshot().unwrap();
    world.get_mut::<Hp>(all[5]).unwrap().0 = 0;
    world.insert(all[6], Frozen).unwrap();
    world.despawn(all[5000]).unwrap();
    let born = world.spawn(Hp(3));
    screen.frame(&mut world);

    world.restore(&before).unwrap();
    assert_eq!(screen.frame(&mut world), [vec![born], vec![all[5000]], vec![all[5], all[5000]]]);
    world.restore(&before).unwrap();
    assert_eq!(screen.frame(&mut world), [[]; 3]);
}

#[test]
fn what_a_restore_changed_is_found_after_rows_move_and_after_more_restores() {
    let (mut world, mut screen) = (World::new(), rows());
    let all: Vec<_> = world.spawn_batch((0..5).map(Hp)).collect();
    let before = world.snapshot().unwrap();
    world.get_mut::<Hp>(all[2]).unwrap().0 = 9;
    screen.frame(&mut world);
    world.restore(&before).unwrap();
    world.insert(all[2], Frozen).unwrap();
    let moved = world.snapshot().unwrap();
    world.restore(&moved).unwrap();
    assert_eq!(screen.frame(&mut world), [vec![], vec![], vec![all[2]]]);
}

#[test]
fn an_entity_that_a_replay_spawns_again_is_removed_and_then_added() {
    let (mut world, mut screen) = (World::new(), rows());
    let mut sprites = Screen::<usize>::new(|mut gone: Removed<Sprite>, mut seen: ArgMut<usize>| {
        *seen = gone.read().count()
    });
    let before = world.snapshot().unwrap();
    let bullet = world.spawn((Hp(1), Sprite));
    screen.frame(&mut world);
    assert_eq!(sprites.frame(&mut world), 0);
    world.restore(&before).unwrap();
    assert_eq!(world.spawn(Hp(1)), bullet);
    (0..20).for_each(|_| step::<Ping>(&mut world, []));
    assert_eq!(screen.frame(&mut world), [[bullet]; 3]);
    assert_eq!(sprites.frame(&mut world), 1);
}

#[test]
fn untracked_chunks_and_resources_show_as_changed_only_if_they_were_put_back() {
    let mut screen = Screen::<(usize, usize, bool)>::new(
        |a: Query<(), ChunkChanged<A>>,
         b: Query<(), ChunkChanged<B>>,
         log: ResRef<Score>,
         mut seen: ArgMut<(usize, usize, bool)>| {
            *seen = (a.count(), b.count(), log.is_changed());
        },
    );
    #[derive(Resource, Clone)]
    struct Score;

    let mut world = World::new();
    let first = world.spawn_batch((0..5000).map(|n| (A(n), B(n)))).next().unwrap();
    world.insert_resource(Score);
    let before = world.snapshot().unwrap();
    assert_eq!(screen.frame(&mut world), (5000, 5000, true));
    world.restore(&before).unwrap();
    assert_eq!(screen.frame(&mut world), (0, 0, false));
    world.get_mut::<A>(first).unwrap().0 = 1;
    world.insert_resource(Score);
    screen.frame(&mut world);
    world.restore(&before).unwrap();
    assert_eq!(screen.frame(&mut world), (4096, 0, true));
}

#[test]
fn a_replayed_event_is_withheld_if_an_equal_one_was_given_for_that_step() {
    let (mut world, mut screen) = (World::new(), pings());
    step(&mut world, [Ping(0)]);
    let before = world.snapshot().unwrap();
    step(&mut world, [1, 2].map(Ping));
    step(&mut world, [Ping(3)]);
    assert_eq!(screen.frame(&mut world), [0, 1, 2, 3]);
    for expected in [&[1, 3, 4][..], &[]] {
        world.restore(&before).unwrap();
        assert_eq!(screen.frame(&mut world), []);
        step(&mut world, [2, 1, 1, 3].map(Ping));
        step(&mut world, [4, 3].map(Ping));
        assert_eq!(screen.frame(&mut world), expected);
    }
}

#[test]
fn an_event_that_was_undone_before_it_was_read_comes_from_the_replay_however_long() {
    let (mut world, mut screen) = (World::new(), pings());
    screen.frame(&mut world);
    let before = world.snapshot().unwrap();
    step(&mut world, [0, 99].map(Ping));
    world.restore(&before).unwrap();
    (0..30).for_each(|n| step(&mut world, [Ping(n)]));
    assert_eq!(screen.frame(&mut world), Vec::from_iter(0..30));

    world.restore(&before).unwrap();
    for n in 0..30 {
        step(&mut world, [Ping(n)]);
        assert_eq!(screen.frame(&mut world), []);
    }
}

#[test]
fn a_restore_to_another_timeline_gives_the_events_that_differ() {
    let (mut world, mut screen) = (World::new(), pings());
    let start = world.snapshot().unwrap();
    step(&mut world, [1, 2].map(Ping));
    let other = world.snapshot().unwrap();
    world.restore(&start).unwrap();
    step(&mut world, [2, 3].map(Ping));
    assert_eq!(screen.frame(&mut world), [2, 3]);
    world.restore(&other).unwrap();
    assert_eq!(screen.frame(&mut world), [1]);
}

#[test]
fn events_that_cannot_be_compared_are_given_once_a_step() {
    #[derive(Event, Clone)]
    struct Bang;

    let mut screen =
        Screen::<usize>::new(|mut bangs: EventReader<Bang>, mut seen: ArgMut<usize>| {
            *seen = bangs.read().count()
        });
    let mut world = World::new();
    let before = world.snapshot().unwrap();
    step(&mut world, [Bang]);
    step::<Bang>(&mut world, []);
    assert_eq!(screen.frame(&mut world), 1);
    world.restore(&before).unwrap();
    step(&mut world, [Bang, Bang]);
    assert_eq!(screen.frame(&mut world), 0);
    step(&mut world, [Bang, Bang]);
    assert_eq!(screen.frame(&mut world), 2);
}

#[test]
fn a_confirmed_reader_hears_only_what_no_rollback_undoes() {
    let mut screen =
        Screen::<Vec<u32>>::new(|mut pings: Confirmed<Ping>, mut seen: ArgMut<Vec<u32>>| {
            seen.extend(pings.read().map(|ping| ping.0))
        });
    let mut world = World::new();
    let start = world.snapshot().unwrap();
    world.confirm(&start).unwrap();
    step(&mut world, [Ping(99)]);
    let wrong = world.snapshot().unwrap();
    assert_eq!(screen.frame(&mut world), Vec::<u32>::new());

    world.restore(&start).unwrap();
    step(&mut world, [Ping(0)]);
    let right = world.snapshot().unwrap();
    (1..20).for_each(|n| step(&mut world, [Ping(n)]));
    world.confirm(&wrong).unwrap();
    assert_eq!(screen.frame(&mut world), []);
    world.confirm(&right).unwrap();
    assert_eq!(screen.frame(&mut world), [0]);
    world.confirm_all();
    assert_eq!(screen.frame(&mut world), Vec::from_iter(1..20));
    assert!(world.confirm(&World::new().snapshot().unwrap()).is_err());
}

#[test]
#[should_panic = "asks for confirmed events"]
fn a_simulation_system_cannot_read_confirmed_events() {
    _ = schedule(|_: Confirmed<Ping>| {}).run(&mut World::new());
}
