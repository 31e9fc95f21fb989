//! Measures what an explorer with no browser adds to a step of the `explore` game.

mod galaxy;
mod game;

use std::time::{Duration, Instant};

use shoal_ecs::prelude::*;
use shoal_explorer::Explorer;

const ROUNDS: usize = 15;

fn main() -> anyhow::Result<()> {
    // The idle cost is too small to see beside a real step's noise, so it is also taken on an empty one.
    let [empty, empty_idle] = measure(10_000, || Ok(App::new()), [None, Some(Explorer::new())])?;
    let galaxy = || {
        let mut app = game::app();
        galaxy::populate(&mut app, 100_000).map(|()| app)
    };
    let explorers = [None, Some(Explorer::new()), Some(Explorer::new().timeline())];
    let [bare, idle, timeline] = measure(20, galaxy, explorers)?;

    println!("empty step: {empty:.0?} bare, {empty_idle:.0?} with the explorer");
    println!(
        "100,000 entities: {bare:.0?} bare, {idle:.0?} with the explorer, {timeline:.0?} with the timeline"
    );
    let added = empty_idle.saturating_sub(empty);
    println!(
        "the explorer adds {added:.0?}, or {:.3}% of that step",
        100.0 * added.div_duration_f64(bare)
    );
    Ok(())
}

/// The median time of a one-step tick with each explorer. They take turns, so that all meet the same noise.
fn measure<const N: usize>(
    ticks: u32,
    new_app: impl Fn() -> anyhow::Result<App>,
    explorers: [Option<Explorer>; N],
) -> anyhow::Result<[Duration; N]> {
    let mut apps = Vec::new();
    for explorer in explorers {
        let app = apps.push_mut(new_app()?);
        explorer.map(|explorer| explorer.port(0).attach(app)).transpose()?;
    }
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..ROUNDS {
        for (app, times) in apps.iter_mut().zip(&mut times) {
            let (step, start) = (app.world().resource::<Time>().step(), Instant::now());
            (0..ticks).try_for_each(|_| app.tick(step))?;
            times.push(start.elapsed() / ticks);
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1))
}
