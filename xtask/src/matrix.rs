//! Checks each crate with each set of features, without `std`, and optimised.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{cargo, finish};

/// The compile-fail test has one set of features and is never optimised, so `cargo test` covers it.
const HARNESS: [&str; 3] = ["--quiet", "--skip", "compile_errors::"];

/// Lints and tests every crate with each set of its features, and runs the tests optimised.
#[derive(clap::Args)]
pub(crate) struct Matrix {
    /// Run only these.
    #[arg(default_values = ["no-std", "lint", "ends", "singles", "release"])]
    parts: Vec<Part>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    /// Builds a crate that cannot link `std` on the lower layers.
    NoStd,
    /// Checks the facade with no feature and with each alone, which is a quick part of `lint`.
    Check,
    /// Runs clippy on each crate with no feature, with each alone, and with all.
    Lint,
    /// Tests each crate with no feature, and with all.
    Ends,
    /// Tests each crate that has several features with each alone.
    Singles,
    /// Tests the workspace optimised, with no debug assertions.
    Release,
}

impl Matrix {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        let (ends, singles) = sets(root)?;
        for part in &self.parts {
            match part {
                Part::NoStd => no_std(root)?,
                Part::Check => {
                    let mut sets = [&ends[..], &singles].concat();
                    // The set of all is the gate's own clippy run.
                    sets.retain(|(folder, set)| folder.ends_with("shoal") && !set.contains(','));
                    each(root, &sets, "check", &[])?;
                }
                Part::Lint => {
                    each(root, &[&ends[..], &singles].concat(), "clippy", &["--deny=warnings"])?;
                }
                Part::Ends => each(root, &ends, "test", &HARNESS)?,
                Part::Singles => each(root, &singles, "test", &HARNESS)?,
                Part::Release => release(root)?,
            }
        }
        Ok(())
    }
}

/// The gate names a folder, so that these checks do not wait for its tests to build.
fn target(root: &Path) -> PathBuf {
    root.join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// A crate's folder, and some of its features with commas between.
type Set = (PathBuf, String);

/// The sets of no feature and of all, and the sets of one.
fn sets(root: &Path) -> Result<(Vec<Set>, Vec<Set>)> {
    let (mut ends, mut singles) = (Vec::new(), Vec::new());
    for entry in fs::read_dir(root.join("crates"))? {
        let folder = entry?.path();
        let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
        let table = manifest.lines().skip_while(|&line| line != "[features]").skip(1);
        let features: Vec<_> = table
            .take_while(|line| !line.starts_with('['))
            .filter_map(|line| Some(line.split_once(" = ")?.0))
            .filter(|&name| name != "default" && !name.starts_with('#'))
            .collect();
        ends.extend([String::new(), features.join(",")].map(|set| (folder.clone(), set)));
        singles.extend(features.iter().map(|&feature| (folder.clone(), feature.to_owned())));
    }
    ensure!(!singles.is_empty(), "the manifests were not understood");
    ends.sort();
    ends.dedup();
    singles.sort();
    singles.retain(|set| !ends.contains(set));
    Ok((ends, singles))
}

/// One package at a time, since cargo merges the features of all that it builds together.
fn each(root: &Path, sets: &[Set], verb: &str, arguments: &[&str]) -> Result<()> {
    for (folder, features) in sets {
        let job =
            format!("`cargo {verb}` of {} with [{features}]", folder.strip_prefix(root)?.display());
        println!("\n-- {job}");
        let mut command = cargo(folder, verb, &target(root));
        command.args(["--no-default-features", "--features", features]);
        if !arguments.is_empty() {
            command.arg("--").args(arguments);
        }
        finish(command, &job)?;
    }
    Ok(())
}

fn no_std(root: &Path) -> Result<()> {
    let check = |features| -> Command {
        let mut rustc = cargo(root, "rustc", &target(root));
        rustc.args(["--package=bare", "--profile=check", "--features", features]);
        rustc.args(["--", "--cfg=alone"]);
        rustc
    };
    finish(check(""), "building without `std`")?;
    let printed = String::from_utf8(check("std").output()?.stderr)?;
    ensure!(
        printed.contains("duplicate lang item"),
        "the build without `std` missed a planted use of it, so it proves nothing:\n{printed}"
    );
    println!("The lower layers build without `std`, and a planted use of it was caught.");
    Ok(())
}

fn release(root: &Path) -> Result<()> {
    // Apart from `target/release`, whose link-time optimisation would take most of the time.
    let mut test = cargo(root, "test", &root.join("target/matrix"));
    test.env("CARGO_PROFILE_RELEASE_LTO", "off").env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "16");
    test.args(["--release", "--workspace", "--exclude=xtask", "--features=shoal-ecs/tracing"]);
    // Doctests would not be optimised.
    test.args(["--tests", "--no-fail-fast", "--"]).args(HARNESS);
    finish(test, "testing the optimised build")
}
