//! The project's chores, run as `cargo xtask TASK`, with one module for each task.

mod bench;

use std::path::Path;

use anyhow::Result;
use clap::Parser;

/// Chores for working on Shoal.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Bench),
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace");
    match Task::parse() {
        Task::Bench(bench) => bench.run(root),
    }
}
