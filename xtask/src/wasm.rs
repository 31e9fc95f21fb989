//! Runs one simulation natively and on wasm32, and compares them.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{build_std, cargo, finish, output, require, trials};

const TARGET: &str = "wasm32-unknown-unknown";

/// Prints what the `portable` subcommand of the trials does: two checksums.
const SCRIPT: &str = r"
    const { readFileSync } = require('fs');
    const [module, save] = process.argv.slice(1).map((path) => readFileSync(path));
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(module));
    save.forEach((byte) => exports.receive(byte));
    const sums = [exports.simulate(), exports.resume()];
    console.log(sums.map((sum) => BigInt.asUintN(64, sum).toString(16)).join(' '));
";

/// Checks that a simulation under node on wasm32 has the native checksum, and loads a native save.
#[derive(clap::Args)]
pub(crate) struct Wasm {}

impl Wasm {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        require("node", "install Node.js, which is Debian's package `nodejs`")?;
        let folder = root.join("target/wasm");
        let mut build = cargo(root, "rustc", &folder);
        build_std(&mut build, "std,panic_abort")?;
        // zstd is left out, as it would need a C compiler for wasm.
        build.args(["--package", "trials", "--lib", "--crate-type", "cdylib", "--target", TARGET]);
        build.args(["--no-default-features", "--features", "parallel,persist"]);
        finish(build, "building for wasm32")?;

        let save = folder.join("native.shoal");
        let native = output(trials(root, "dev", "portable").arg(&save))?;
        let module = folder.join(TARGET).join("debug/trials.wasm");
        let wasm = output(Command::new("node").args(["--eval", SCRIPT]).args([module, save]))?;
        println!(
            "After a run, and after resuming the native save:\nnative {native}\nwasm32 {wasm}"
        );
        ensure!(native == wasm, "the checksums differ");
        Ok(())
    }
}
