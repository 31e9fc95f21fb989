//! States, sub-states and computed states.

use std::time::Duration;

use crate::prelude::*;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[states(save)]
enum Mode {
    #[default]
    Menu,
    Level(u8),
}

/// It has no serde, so it only rewinds.
#[derive(States, Clone, Copy, Debug, PartialEq)]
enum Play {
    Running,
    Paused,
}

#[derive(States, Clone, Debug, PartialEq)]
struct InGame;

#[derive(Resource, Default)]
#[resource(transient, init)]
struct Log(Vec<&'static str>);

fn log(line: &'static str) -> impl Fn(ResMut<Log>) {
    move |mut log| log.0.push(line)
}

fn game() -> App {
    let mut app = App::new();
    // The derived states come first, and the root last, to show that this order does not count.
    app.add_computed_state(|mode: Res<State<Mode>>| (**mode != Mode::Menu).then_some(InGame));
    app.add_sub_state(InGame, Play::Running).init_resource::<Log>();
    app.on_enter(Mode::Menu, log("+menu")).on_exit(Mode::Menu, log("-menu"));
    app.on_enter(Mode::Level(1), log("+1")).on_exit(Mode::Level(1), log("-1"));
    app.on_transition(Mode::Level(1), Mode::Menu, log("1>menu"));
    app.on_enter(InGame, log("+game")).on_exit(InGame, log("-game"));
    app.on_enter(Play::Running, log("+run")).on_exit(Play::Running, log("-run"));
    app.on_enter(Play::Paused, log("+pause")).on_exit(Play::Paused, log("-pause"));
    app.add_systems(FixedUpdate, log("play").run_if(in_state(Play::Running))).init_state::<Mode>();
    app
}

fn taken(app: &mut App) -> String {
    std::mem::take(&mut app.world_mut().resource_mut::<Log>().0).join(" ")
}

fn go<S: States>(app: &mut App, next: S) -> String {
    app.world_mut().resource_mut::<NextState<S>>().set(next);
    app.step().unwrap();
    taken(app)
}

#[test]
fn inner_states_are_entered_last_and_left_first() {
    let mut app = game();
    assert_eq!(go(&mut app, Mode::Level(1)), "+menu -menu +1 +game +run play");
    assert_eq!(go(&mut app, Mode::Level(1)), "play");
    assert_eq!(go(&mut app, Play::Paused), "-run +pause");
    assert_eq!(go(&mut app, Mode::Menu), "-pause -game -1 1>menu +menu");
    assert_eq!(go(&mut app, Play::Paused), "", "a state that does not exist forgets the request");
    assert_eq!(go(&mut app, Mode::Level(1)), "-menu +1 +game +run play");
    assert_eq!(go(&mut app, Mode::Level(2)), "-1 play");
}

#[test]
fn only_a_fixed_step_changes_a_state() {
    let mut app = game();
    app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Level(1));
    (0..3).for_each(|_| app.tick(Duration::from_millis(5)).unwrap());
    assert_eq!(taken(&mut app), "+menu");
    app.tick(Duration::from_millis(5)).unwrap();
    assert_eq!(taken(&mut app), "-menu +1 +game +run play");
}

#[test]
fn entities_end_with_their_value_after_its_exit_systems() {
    let mut app = game();
    app.on_exit(Mode::Menu, |world: &World| assert_eq!(world.len(), 4));
    let world = app.world_mut();
    world.spawn_tree(Tree::new(DespawnOnExit(Mode::Menu)).child(()));
    world.spawn((DespawnOnExit(Mode::Menu), Disabled));
    let stays = world.spawn(DespawnOnExit(Mode::Level(1)));
    go(&mut app, Mode::Level(1));
    assert!(app.world().len() == 1 && app.world().contains(stays));
}

#[test]
fn a_restore_brings_back_states_and_requests_and_runs_no_systems() {
    let mut app = game();
    go(&mut app, Mode::Level(1));
    app.world_mut().resource_mut::<NextState<Play>>().set(Play::Paused);
    let snapshot = app.snapshot().unwrap();
    go(&mut app, Mode::Menu);
    app.restore(&snapshot).unwrap();
    app.step().unwrap();
    assert_eq!(taken(&mut app), "-run +pause");
}

