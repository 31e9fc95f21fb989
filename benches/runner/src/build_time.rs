//! Times clean release builds of Shoal and of bevy_ecs, both without default features.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::provenance::version;

/// Shoal may take this share of bevy_ecs's time.
const SHARE: f64 = 0.45;

/// Builds each library once, and returns a Markdown table of the times.
pub fn measure() -> Result<String> {
    let shoal = time("shoal-ecs", r#"path = "../../../../crates/shoal""#)?;
    let bevy = time("bevy_ecs", &format!(r#"version = "={}""#, version("bevy_ecs")?))?;
    let share = shoal / bevy;
    let result = if share <= SHARE { "met" } else { "**missed**" };
    Ok(format!(
        "| Workload | shoal | bevy | Share | Target | Result |\n|---|--:|--:|--:|--:|---|\n\
         | clean release build, no default features | {shoal:.1} s | {bevy:.1} s | {share:.2} \
         | ≤ {SHARE} | {result} |\n"
    ))
}

/// The seconds that an empty crate with this one dependency takes to build.
fn time(package: &str, source: &str) -> Result<f64> {
    let benches = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let folder = benches.join("target/build-time").join(package);
    let manifest = format!(
        "[workspace]\n[package]\nname = \"user\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n\
         [dependencies]\n{package} = {{ {source}, default-features = false }}\n"
    );
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("Cargo.toml"), manifest))
        .and_then(|()| fs::write(folder.join("lib.rs"), ""))
        // So that indirect dependencies have the versions that the other rows use.
        .and_then(|()| fs::copy(benches.join("Cargo.lock"), folder.join("Cargo.lock")))
        .with_context(|| format!("cannot write a crate in {}", folder.display()))?;

    eprintln!("Building {package} from clean");
    cargo(&folder, &["fetch"])?;
    cargo(&folder, &["clean"])?;
    let start = Instant::now();
    cargo(&folder, &["build", "--release", "--offline"])?;
    Ok(start.elapsed().as_secs_f64())
}

fn cargo(folder: &Path, arguments: &[&str]) -> Result<()> {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // A shared target folder must not be cleaned, and a compiler cache would make no clean build.
    cargo.env("CARGO_TARGET_DIR", "target").env("RUSTC_WRAPPER", "");
    let status =
        cargo.current_dir(folder).args(arguments).status().context("cannot start cargo")?;
    ensure!(status.success(), "`cargo {}` failed ({status})", arguments.join(" "));
    Ok(())
}
