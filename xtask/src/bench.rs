//! Builds the benchmark programs in `benches/` and runs them side by side.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

const PEERS: [&str; 5] = ["bevy", "hecs", "flecs", "legion", "shipyard"];

/// Measures Shoal beside its peers, and prints a table of times, ratios and targets.
#[derive(clap::Args)]
pub(crate) struct Bench {
    /// Run only the rows whose id contains this, such as `spawn` or `move-10k`.
    filter: Option<String>,
    /// Take fewer and shorter samples: two to three minutes, once built.
    #[arg(long)]
    quick: bool,
    /// Build everything for this processor, with `-C target-cpu=native`.
    #[arg(long)]
    native: bool,
    /// Measure only Shoal and plain `Vec`, and build no peer.
    #[arg(long)]
    no_peers: bool,
    /// Only check that all libraries end in the same checksums.
    #[arg(long, conflicts_with = "quick")]
    check: bool,
}

impl Bench {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        let benches = root.join("benches");
        let peers = if self.no_peers { &[][..] } else { &PEERS };

        // Cargo unifies features within one build. Apart, a change to Shoal's dependencies
        // cannot rebuild the peers, or change how they are built.
        for libraries in [&["shoal"][..], &["vec"], peers] {
            if !libraries.is_empty() {
                eprintln!("Building {}", libraries.join(", "));
                finish(self.build(&benches, libraries), "building the benchmarks")?;
            }
        }

        let libraries = [&["shoal"], peers, &["vec"]].concat().join(",");
        let mut runner = cargo(&benches, "run", &benches.join("target"));
        runner.args(["--package", "runner", "--", "--libraries", &libraries]);
        runner.arg("--programs").arg(self.target(&benches).join("release"));
        runner.env("CRITERION_HOME", self.target(&benches).join("criterion"));
        let flags = [("--quick", self.quick), ("--native", self.native), ("--check", self.check)];
        runner.args(flags.into_iter().filter_map(|(flag, set)| set.then_some(flag)));
        runner.args(&self.filter);
        finish(runner, "running the benchmarks")
    }

    fn build(&self, benches: &Path, libraries: &[&str]) -> Command {
        let mut build = cargo(benches, "build", &self.target(benches));
        build.arg("--release");
        build.args(libraries.iter().map(|library| format!("--package=bench-{library}")));
        if self.native {
            // flecs is C, and has to get the same processor as the rest.
            build.env("RUSTFLAGS", "-C target-cpu=native").env("CFLAGS", "-march=native");
        }
        build
    }

    /// Native builds have their own folder, so that switching back rebuilds nothing.
    fn target(&self, benches: &Path) -> PathBuf {
        benches.join(if self.native { "target/native" } else { "target" })
    }
}

fn cargo(benches: &Path, verb: &str, target: &Path) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(benches).arg(verb).arg("--target-dir").arg(target);
    cargo
}

fn finish(mut command: Command, job: &str) -> Result<()> {
    let status = command.status().context("cannot start cargo")?;
    ensure!(status.success(), "{job} failed ({status})");
    Ok(())
}
