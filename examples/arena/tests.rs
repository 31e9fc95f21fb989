//! How the game starts, pauses and ends.

use clap::Parser;
use shoal_ecs::prelude::*;

use crate::actors::Coin;
use crate::combat::COIN_LIFE;
use crate::flow::{Button, text};
use crate::{Flags, game, is_over, play, start};

fn flags(arguments: &[&str]) -> Flags {
    Flags::parse_from(["arena"].iter().chain(arguments))
}

/// Presses the button, takes some steps, and gives what the display then says.
fn press(app: &mut App, steps: u32) -> String {
    app.world_mut().broadcast(Button);
    (0..steps).try_for_each(|_| app.step()).unwrap();
    text(app.world())
}

#[test]
fn the_script_wins_and_only_the_banner_is_left() {
    let app = play(&flags(&[])).unwrap();
    assert_eq!(text(app.world()), "slain 21, gold 19, Victory");
    assert_eq!(app.world().len(), 1);
}

#[test]
fn a_knight_without_orders_loses_and_can_start_again() {
    let mut app = start(game(), &flags(&[])).unwrap();
    assert!(press(&mut app, 500).ends_with("Defeat"));
    assert!(press(&mut app, 1).ends_with("Press Space"));
    assert_eq!(press(&mut app, 1), "slain 0, gold 0, health 20");
}

#[test]
fn a_pause_stops_the_fight_and_keeps_the_coins() {
    let mut app = start(game().with(crate::script::plugin), &flags(&[])).unwrap();
    let coins = |app: &App| app.world().query::<&Coin>().count();
    (0..200).any(|_| app.step().is_ok() && coins(&app) > 0);
    let (before, lying) = (text(app.world()), coins(&app));
    assert_eq!(press(&mut app, COIN_LIFE.as_secs() as u32 * 20), format!("{before}, Paused"));
    assert!(lying > 0 && coins(&app) == lying);
    assert!(press(&mut app, 500).ends_with("Victory"));
}

#[test]
fn a_game_that_is_saved_and_resumed_ends_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("arena.shoal");
    let path = path.to_str().unwrap();
    let halfway = play(&flags(&["--steps", "85", "--save", path])).unwrap();
    assert!(!is_over(halfway.world()));

    let [resumed, unbroken]: [App; 2] =
        [&["--resume", path][..], &[]].map(|with| play(&flags(with)).unwrap());
    assert_eq!(resumed.world().first_difference(unbroken.world()).unwrap(), None);
}
