//! Frames change nothing that a step reads, and no event is lost between the two.

use std::time::Duration;

use crate::prelude::*;
use crate::{Cell, saved};

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
struct Ping;
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Count(usize);

fn ping(mut pings: EventWriter<Ping>) {
    pings.send(Ping);
}

fn count(mut pings: EventReader<Ping>, mut count: ResMut<Count>) {
    count.0 += pings.read().count();
}

fn counting() -> App {
    let mut app = App::new();
    app.insert_resource(Count(0)).world_mut().register::<(Ping, Cell)>();
    app
}

fn counted(app: &App) -> usize {
    app.world().resource::<Count>().0
}

#[test]
fn a_step_starts_its_scenes_and_rendering_never_does() {
    let play = |frame: Option<Phase>| {
        let mut app = counting();
        app.define_scene("boss", |scene| {
            scene.add_systems(Startup, |mut commands: Commands, input: Res<Count>| {
                commands.spawn(Cell(input.0 as u8))
            });
            scene.add_systems(Render, |own: SceneQuery<&Cell>| assert_eq!(own.count(), 1));
        });
        app.add_systems(FixedUpdate, |time: Res<Time>, mut commands: Commands| {
            if time.steps() == 2 {
                commands.load_scene("boss", "boss");
            }
        });
        for input in 1..=4 {
            app.insert_resource(Count(input)).step().unwrap();
            frame.into_iter().for_each(|phase| app.run_phase(phase).unwrap());
        }
        app.world_mut().load_scene("from outside", "boss").unwrap();
        frame.into_iter().for_each(|_| app.run_phase(Render).unwrap());
        app.insert_resource(Count(5)).step().unwrap();
        Vec::from_iter(app.world().query::<&Cell>().iter().map(|cell| cell.0))
    };
    assert_eq!([None, Some(Update), Some(Render)].map(play), [[2, 5]; 3]);
}

#[test]
fn the_frame_rate_changes_nothing_that_a_late_reader_gets() {
    let play = |updates: u32| {
        let mut app = counting();
        let late = count.run_if(|time: Res<Time>| time.steps() >= 400);
        app.add_systems(FixedUpdate, (ping, late).chain()).add_systems(Update, || {});
        for _ in 0..405 {
            app.step().unwrap();
            (0..updates).for_each(|_| app.run_phase(Update).unwrap());
        }
        (counted(&app), saved(app.world()))
    };
    assert_eq!(play(0).0, 405);
    assert!(play(0) == play(4));
}

#[test]
fn a_slow_reader_in_update_keeps_its_backlog_from_new_scenes_even_through_a_save() {
    let game = || {
        let mut app = counting();
        app.add_systems(FixedUpdate, ping)
            .add_systems(Update, count.run_if(|time: Res<Time>| time.steps() > 30));
        app.define_scene("room", |scene| _ = scene.add_systems(Startup, count));
        app
    };
    let (mut app, mut resumed) = (game(), game());
    (0..30).for_each(|_| app.tick(Time::default().step()).unwrap());
    resumed.world_mut().load(&saved(app.world())[..]).unwrap();
    for mut app in [app, resumed] {
        app.load_scene("level", "room").unwrap();
        assert_eq!(counted(&app), 9);
        app.tick(Time::default().step()).unwrap();
        assert_eq!(counted(&app), 9 + 31);
    }
}

#[test]
fn an_event_waits_for_the_first_step_through_any_pause() {
    let mut app = counting();
    app.add_systems(Startup, ping).add_systems(FixedUpdate, count).pause();
    (0..2000).for_each(|_| app.tick(Duration::from_millis(7)).unwrap());
    app.step().unwrap();
    assert_eq!(counted(&app), 1);
}

#[test]
fn an_event_restarts_a_level_once_but_still_reaches_another_kind_of_scene() {
    fn restart(mut died: EventReader<Ping>, mut commands: Commands, mut restarts: ResMut<Count>) {
        if died.read().count() > 0 {
            restarts.0 += 1;
            commands.unload_scene("level");
            commands.load_scene("level", "level");
        }
    }
    let game = || {
        let mut app = counting();
        for name in ["menu", "level"] {
            app.define_scene(name, |scene| _ = scene.add_systems(FixedUpdate, restart));
        }
        app
    };
    let (mut app, mut resumed) = (game(), game());
    app.load_scene("level", "menu").unwrap();
    app.world_mut().send(Ping);
    (0..2).for_each(|_| app.step().unwrap());
    resumed.world_mut().load(&saved(app.world())[..]).unwrap();
    for mut app in [app, resumed] {
        (0..50).for_each(|_| app.step().unwrap());
        assert_eq!(counted(&app), 2);
    }
}

