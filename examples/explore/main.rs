//! Fleets that circle a flaring star, with the explorer attached. Open the address that it prints.

mod galaxy;
mod game;

use clap::Parser;
use shoal_explorer::Explorer;

/// Runs a game until it is interrupted, and prints the explorer's address.
#[derive(Parser)]
struct Options {
    /// How many entities to start with.
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(1_000..=10_000_000))]
    entities: u32,
    /// Start at step 0, and wait there.
    #[arg(long)]
    paused: bool,
    /// Refuse edits and the controls of time.
    #[arg(long)]
    read_only: bool,
    /// The port to listen on; 0 takes any that is free.
    #[arg(long)]
    port: Option<u16>,
    /// A token to use in place of a random one.
    #[arg(long)]
    token: Option<String>,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let mut app = game::app();
    galaxy::populate(&mut app, options.entities as usize)?;
    if options.paused {
        app.pause();
    }

    let mut explorer = Explorer::new().timeline();
    if options.read_only {
        explorer = explorer.read_only();
    }
    if let Some(port) = options.port {
        explorer = explorer.port(port);
    }
    if let Some(token) = options.token {
        explorer = explorer.token(token);
    }
    explorer.attach(&mut app)?;
    Ok(app.run_until(|_| false)?)
}
