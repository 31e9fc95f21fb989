//! Running cargo and other programs, and saying what to install where one is missing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

pub(crate) fn cargo(folder: &Path, verb: &str, target: &Path) -> Command {
    let mut cargo = cargo_in(folder);
    cargo.arg(verb).arg("--target-dir").arg(target);
    cargo
}

fn cargo_in(folder: &Path) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(folder);
    cargo
}

/// Runs `command` to its end, and gives what it printed. Its errors go to the terminal.
pub(crate) fn output(command: &mut Command) -> Result<String> {
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(output.status.success(), "{command:?} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

/// The name and version of each package in `crates/`.
pub(crate) fn libraries(root: &Path) -> Result<BTreeMap<String, String>> {
    let tree = output(cargo_in(root).args(["tree", "--workspace", "--depth=0", "--prefix=none"]))?;
    let packages = tree.lines().filter_map(|line| {
        let (name, rest) = line.split_once(" v").filter(|_| line.starts_with("shoal-"))?;
        Some((name.to_owned(), rest.split(' ').next()?.to_owned()))
    });
    Ok(packages.collect())
}

pub(crate) fn finish(mut command: Command, job: &str) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {job}"))?;
    ensure!(status.success(), "{job} failed ({status})");
    Ok(())
}

/// Runs a subcommand of the program in `xtask/trials`.
pub(crate) fn trials(root: &Path, profile: &str, subcommand: &str) -> Command {
    let mut run = cargo(root, "run", &root.join("target"));
    run.args(["--quiet", "--package", "trials", "--profile", profile, "--", subcommand]);
    run
}

pub(crate) fn require(program: &str, remedy: &str) -> Result<()> {
    let found = Command::new(program).arg("--version").output();
    found.map(drop).with_context(|| format!("`{program}` is missing; {remedy}"))
}

/// Builds for this machine with unstable `flags`. Naming the target keeps them from build scripts.
pub(crate) fn instrument(cargo: &mut Command, flags: &str) -> Result<()> {
    cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTFLAGS", flags);
    cargo.arg("--target").arg(host()?);
    Ok(())
}

/// Has cargo build these crates of the standard library from source.
pub(crate) fn build_std(cargo: &mut Command, crates: &str) -> Result<()> {
    let prefix = match std::env::var_os("SHOAL_RUST_SRC") {
        Some(prefix) => std::path::absolute(prefix)?,
        None => PathBuf::from(rustc_print("sysroot")?),
    };
    let library = prefix.join("lib/rustlib/src/rust/library");
    ensure!(
        library.is_dir(),
        "the standard library's source is not at {}; run `rustup component add rust-src`, or \
         install conda-forge's `rust-src` of this Rust version and set SHOAL_RUST_SRC to its prefix",
        library.display()
    );
    cargo.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
    cargo.arg(format!("-Zbuild-std={crates}"));
    Ok(())
}

pub(crate) fn host() -> Result<String> {
    rustc_print("host-tuple")
}

fn rustc_print(what: &str) -> Result<String> {
    output(Command::new("rustc").args(["--print", what]))
}
