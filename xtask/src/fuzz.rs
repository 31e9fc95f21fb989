//! Runs the coverage-guided fuzzer in `xtask/fuzz`.

use std::path::Path;

use anyhow::Result;

use crate::tools::{cargo, finish, instrument, require, trials};

const TARGETS: [&str; 3] = ["load", "patch", "edits"];
const FLAGS: &str = "-Zsanitizer=address -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares";

/// Fuzzes loading, patches and sequences of edits, under the address sanitizer.
///
/// The inputs that it keeps, and any that fail, are in `target/fuzz`.
#[derive(clap::Args)]
pub(crate) struct Fuzz {
    /// Fuzz only these.
    #[arg(value_parser = TARGETS, default_values = TARGETS)]
    targets: Vec<String>,
    /// How long to fuzz each.
    #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

impl Fuzz {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        require("c++", "libFuzzer needs a C++ compiler, such as Debian's package `g++`")?;
        let folder = root.join("target/fuzz");
        for target in &self.targets {
            let corpus = folder.join("corpus").join(target);
            let mut seeds = trials(root, "dev", "seeds");
            seeds.arg(target).arg(&corpus);
            finish(seeds, "writing the first inputs")?;

            let mut fuzzer = cargo(&root.join("xtask/fuzz"), "run", &folder);
            instrument(&mut fuzzer, FLAGS)?;
            fuzzer.env("SHOAL_FUZZ", target).arg("--").arg(corpus);
            fuzzer.arg(format!("-artifact_prefix={}-", folder.join(target).display()));
            fuzzer.arg(format!("-max_total_time={}", self.seconds));
            fuzzer.args(["-timeout=20", "-malloc_limit_mb=256", "-print_final_stats=1"]);
            finish(fuzzer, &format!("fuzzing `{target}`"))?;
        }
        Ok(())
    }
}
