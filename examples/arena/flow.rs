//! The menu, play, pause and the end of a game, and the line of text that goes with each.

use serde::{Deserialize, Serialize};
use shoal_ecs::{game::*, prelude::*};

use crate::actors::{Health, Knight};
use crate::combat::Score;

#[derive(States, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[states(save)]
pub(crate) enum Mode {
    #[default]
    Menu,
    Playing,
    Victory,
    Defeat,
}

/// It exists only while the mode is `Playing`.
#[derive(States, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[states(save)]
enum Play {
    Running,
    Paused,
}

/// The player has pressed the game's one button.
#[derive(Event)]
pub(crate) struct Button;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Banner(String);

pub(crate) fn plugin(app: &mut App) {
    app.world_mut().register::<Banner>();
    app.init_state::<Mode>().add_sub_state(Mode::Playing, Play::Running);

    button_leads(app, Mode::Menu, Mode::Playing);
    button_leads(app, Play::Running, Play::Paused);
    button_leads(app, Play::Paused, Play::Running);
    button_leads(app, Mode::Victory, Mode::Menu);
    button_leads(app, Mode::Defeat, Mode::Menu);

    show_banner(app, Mode::Menu, "Press Space");
    show_banner(app, Play::Paused, "Paused");
    show_banner(app, Mode::Victory, "Victory");
    show_banner(app, Mode::Defeat, "Defeat");

    // The fight is a scene, so its systems, entities and delayed commands all pause and end together.
    app.on_enter(Mode::Playing, |mut commands: Commands| commands.load_scene("level", "arena"));
    app.on_exit(Mode::Playing, |mut commands: Commands| commands.unload_scene("level"));
    app.on_enter(Play::Paused, |mut commands: Commands| commands.pause_scene("level"));
    app.on_exit(Play::Paused, |mut commands: Commands| commands.resume_scene("level"));
}

fn button_leads<S: States + Copy>(app: &mut App, from: S, to: S) {
    let change = move |_: On<Button>, mut next: ResMut<NextState<S>>| next.set(to);
    app.add_observer(change.run_if(in_state(from)));
}

fn show_banner<S: States + Copy>(app: &mut App, state: S, text: &'static str) {
    app.on_enter(state, move |mut commands: Commands| {
        commands.spawn((Banner(text.into()), DespawnOnExit(state)));
    });
}

/// What the display says.
pub(crate) fn text(world: &World) -> String {
    let Score { slain, gold } = world.resource();
    let knights = world.query::<&Health>().filter::<With<Knight>>();
    let mut parts = vec![format!("slain {slain}"), format!("gold {gold}")];
    parts.extend(knights.iter().map(|health| format!("health {}", health.0)));
    parts.extend(world.query::<&Banner>().iter().map(|banner| banner.0.clone()));
    parts.join(", ")
}