#[test]
fn no_event_is_dropped_before_its_reader_has_had_a_turn() {
    let mut app = counting();
    let flood = |mut pings: EventWriter<Ping>| pings.send_batch((0..1_500_000).map(|_| Ping));
    app.add_systems(FixedUpdate, (flood, count).chain()).step().unwrap();
    assert_eq!(counted(&app), 1_500_000);
}

#[test]
fn no_removal_is_dropped_before_its_reader_has_had_a_turn() {
    let mut app = counting();
    app.world_mut().spawn_batch((0..1_100_000).map(|_| Cell(0)));
    let clear = |world: &mut World| _ = world.select::<()>().remove::<Cell>();
    let count = |mut gone: Removed<Cell>, mut count: ResMut<Count>| count.0 += gone.read().count();
    let clear = clear.run_if(|time: Res<Time>| time.steps() == 2);
    app.add_systems(FixedUpdate, (clear, count).chain());
    (0..2).for_each(|_| app.step().unwrap());
    assert_eq!(counted(&app), 1_100_000);
}

#[test]
fn a_scenes_startup_reads_in_a_replay_what_it_first_read() {
    let mut app = counting();
    app.define_scene("room", |scene| _ = scene.add_systems(Startup, count));
    let enter = |mut commands: Commands| commands.load_scene("level", "room");
    app.add_systems(FixedUpdate, (ping, enter.run_if(|time: Res<Time>| time.steps() == 20)));
    app.add_systems(Update, || {});
    let start = app.snapshot().unwrap();
    let counts = [4, 0].map(|updates| {
        app.restore(&start).unwrap();
        for _ in 0..20 {
            app.step().unwrap();
            (0..updates).for_each(|_| app.run_phase(Update).unwrap());
        }
        counted(&app)
    });
    assert_eq!(counts, [9, 9]);
}

#[test]
fn a_renderer_gets_the_events_of_every_step_of_a_slow_frame() {
    let mut app = counting();
    app.set_max_steps(40).add_systems(FixedUpdate, ping).add_systems(Render, count);
    for frames in 1..3 {
        app.tick(Duration::from_secs(1)).unwrap();
        assert_eq!(counted(&app), 40 * frames);
    }
}

#[test]
fn a_new_game_reads_no_event_of_the_old_one() {
    let mut app = counting();
    let none_missed = |pings: EventReader<Ping>| assert_eq!(pings.missed(), 0);
    for phase in [Startup, FixedUpdate, Update, Render] {
        app.add_systems(phase, (count, none_missed));
    }
    app.tick(Time::default().step()).unwrap();
    app.world_mut().send(Ping);
    app.reset();
    app.tick(Time::default().step()).unwrap();
    assert_eq!(counted(&app), 0);
}

struct Economy;

impl Plugin for Economy {
    fn build(&self, app: &mut App) {
        app.world_mut().on_add::<Cell>(|_, _, commands| {
            commands.queue(|world| world.resource_mut::<Count>().0 += 10)
        });
        app.insert_resource(Count(100)).world_mut().spawn(Cell(0));
        app.define_scene("market", |_| {}).load_scene("market", "market").unwrap();
        app.add_systems(FixedUpdate, |mut commands: Commands| commands.spawn(Cell(1)));
    }
}

fn economy() -> App {
    let mut app = App::new();
    app.add_plugins(Economy);
    app
}

#[test]
fn an_app_is_rewound_to_before_its_plugins_built() {
    let mut app = economy();
    let unbuilt = app.world().snapshot().unwrap();
    for _ in 0..3 {
        app.step().unwrap();
        assert_eq!((counted(&app), app.world().len()), (120, 2));
        app.world_mut().restore(&unbuilt).unwrap();
    }
}

#[test]
fn a_new_app_goes_on_from_a_fork_or_a_snapshot_without_setting_it_up_again() {
    let (mut app, mut forked, mut copied) = (economy(), economy(), economy());
    app.step().unwrap();
    *forked.world_mut() = app.world().fork().unwrap();
    copied.load_snapshot(&app.snapshot().unwrap()).unwrap();
    for mut app in [app, forked, copied] {
        app.step().unwrap();
        assert_eq!((counted(&app), app.world().len()), (130, 3));
    }
}

#[test]
fn a_restore_leaves_the_frame_clock_alone_and_startup_never_sees_it() {
    let mut app = counting();
    app.set_step(Duration::from_millis(10)).define_scene("room", |scene| {
        scene.add_systems(Startup, |time: Res<Time>| {
            assert_eq!((time.delta(), time.fraction()), (Duration::ZERO, 0.0))
        });
    });
    let start = app.snapshot().unwrap();
    app.tick(Duration::from_millis(25)).unwrap();
    app.pause();
    app.restore(&start).unwrap();
    app.load_scene("level", "room").unwrap();
    let time = app.world().resource::<Time>();
    assert_eq!(
        (time.steps(), time.fraction(), time.delta().as_millis(), time.is_paused()),
        (0, 0.5, 25, true)
    );
}
