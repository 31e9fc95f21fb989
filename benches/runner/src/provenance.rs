//! Says where published figures came from: the command, machine, compiler and library versions.

use std::env::consts::{ARCH, OS};
use std::process::Command;
use std::{fs, thread};

use anyhow::{Context, Result};

use crate::build::Build;

const LOCK: &str = include_str!("../../Cargo.lock");

/// Each library's name here, and on its package.
const PACKAGES: [(&str, &str); 10] = [
    ("shoal", "shoal-ecs"),
    ("bevy", "bevy_ecs"),
    ("hecs", "hecs"),
    ("flecs", "flecs_ecs"),
    ("legion", "legion"),
    ("shipyard", "shipyard"),
    ("kiddo", "kiddo"),
    ("rstar", "rstar"),
    ("bevy_ggrs", "bevy_ggrs"),
    ("bevy_replicon", "bevy_replicon"),
];

/// A Markdown list, for a run of `cargo xtask bench` with these arguments.
pub fn note(arguments: &str, build: Build, libraries: &[&str]) -> Result<String> {
    let measured = PACKAGES.iter().filter(|(library, _)| libraries.contains(library));
    let versions = measured.map(|(_, package)| Ok(format!("{package} {}", version(package)?)));
    let rustc = Command::new("rustc").arg("--version").output().context("cannot start rustc")?;
    let command = format!("cargo xtask bench {arguments}");
    Ok(format!(
        "- Command: `{} --write`\n- Machine: {}\n- Compiler: {}, with {}\n- Libraries: {}\n",
        command.trim_end(),
        machine(),
        String::from_utf8_lossy(&rustc.stdout).trim(),
        build.settings(),
        versions.collect::<Result<Vec<_>>>()?.join(", "),
    ))
}

/// The newest locked version of a package. The network peers stand on an older bevy_ecs.
pub fn version(package: &str) -> Result<&'static str> {
    let entry = LOCK.rsplit_once(&format!("name = \"{package}\""));
    let version = entry.and_then(|(_, rest)| rest.split('"').nth(1));
    version.with_context(|| format!("Cargo.lock does not list `{package}`"))
}

fn machine() -> String {
    // Only Linux has this file; elsewhere the description is shorter.
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        let mut fields = info.lines().filter_map(|line| line.split_once(':'));
        fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
    };
    let has = |flag| field("flags").is_some_and(|flags| flags.split(' ').any(|f| f == flag));
    let parts = [
        field("model name").map(String::from),
        field("cpu family").map(|family| format!("family {family}")),
        (has("avx512f").then_some("AVX-512").or(has("avx2").then_some("AVX2"))).map(String::from),
        thread::available_parallelism().ok().map(|cores| format!("{cores} logical cores")),
        has("hypervisor").then(|| "virtualised".to_owned()),
        Some(format!("{ARCH} {OS}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
