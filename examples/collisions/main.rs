//! A hundred thousand boxes that move, collide, wear out and are replaced, with no display.
//!
//! Run it with `cargo run --release --example collisions`, and add `-- --help` for the flags.
//! To watch it, add `--features window -- --window`.

mod picture;
mod simulation;
#[cfg(test)]
mod tests;
#[cfg(feature = "window")]
mod view;
#[cfg(feature = "window")]
#[path = "../window/mod.rs"]
mod window;

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::{Parser, value_parser};
use indicatif::ProgressBar;
use shoal_ecs::SimdLevel;

use crate::simulation::Simulation;

/// Simulates colliding boxes, and prints the speed and a checksum of the final state.
#[derive(Debug, Parser)]
#[command(name = "collisions")]
struct Flags {
    /// How many boxes there are at any time.
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(1..=20_000_000))]
    entities: u32,
    /// How many ticks to run, each 1/120 of a second of the boxes' time.
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u32).range(1..))]
    ticks: u32,
    /// The same seed gives the same checksum, on any processor and number of threads.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Draw the final state to this file, with the colliding boxes in orange.
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Watch it in a window until that is closed. Build with `--features window`.
    #[arg(long, conflicts_with_all = ["ticks", "png"])]
    window: bool,
}

fn main() -> Result<()> {
    run(&Flags::parse())
}

fn run(flags: &Flags) -> Result<()> {
    if flags.window {
        #[cfg(not(feature = "window"))]
        anyhow::bail!("`--window` needs a build with `--features window`");
        #[cfg(feature = "window")]
        return view::show(Simulation::new(flags.entities as usize, flags.seed));
    }

    // Opened first, so that a bad path does not waste a long run.
    let create = |path: &PathBuf| {
        File::create(path).with_context(|| format!("cannot write `--png {}`", path.display()))
    };
    let picture = flags.png.as_ref().map(create).transpose()?;

    let mut simulation = Simulation::new(flags.entities as usize, flags.seed);
    let progress = ProgressBar::new(flags.ticks.into());
    let start = Instant::now();
    // Entered once, since waking the pool from outside costs more than a small loop takes.
    let collisions: usize =
        rayon::scope(|_| progress.wrap_iter(0..flags.ticks).map(|_| simulation.tick()).sum());
    let seconds = start.elapsed().as_secs_f64();
    progress.finish_and_clear();

    let (ticks, threads) = (f64::from(flags.ticks), rayon::current_num_threads());
    println!("entities:            {}", simulation.world.len());
    println!("threads:             {threads} ({:?})", SimdLevel::current());
    println!("ticks per second:    {:.0}", ticks / seconds);
    println!("collisions per tick: {:.1}", collisions as f64 / ticks);
    println!("checksum:            {:016x}", simulation.checksum());

    if let Some(file) = picture {
        picture::draw(&simulation, BufWriter::new(file)).context("cannot write the picture")?;
    }
    Ok(())
}
