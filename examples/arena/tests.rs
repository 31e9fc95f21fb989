//! How the game ends.

use clap::Parser;
use shoal_ecs::prelude::*;

use crate::level::Outcome;
use crate::{Flags, game, hud, play, start};

fn flags(arguments: &[&str]) -> Flags {
    Flags::parse_from(["arena"].iter().chain(arguments))
}

#[test]
fn the_script_wins_and_only_the_display_is_left() {
    let app = play(&flags(&[])).unwrap();
    assert_eq!(hud::text(app.world()), "health 16, slain 21, Victory");
    assert_eq!(app.world().len(), 2);
}

#[test]
fn a_knight_without_orders_loses() {
    let mut app = start(game(), &flags(&[])).unwrap();
    (0..500).try_for_each(|_| app.step()).unwrap();
    assert_eq!(app.world().get_resource(), Some(&Outcome::Defeat));
}

#[test]
fn a_game_that_is_saved_and_resumed_ends_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("arena.shoal");
    let path = path.to_str().unwrap();
    let halfway = play(&flags(&["--steps", "55", "--save", path])).unwrap();
    assert!(!halfway.world().has_resource::<Outcome>());

    let [resumed, unbroken]: [App; 2] =
        [&["--resume", path][..], &[]].map(|with| play(&flags(with)).unwrap());
    assert_eq!(resumed.world().first_difference(unbroken.world()).unwrap(), None);
}
