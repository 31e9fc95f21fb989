//! A small whole game: a knight holds an arena against waves of goblins.
//!
//! It has a menu, a pause and an end as states, cooldowns as timers, and hits and loot as observers.
//!
//! `cargo run --example arena` has a script play it, and `-- --help` lists the flags.
//! To play it yourself, add `--features window -- --window`.

mod actors;
mod combat;
mod flow;
mod level;
mod script;
mod space;
#[cfg(test)]
mod tests;
#[cfg(feature = "window")]
mod view;
#[cfg(feature = "window")]
#[path = "../window/mod.rs"]
mod window;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use shoal_ecs::{game::State, prelude::*};

use crate::flow::Mode;

/// Plays a game of the arena, and prints its display at the end.
#[derive(Debug, Parser)]
#[command(name = "arena")]
struct Flags {
    /// Stop the script after this many steps, if the game is not over by then.
    #[arg(long, default_value_t = 2_000)]
    steps: u64,
    /// Go on from this save.
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Save the game to this file on stopping.
    #[arg(long, value_name = "FILE", conflicts_with = "window")]
    save: Option<PathBuf>,
    /// Play with the arrow keys, in place of the script. Build with `--features window`.
    #[arg(long, conflicts_with = "steps")]
    window: bool,
}

fn main() -> Result<()> {
    let flags = Flags::parse();
    if flags.window {
        #[cfg(not(feature = "window"))]
        anyhow::bail!("`--window` needs a build with `--features window`");
        #[cfg(feature = "window")]
        return view::show(start(game(), &flags)?);
    }
    println!("{}", flow::text(play(&flags)?.world()));
    Ok(())
}

/// The game, with nobody to play it.
fn game() -> Plugins {
    Plugins::from((flow::plugin, level::plugin, combat::plugin))
}

fn start(plugins: Plugins, flags: &Flags) -> Result<App> {
    let mut app = App::new();
    app.set_step(Duration::from_millis(100)).add_plugins(plugins).build()?;
    if let Some(path) = &flags.resume {
        let loaded = app.load_file(path);
        loaded.with_context(|| format!("cannot read `--resume {}`", path.display()))?;
    }
    Ok(app)
}

fn is_over(world: &World) -> bool {
    matches!(world.resource::<State<Mode>>().get(), Mode::Victory | Mode::Defeat)
}

fn play(flags: &Flags) -> Result<App> {
    let mut app = start(game().with(script::plugin), flags)?;
    let step = app.world().resource::<Time>().step();
    for _ in 0..flags.steps {
        if is_over(app.world()) {
            break;
        }
        app.tick(step)?;
    }
    if let Some(path) = &flags.save {
        let saved = app.world().save_file(path);
        saved.with_context(|| format!("cannot write `--save {}`", path.display()))?;
    }
    Ok(app)
}
