//! Timers, conditions on time, and delayed commands.

use std::time::Duration;

use crate::prelude::*;
use crate::{Cell, saved};

#[test]
fn a_timer_of_whole_steps_never_slips() {
    for rate in [30, 50, 60, 64, 144, 240] {
        let step = Duration::from_secs(1) / rate;
        for steps in [1, 3, 7, 60, 100, 18_000] {
            let mut timer = Timer::from_seconds(steps as f32 / rate as f32, TimerMode::Repeating);
            for n in 1..=36_000 {
                let expected = u32::from(n % steps == 0);
                assert_eq!(
                    timer.tick(step).times_finished_this_tick(),
                    expected,
                    "{steps}/{rate} at {n}"
                );
            }
        }
    }
}

#[test]
fn a_repeating_timer_keeps_what_is_left_over_and_a_single_one_stays_finished() {
    let millis = Duration::from_millis;
    let mut timer = Timer::new(millis(30), TimerMode::Repeating);
    assert_eq!(timer.tick(millis(100)).times_finished_this_tick(), 3);
    assert_eq!((timer.elapsed(), timer.tick(millis(5)).is_finished()), (millis(10), false));

    let mut timer = Timer::new(millis(30), TimerMode::Once);
    assert!(timer.tick(millis(100)).just_finished());
    assert!(timer.tick(millis(100)).is_finished() && !timer.just_finished());
    assert_eq!((timer.remaining(), timer.fraction()), (Duration::ZERO, 1.0));
    assert!(Timer::new(Duration::ZERO, TimerMode::Repeating).tick(millis(1)).just_finished());
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Heard(Vec<(u64, u8)>);

fn hear(what: u8) -> impl Fn(Res<Time>, ResMut<Heard>) {
    move |time, mut heard| heard.0.push((time.steps(), what))
}

fn heard(app: &mut App, steps: u32) -> Vec<(u64, u8)> {
    (0..steps).for_each(|_| app.step().unwrap());
    app.world().resource::<Heard>().0.clone()
}

#[test]
fn conditions_on_time_fall_on_exact_steps_and_rewind() {
    let mut app = App::new();
    let systems = (
        hear(0).run_if(run_once),
        hear(1).run_if(on_timer(Duration::from_secs_f32(0.1))),
        hear(2).run_if(at_time(Duration::from_millis(50))),
    );
    let start = app.init_resource::<Heard>().add_systems(FixedUpdate, systems).snapshot().unwrap();
    assert_eq!(heard(&mut app, 13), [(1, 0), (3, 2), (6, 1), (12, 1)]);
    app.restore(&start).unwrap();
    assert_eq!(heard(&mut app, 6), [(1, 0), (3, 2), (6, 1)]);
}

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
struct Chime(u8);

fn listener() -> App {
    let mut app = App::new();
    app.init_resource::<Heard>().world_mut().register::<Cell>();
    app.world_mut().add_observer(|chime: On<Chime>, time: Res<Time>, mut heard: ResMut<Heard>| {
        heard.0.push((time.steps(), chime.0));
    });
    app.add_systems(FixedUpdate, hear(9).run_if(on_event::<Chime>));
    app.world_mut().register::<Chime>();
    app
}

#[test]
fn delayed_commands_apply_in_order_also_after_a_load() {
    let (mut app, mut commands, millis) = (listener(), CommandBuffer::new(), Duration::from_millis);
    let [bell, doomed] = [1, 2].map(|n| app.world_mut().spawn(Cell(n)));
    commands.after(millis(100)).trigger(bell, Chime(1));
    commands.after(millis(100)).broadcast(Chime(2));
    commands.after(millis(95)).trigger(bell, Chime(0));
    commands.after(millis(50)).despawn(doomed);
    commands.after(millis(60)).trigger(doomed, Chime(7));
    commands.after(millis(50)).remove::<Cell>(bell);
    commands.after(millis(200)).send(Chime(3));
    app.world_mut().apply(&mut commands);
    heard(&mut app, 2);

    let mut resumed = listener();
    resumed.world_mut().load(&saved(app.world())[..]).unwrap();
    for app in [&mut app, &mut resumed] {
        assert_eq!(heard(app, 20), [(6, 0), (6, 1), (6, 2), (12, 9)]);
        assert!(app.world().len() == 1 && !app.world().has::<Cell>(bell));
    }
}

#[test]
fn a_delayed_command_ends_with_its_scene() {
    let mut app = listener();
    app.define_scene("cave", |scene| {
        scene.add_systems(Startup, |mut commands: Commands| {
            commands.after(Duration::ZERO).broadcast(Chime(1))
        });
    });
    app.load_scene("first", "cave").unwrap();
    app.load_scene("second", "cave").unwrap();
    app.world_mut().unload_scene("first").unwrap();
    assert_eq!(heard(&mut app, 2), [(1, 1)]);
}

#[test]
fn a_delayed_command_waits_while_its_scene_is_paused() {
    let mut app = listener();
    app.define_scene("cave", |scene| {
        scene.add_systems(Startup, |mut commands: Commands| {
            commands.after(Duration::from_millis(50)).broadcast(Chime(1))
        });
    });
    app.load_scene("paused", "cave").unwrap();
    app.load_scene("running", "cave").unwrap();
    heard(&mut app, 1);
    app.world_mut().pause_scene("paused").unwrap();
    assert_eq!(heard(&mut app, 10), [(3, 1)]);
    app.world_mut().resume_scene("paused").unwrap();
    assert_eq!(heard(&mut app, 10), [(3, 1), (13, 1)]);
}

#[test]
fn a_delayed_command_keeps_its_remaining_time_in_a_game_that_imports_its_scene() {
    let (mut old, mut new, mut file) = (listener(), listener(), Vec::new());
    for app in [&mut old, &mut new] {
        app.define_scene("cave", |scene| {
            scene.add_systems(Startup, |mut commands: Commands| {
                commands.after(Duration::from_millis(50)).broadcast(Chime(1))
            });
        });
    }
    heard(&mut old, 100);
    old.load_scene("cave", "cave").unwrap();
    heard(&mut old, 1);
    old.world().save_scene("cave", &mut file).unwrap();
    new.world_mut().import_scene("cave", &file[..]).unwrap();
    assert_eq!(heard(&mut new, 5), [(2, 1)]);
}

#[test]
#[should_panic(expected = "apply it to the world of an `App`")]
fn a_world_with_no_clock_refuses_a_delayed_command() {
    let mut commands = CommandBuffer::new();
    commands.after(Duration::ZERO).broadcast(Chime(1));
    World::new().apply(&mut commands);
}
