//! Runs one simulation natively and on wasm32, and compares them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{build_std, cargo, finish, output, require, trials};

const TARGET: &str = "wasm32-unknown-unknown";

/// Loads the module, and hands it a file.
const PREAMBLE: &str = r"
    const { readFileSync } = require('fs');
    const [module, file] = process.argv.slice(1).map((path) => readFileSync(path));
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(module));
    file.forEach((byte) => exports.receive(byte));
";

/// What the `portable` subcommand of the trials prints: two checksums.
const CHECKSUMS: &str = "[exports.simulate(), exports.resume()].map((sum) => BigInt.asUintN(64, sum).toString(16)).join(' ')";

/// Checks that a simulation under node on wasm32 has the native checksum, and loads a native save.
#[derive(clap::Args)]
pub(crate) struct Wasm {}

impl Wasm {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        let module = build(root)?;
        let save = module.with_file_name("native.shoal");
        let native = output(trials(root, "dev", "portable").arg(&save))?;
        let wasm = run(&module, &save, CHECKSUMS)?;
        println!(
            "After a run, and after resuming the native save:\nnative {native}\nwasm32 {wasm}"
        );
        ensure!(native == wasm, "the checksums differ");
        Ok(())
    }
}

/// Builds the trials for wasm32, and gives the module's path.
pub(crate) fn build(root: &Path) -> Result<PathBuf> {
    require("node", "install Node.js, which is Debian's package `nodejs`")?;
    let folder = root.join("target/wasm");
    let mut build = cargo(root, "rustc", &folder);
    build_std(&mut build, "std,panic_abort")?;
    // zstd is left out, as it would need a C compiler for wasm.
    build.args(["--package", "trials", "--lib", "--crate-type", "cdylib", "--target", TARGET]);
    build.args(["--no-default-features", "--features", "parallel,persist"]);
    finish(build, "building for wasm32")?;
    Ok(folder.join(TARGET).join("debug/trials.wasm"))
}

/// Gives `file` to the module under node, and evaluates a JavaScript `expression` on its `exports`.
pub(crate) fn run(module: &Path, file: &Path, expression: &str) -> Result<String> {
    let script = format!("{PREAMBLE}console.log({expression});");
    output(Command::new("node").args(["--eval", &script]).args([module, file]))
}
