//! Times each core operation beside 1, 100 and 1,000 of each unrelated thing, and prints a table.

mod operations;

use std::hint::black_box;
use std::time::{Duration, Instant};

use clutter::KINDS;
use shoal_ecs::App;

use crate::operations::{Game, OPERATIONS};

const COUNTS: [usize; 3] = [1, 100, 1000];
const ROUNDS: usize = 15;
const TURN: Duration = Duration::from_micros(200);
/// Growth beyond this is a cliff.
const LIMIT: f64 = 2.0;

fn main() {
    let mut lines: Vec<_> = OPERATIONS.iter().map(|(name, _)| format!("| {name} |")).collect();
    for (_, add) in KINDS {
        let mut games = COUNTS.map(|count| {
            let mut app = App::new();
            (0..count).for_each(|n| add(&mut app, n));
            Game::new(app)
        });
        for (line, &(_, operation)) in lines.iter_mut().zip(OPERATIONS) {
            let [one, hundred, thousand] = best_times(&mut games, operation);
            let bold = if hundred.max(thousand) > one * LIMIT { "**" } else { "" };
            *line += &format!(" {bold}{:.1}, {:.1}{bold} |", hundred / one, thousand / one);
        }
    }
    let names: Vec<_> = KINDS.iter().map(|&(name, _)| name).collect();
    println!("| Operation | {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len()));
    println!("{}\n", lines.join("\n"));
    println!(
        "The time beside 100 and beside 1,000 of the column's kind, divided by the time beside one. \
         Bold is above {LIMIT}."
    );
}

/// The least time that the operation took in each game, with the games taking turns.
fn best_times(games: &mut [Game; 3], operation: fn(&mut Game)) -> [f64; 3] {
    let mut time = |game: usize, repeats: u32| {
        let start = Instant::now();
        (0..repeats).for_each(|_| operation(black_box(&mut games[game])));
        start.elapsed()
    };
    let repeats = [0, 1, 2].map(|game| {
        let mut fills_a_turn = |repeats| time(game, repeats).min(time(game, repeats)) >= TURN;
        (0..).map(|n| 1 << n).find(|&repeats| fills_a_turn(repeats)).unwrap()
    });
    let mut best = [f64::INFINITY; 3];
    for game in (0..ROUNDS).flat_map(|_| 0..3) {
        let each = time(game, repeats[game]).as_secs_f64() / f64::from(repeats[game]);
        best[game] = best[game].min(each);
    }
    best
}
