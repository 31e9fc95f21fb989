//! The project's chores, run as `cargo xtask TASK`, with one module for each task.

#[cfg(feature = "api")]
mod api;
mod bench;
mod fuzz;
mod matrix;
mod package;
mod replay;
mod sanitize;
mod soak;
mod tools;
mod wasm;

use std::path::Path;

use anyhow::Result;
use clap::Parser;

/// Chores for working on Shoal.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Bench),
    Matrix(matrix::Matrix),
    Sanitize(sanitize::Sanitize),
    Fuzz(fuzz::Fuzz),
    Soak(soak::Soak),
    Wasm(wasm::Wasm),
    Replay(replay::Replay),
    Package(package::Package),
    #[cfg(feature = "api")]
    Api(api::Api),
}

fn main() -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the workspace");
    match Task::parse() {
        Task::Bench(bench) => bench.run(root),
        Task::Matrix(matrix) => matrix.run(root),
        Task::Sanitize(sanitize) => sanitize.run(root),
        Task::Fuzz(fuzz) => fuzz.run(root),
        Task::Soak(soak) => soak.run(root),
        Task::Wasm(wasm) => wasm.run(root),
        Task::Replay(replay) => replay.run(root),
        Task::Package(package) => package.run(root),
        #[cfg(feature = "api")]
        Task::Api(api) => api.run(root),
    }
}
