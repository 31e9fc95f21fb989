//! Runs the libraries' programs side by side and prints one table of the results.

mod measure;
mod table;
mod worker;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use workload::rows;

use crate::measure::Effort;
use crate::worker::Worker;

/// Measures benchmark programs that are already built. `cargo xtask bench` builds and calls this.
#[derive(Parser)]
struct Args {
    /// Run only the rows whose id contains this.
    filter: Option<String>,
    /// The folder that holds the `bench-*` programs.
    #[arg(long)]
    programs: PathBuf,
    /// The libraries to measure, in the table's order.
    #[arg(long, required = true, value_delimiter = ',')]
    libraries: Vec<String>,
    /// Take fewer and shorter samples.
    #[arg(long)]
    quick: bool,
    /// Only check that the checksums agree.
    #[arg(long)]
    check: bool,
    /// Judge by the targets for `target-cpu=native`.
    #[arg(long)]
    native: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let filter = args.filter.as_deref().unwrap_or_default();
    let chosen: Vec<_> = rows::ALL.iter().filter(|row| row.id.contains(filter)).collect();
    if chosen.is_empty() {
        let ids: Vec<_> = rows::ALL.iter().map(|row| row.id).collect();
        bail!("no row matches `{filter}`; the rows are {}", ids.join(", "));
    }
    let effort = match (args.check, args.quick) {
        (true, _) => Effort::Check,
        (_, true) => Effort::Quick,
        _ => Effort::Full,
    };
    let start = |library: &String| Worker::start(&args.programs, library);

    let mut outcomes = Vec::new();
    for (done, row) in chosen.iter().enumerate() {
        eprintln!("[{}/{}] {}: {}", done + 1, chosen.len(), row.id, row.title);
        // New processes for each row, so that no row inherits the heap of another.
        let mut workers = args.libraries.iter().map(start).collect::<Result<Vec<_>>>()?;
        outcomes.push(measure::row(row, &mut workers, effort)?);
    }
    if !args.check {
        print!("\n{}", table::render(&outcomes, &args.libraries, args.native));
    }
    let wrong: Vec<_> = outcomes.iter().filter(|o| !o.agrees()).map(|o| o.row.id).collect();
    ensure!(wrong.is_empty(), "checksums differ on {}", wrong.join(", "));
    eprintln!("All checksums agree.");
    Ok(())
}
