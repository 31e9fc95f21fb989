//! Loads a level from RON or JSON, and prints a checksum of the world that it gives.
//!
//! ```sh
//! cargo run --example level -- examples/level/camp.ron
//! cargo run --example level -- examples/level/camp.json --print ron
//! cargo run --example level -- examples/level/camp.ron --watch
//! ```

mod game;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::Parser;
use shoal_ecs::prelude::*;
use shoal_text::{Format, LevelInstance, Loader, Watcher, Writer};

/// Loads a level from RON or JSON, and prints a checksum of the world that it gives.
#[derive(Parser)]
struct Options {
    /// A `.ron` or `.json` level. There are samples in `examples/level`.
    file: PathBuf,
    /// The folder that prefabs and includes must stay within [default: the level's own].
    #[arg(long)]
    root: Option<PathBuf>,
    /// Also print the world as a level in this format.
    #[arg(long, value_parser = ["ron", "json"])]
    print: Option<String>,
    /// Keep running, and update the world whenever one of the level's files is saved.
    #[arg(long)]
    watch: bool,
    /// Stop watching after this long.
    #[arg(long, requires = "watch")]
    seconds: Option<u64>,
}

fn main() -> ExitCode {
    let outcome = run(&Options::parse());
    outcome
        .map_err(|error| eprintln!("error: {error:#}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(options: &Options) -> Result<()> {
    let mut app = App::new();
    let level = load(app.world_mut(), &options.file, options.root.as_deref())?;
    show(app.world(), &level, options)?;
    if !options.watch {
        return Ok(());
    }

    let (mut watcher, start) = (Watcher::new(level)?, Instant::now());
    eprintln!("watching {}; press Ctrl-C to stop", options.file.display());
    while options.seconds.is_none_or(|seconds| start.elapsed().as_secs() < seconds) {
        // A game that ticks its app would add `watcher.into_hook(..)` to that instead.
        match watcher.poll(app.world_mut()) {
            Some(Ok(update)) => {
                println!("reloaded: {update}");
                show(app.world(), watcher.instance(), options)?;
            }
            Some(Err(error)) => eprintln!("error: {error}"),
            None => std::thread::sleep(Duration::from_millis(16)),
        }
    }
    Ok(())
}

fn load(world: &mut World, file: &Path, root: Option<&Path>) -> Result<LevelInstance> {
    let root = root.or(file.parent()).unwrap_or(Path::new(""));
    let whole = |path: &Path| std::path::absolute(Path::new(".").join(path));
    let within = whole(file)?
        .strip_prefix(whole(root)?)
        .context("the level is not within the root")?
        .to_owned();
    game::register(world);
    Ok(Loader::new(root).read(world, within)?.spawn(world)?)
}

fn show(world: &World, level: &LevelInstance, options: &Options) -> Result<()> {
    if let Some(format) = &options.print {
        let format = if format == "ron" { Format::Ron } else { Format::Json };
        print!("{}", Writer::world(world).labels_of(level).write(format)?);
    }
    println!("entities: {}\nchecksum: {:016x}", world.len(), world.checksum()?);
    Ok(())
}

#[test]
fn both_samples_give_one_world() {
    let checksum = |name: &str| {
        let mut world = World::new();
        load(&mut world, &Path::new(env!("CARGO_MANIFEST_DIR")).join(name), None).unwrap();
        (world.len(), world.checksum().unwrap())
    };
    assert_eq!(checksum("camp.ron"), (9, checksum("camp.json").1));
}
