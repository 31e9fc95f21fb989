//! Builds the benchmark programs in `benches/` and runs them side by side.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::tools::{cargo, finish};

const PEERS: [&str; 9] =
    ["bevy", "hecs", "flecs", "legion", "shipyard", "kiddo", "rstar", "bevy_ggrs", "bevy_replicon"];
/// The peers that only search for neighbours.
const TREES: [&str; 2] = ["kiddo", "rstar"];
/// The peers of the `network` rows, which need a second bevy and are built for those rows alone.
const NETWORK: [&str; 2] = ["bevy_ggrs", "bevy_replicon"];

/// Measures Shoal beside its peers, and prints a table of times, ratios and targets.
#[derive(clap::Args)]
pub(crate) struct Bench {
    /// Run only the main rows whose id contains one of these (`spawn`, `move-10k`), and the
    /// other rows whose id starts with one (`game`, `size-64b`, `sweep`, `ordinary`, `spatial`,
    /// `network`).
    filters: Vec<String>,
    /// Run the extra rows: a whole game, and other sizes of component, query and world.
    #[arg(long, conflicts_with = "filters")]
    extra: bool,
    /// Take fewer and shorter samples: about three minutes, once built.
    #[arg(long)]
    quick: bool,
    /// Only check that all libraries end in the same checksums.
    #[arg(long, conflicts_with_all = ["quick", "write"])]
    check: bool,
    /// Write the results into their section of `docs/performance.md`.
    #[arg(long)]
    write: bool,
    /// Build and measure only these peers.
    #[arg(long, value_delimiter = ',', value_parser = PEERS, default_values = PEERS)]
    peers: Vec<String>,
    /// Measure only Shoal and plain `Vec`, and build no peer.
    #[arg(long, conflicts_with_all = ["peers", "write"])]
    no_peers: bool,
    /// Build everything for this processor, with `-C target-cpu=native`.
    #[arg(long, group = "build")]
    native: bool,
    /// Build everything with Cargo's default release profile.
    #[arg(long, group = "build")]
    no_lto: bool,
    /// Build everything unoptimised.
    #[arg(long, group = "build")]
    debug: bool,
    /// Only time clean builds of Shoal and of bevy_ecs.
    #[arg(long, group = "build", conflicts_with_all = ["filters", "extra", "check"])]
    build_time: bool,
    /// Only time the core operations beside 1, 100 and 1,000 of each unrelated thing.
    #[arg(long, group = "build", conflicts_with_all = ["filters", "extra", "check"])]
    cliffs: bool,
}

impl Bench {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        let benches = root.join("benches");
        let mut peers: Vec<_> =
            self.peers.iter().map(|p| &**p).filter(|_| !self.no_peers).collect();
        if !self.filters.iter().any(|f| f.starts_with("network") || "network".starts_with(f)) {
            peers.retain(|peer| !NETWORK.contains(peer));
        }

        // Cargo unifies features within one build. Apart, a change to Shoal's dependencies
        // cannot rebuild the peers, or change how they are built.
        let (trees, ecs): (Vec<_>, _) = peers.iter().partition(|peer| TREES.contains(peer));
        let (network, ecs): (Vec<_>, _) = ecs.into_iter().partition(|peer| NETWORK.contains(peer));
        for libraries in [&["shoal"][..], &["vec"], &ecs, &trees, &network] {
            if !libraries.is_empty() && !self.build_time && !self.cliffs {
                eprintln!("Building {}", libraries.join(", "));
                finish(self.build(&benches, libraries), "building the benchmarks")?;
            }
        }

        if self.cliffs {
            finish(self.build(&benches, &["cliffs"]), "building the benchmark")?;
        }

        let libraries = [&["shoal"][..], &peers, &["vec"]].concat().join(",");
        let Settings { name, folder, .. } = self.settings();
        let mut runner = cargo(&benches, "run", &benches.join("target"));
        runner.args(["--package", "runner", "--", "--libraries", &libraries, "--build", name]);
        runner.arg("--programs").arg(self.target(&benches).join(folder));
        runner.env("CRITERION_HOME", benches.join("target/criterion").join(name));
        let flags = [
            ("--extra", self.extra),
            ("--quick", self.quick),
            ("--check", self.check),
            ("--build-time", self.build_time),
            ("--cliffs", self.cliffs),
        ];
        runner.args(flags.into_iter().filter_map(|(flag, set)| set.then_some(flag)));
        if self.write {
            runner.arg("--write").arg(root.join("docs/performance.md"));
        }
        runner.args(&self.filters);
        finish(runner, "running the benchmarks")
    }

    fn build(&self, benches: &Path, libraries: &[&str]) -> Command {
        let mut build = cargo(benches, "build", &self.target(benches));
        build.args(["--profile", self.settings().profile]);
        build.args(libraries.iter().map(|library| format!("--package=bench-{library}")));
        if self.native {
            // flecs is C, and has to get the same processor as the rest.
            build.env("RUSTFLAGS", "-C target-cpu=native").env("CFLAGS", "-march=native");
        }
        build
    }

    fn settings(&self) -> Settings {
        let (name, profile, folder) = match self {
            Self { native: true, .. } => ("native", "release", "release"),
            // Link-time optimisation would take in all the clutter's types, for many minutes.
            Self { no_lto: true, .. } | Self { cliffs: true, .. } => ("no-lto", "no-lto", "no-lto"),
            Self { debug: true, .. } => ("debug", "dev", "debug"),
            _ => ("release", "release", "release"),
        };
        Settings { name, profile, folder }
    }

    /// Native builds have their own folder, so that switching back rebuilds nothing.
    fn target(&self, benches: &Path) -> PathBuf {
        benches.join(if self.native { "target/native" } else { "target" })
    }
}

/// A kind of build: the runner's name for it, Cargo's profile, and that profile's output folder.
struct Settings {
    name: &'static str,
    profile: &'static str,
    folder: &'static str,
}