#[test]
fn a_saved_state_is_not_entered_again_and_unsaved_ones_follow_it() {
    let (mut app, mut resumed, mut file) = (game(), game(), Vec::new());
    go(&mut app, Mode::Level(1));
    let tied = app.world_mut().spawn(DespawnOnExit(Mode::Level(1)));
    app.world().save(&mut file).unwrap();
    resumed.world_mut().load(&file[..]).unwrap();
    resumed.step().unwrap();
    assert_eq!(taken(&mut resumed), "+game +run play");
    go(&mut resumed, Mode::Menu);
    assert!(!resumed.world().contains(tied));
}

#[test]
fn a_reset_starts_the_states_over() {
    let mut app = game();
    go(&mut app, Mode::Level(1));
    app.reset();
    app.step().unwrap();
    assert_eq!(taken(&mut app), "+menu");
}

#[test]
fn a_state_that_was_never_added_is_named() {
    let error = App::new().on_enter(Mode::Menu, || {}).step().unwrap_err().to_string();
    assert!(error.contains("Mode` is used") && error.contains("init_state"), "{error}");
}

#[test]
fn a_scene_that_a_state_loads_runs_in_the_same_step() {
    let mut app = game();
    app.define_scene("cave", |scene| _ = scene.add_systems(FixedUpdate, log("cave")));
    app.on_enter(Mode::Level(2), |mut commands: Commands| commands.load_scene("cave", "cave"));
    assert!(go(&mut app, Mode::Level(2)).ends_with("play cave"));
}

#[test]
fn a_system_that_uses_a_state_which_was_never_added_is_told_to_add_it() {
    let mut gated = App::new();
    gated.add_systems(FixedUpdate, (|| {}).run_if(in_state(Mode::Menu)));
    let mut setting = App::new();
    setting.add_systems(FixedUpdate, |_: ResMut<NextState<Mode>>| {});
    for mut app in [gated, setting] {
        let error = app.step().unwrap_err().to_string();
        assert!(error.contains("Mode>`; add the state with `init_state`"), "{error}");
    }
}

#[test]
fn a_forked_world_keeps_its_states() {
    let mut app = game();
    go(&mut app, Mode::Level(1));
    *app.world_mut() = app.world().fork().unwrap();
    assert_eq!(go(&mut app, Mode::Level(1)), "play");
}

#[test]
fn states_at_rest_are_not_looked_at_and_any_kind_of_write_wakes_them() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    static COMPARED: AtomicUsize = AtomicUsize::new(0);
    #[derive(States, Clone, Debug)]
    struct Level(u8);
    impl PartialEq for Level {
        fn eq(&self, other: &Self) -> bool {
            COMPARED.fetch_add(1, Relaxed);
            self.0 == other.0
        }
    }
    fn settle(app: &mut App) -> u8 {
        (0..3).for_each(|_| app.step().unwrap());
        let compared = COMPARED.load(Relaxed);
        app.step().unwrap();
        assert_eq!(COMPARED.load(Relaxed), compared);
        app.world().resource::<State<Level>>().get().0
    }

    let mut app = App::new();
    app.insert_state(Level(0)).add_systems(FixedUpdate, |_: ResMut<NextState<Level>>| {});
    assert_eq!(settle(&mut app), 0);
    app.world_mut().resource_mut::<NextState<Level>>().set(Level(1));
    let (pending, fork) = (app.world().snapshot().unwrap(), app.world().fork().unwrap());
    let next = app.world().resource::<NextState<Level>>().clone();
    assert_eq!(settle(&mut app), 1);

    let ways: [&mut dyn FnMut(&mut World); 5] = [
        &mut |world| world.restore(&pending).unwrap(),
        &mut |world| world.load_snapshot(&pending).unwrap(),
        &mut |world| _ = world.insert_resource(next.clone()),
        &mut |world| assert!(world.insert_resource_any(Box::new(next.clone()), None).is_ok()),
        &mut |world| _ = world.remove_resource::<State<Level>>(),
    ];
    for (ask, level) in ways.into_iter().zip([1, 1, 1, 1, 0]) {
        app.world_mut()
            .run_system(|mut next: ResMut<NextState<Level>>| next.set(Level(2)))
            .unwrap();
        assert_eq!(settle(&mut app), 2);
        ask(app.world_mut());
        assert_eq!(settle(&mut app), level);
    }
    let mut other = App::new();
    assert_eq!(settle(other.insert_state(Level(0))), 0);
    *other.world_mut() = fork;
    assert_eq!(settle(&mut other), 1);
}
