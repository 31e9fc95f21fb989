//! A save that holds each of the library's types for states, timers, names and observers.
//!
//! The save keys cursors by their systems' names, so the functions here keep theirs.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shoal_ecs::{game::*, prelude::*};

#[derive(States, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[states(save)]
enum Mode {
    Menu,
    Level(u8),
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Gadget(Timer, Stopwatch, SystemHandle<u8>);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
struct Chime(u8);

/// What has happened, each with its step.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Heard(Vec<(u64, u8)>);

fn note(In(what): In<u8>, time: Res<Time>, mut heard: ResMut<Heard>) {
    heard.0.push((time.steps(), what));
}

fn greet() -> u8 {
    1
}

fn tick(time: Res<Time>, mut gadget: Single<&mut Gadget>, mut commands: Commands) {
    gadget.1.tick(time.delta());
    if gadget.0.tick(time.delta()).just_finished() {
        commands.call_system(gadget.2, 2);
    }
}

fn listen(mut chimes: EventReader<Chime>, time: Res<Time>, mut heard: ResMut<Heard>) {
    heard.0.extend(chimes.read().map(|chime| (time.steps(), chime.0)));
}

fn app() -> (App, SystemHandle<u8>) {
    let mut app = App::new();
    app.insert_state(Mode::Level(1)).init_resource::<Heard>();
    app.add_systems(FixedUpdate, (greet.pipe(note).run_if(run_once), listen, tick));
    app.add_observer((|chime: On<Chime>| chime.0).pipe(note));
    let world = app.world_mut();
    world.register::<Gadget>();
    world.define_observer("echo", (|chime: On<Chime>| chime.0 * 10).pipe(note));
    let handle = world.define_system_with_input("saves::vocabulary::note", note);
    (app, handle)
}

/// The game at the moment of the save.
fn played() -> App {
    let ((mut app, note), mut commands) = (app(), CommandBuffer::new());
    let steps = |count| Duration::from_secs(count) / 60;
    let world = app.world_mut();
    let gadget = Gadget(Timer::new(steps(7), TimerMode::Repeating), Stopwatch::new(), note);
    let bell = world.spawn((Name::new("bell"), ObservedBy::new("echo"), gadget));
    let spare = world.spawn_child(bell, (Name::new("spare"), Disabled)).unwrap();
    let spark = world.spawn(Name::new("spark"));
    world.spawn((Name::new("wall"), DespawnOnExit(Mode::Level(1))));
    commands.after(steps(3)).send(Chime(3));
    commands.after(steps(4)).trigger(bell, Chime(4));
    commands.after(steps(5)).broadcast(Chime(5));
    commands.after(steps(6)).remove::<Disabled>(spare);
    commands.after(steps(6)).despawn(spark);
    world.apply(&mut commands);
    (0..2).try_for_each(|_| app.step()).unwrap();
    app.world_mut().resource_mut::<NextState<Mode>>().set(Mode::Menu);
    app
}

#[test]
fn the_game_goes_on_from_the_save() {
    let (mut loaded, _) = app();
    loaded.world_mut().load(&include_bytes!("fixtures/format-2-vocabulary.shoal")[..]).unwrap();
    assert_eq!(loaded.world().first_difference(played().world()).unwrap(), None);
    for mut app in [loaded, played()] {
        (0..6).try_for_each(|_| app.step()).unwrap();
        let world = app.world();
        assert_eq!(world.resource::<Heard>().0, [(1, 1), (3, 3), (4, 4), (4, 40), (5, 5), (7, 2)]);
        assert_eq!(*world.resource::<State<Mode>>().get(), Mode::Menu);
        assert_eq!((world.query::<&Name>().count(), world.len()), (2, 2));
        assert!(world.names().find("bell/spare").is_some());
        assert_eq!(world.query::<&Gadget>().single().unwrap().1.elapsed().as_millis(), 133);
    }
}
