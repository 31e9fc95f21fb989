//! Generated games, each played by a bare server and by a client that does everything a client may.
//!
//! A new simulation feature joins `rules::RULES`, and a new way to watch joins `watchers::WATCHERS`.
//! Set `SHOAL_SEEDS` to play more games than the few that every test run plays, and
//! `SHOAL_FIRST_SEED` to start further on: at a game that failed, or at one core's share.

#![cfg(feature = "persist")]

mod client;
mod game;
#[cfg(feature = "reflect")]
mod modded;
#[cfg(feature = "replicate")]
mod replication;
mod rules;
#[cfg(feature = "querylang")]
mod text_queries;
mod vocabulary;
mod watchers;

use shoal_ecs::prelude::*;

use crate::client::Client;
use crate::game::{Game, STEPS, State, Tally};

/// Plays the game of `seed` twice, and gives the first step after which the two differ.
fn first_desync(seed: u64, plant: fn(&mut App)) -> Option<u64> {
    let game = Game { seed, plant };
    let (mut server, mut client) = (game.app(), Client::new(game));
    // The one crowded game of an ordinary test run is short, since its steps cost the most.
    let steps = if seed == 3 { STEPS / 5 } else { STEPS };
    for step in 1..=steps {
        game.step(&mut server, game.input(step));
        client.advance_to(step);
        if State::of(server.world()) != State::of(client.world()) {
            return Some(step);
        }
    }
    client.check_what_it_heard(server.world());
    None
}

#[test]
fn a_client_agrees_with_a_bare_server_at_every_step() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    for seed in number("SHOAL_FIRST_SEED", 0)..number("SHOAL_SEEDS", 8) {
        assert_eq!(first_desync(seed, |_| {}), None, "seed {seed}");
    }
}

#[test]
fn a_planted_count_that_does_not_rewind_is_caught() {
    fn count(mut runs: Local<u64>, mut tally: ResMut<Tally>) {
        *runs += 1;
        tally.add(*runs);
    }
    assert!(first_desync(1, |app| _ = app.add_systems(FixedUpdate, count)).is_some());
}

#[test]
fn a_planted_renderer_that_uses_up_an_id_is_caught() {
    fn flicker(world: &mut World) {
        let spark = world.spawn(());
        world.despawn(spark).unwrap();
    }
    assert!(first_desync(1, |app| _ = app.add_systems(Render, flicker)).is_some());
}
