//! Records a game natively, and verifies that recording on wasm32 and on aarch64.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{build_std, cargo, finish, output, require, trials};
use crate::wasm;

const ARM: &str = "aarch64-unknown-linux-gnu";
const ARM_LINKER: &str = "aarch64-linux-gnu-gcc";
const ARM_RUNNER: &str = "qemu-aarch64";

/// Checks that every step of a native recording has the same fingerprint on wasm32 and on aarch64.
#[derive(clap::Args)]
pub(crate) struct Replay {}

impl Replay {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        require(ARM_RUNNER, "install Debian's package `qemu-user`")?;
        require(
            ARM_LINKER,
            "install Debian's `gcc-aarch64-linux-gnu` and `libc6-dev-arm64-cross`",
        )?;
        let (module, arm_folder) = (wasm::build(root)?, root.join("target/aarch64"));
        let mut build = cargo(root, "build", &arm_folder);
        build_std(&mut build, "std")?;
        build.env("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER", ARM_LINKER);
        build.args(["--package", "trials", "--target", ARM]);
        build.args(["--no-default-features", "--features", "cli,parallel,persist"]);
        finish(build, "building for aarch64")?;

        let scratch = tempfile::tempdir()?;
        let file = scratch.path().join("native.recording");
        let steps = output(trials(root, "dev", "record").arg(&file))?;
        let mut on_arm = Command::new(ARM_RUNNER);
        on_arm
            .args(["-L", "/usr/aarch64-linux-gnu"])
            .arg(arm_folder.join(ARM).join("debug/trials"));
        let results = [
            ("native", output(trials(root, "dev", "replay").arg(&file))?),
            (
                "wasm32",
                wasm::run(&module, &file, "[exports.replay(0), exports.replay(1)].join(' ')")?,
            ),
            ("aarch64", output(on_arm.arg("replay").arg(&file))?),
        ];
        println!("Of {steps} recorded steps, how many agree, and how many with a planted change:");
        results.iter().for_each(|(platform, counts)| println!("{platform:8}{counts}"));
        for (platform, counts) in results {
            ensure!(counts == format!("{steps} 0"), "{platform} should have printed `{steps} 0`");
        }
        Ok(())
    }
}
