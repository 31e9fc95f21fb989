//! Runs the coverage-guided fuzzer in `xtask/fuzz`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::tools::{cargo, finish, host, instrument, require};

const TARGETS: [&str; 9] =
    ["load", "patch", "show", "edits", "level", "query", "server", "client", "recording"];
const FLAGS: &str = "-Zsanitizer=address -Cpasses=sancov-module \
    -Cllvm-args=-sanitizer-coverage-level=3 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
    -Cllvm-args=-sanitizer-coverage-pc-table";
/// Recording where each block came from, and holding many freed ones, would take most of the time.
const SANITIZER: &str =
    "malloc_context_size=0:quarantine_size_mb=16:detect_stack_use_after_return=0";

/// Fuzzes loading, patches, `shoal show`, levels, queries, edits, packets and recordings, under the
/// address sanitizer.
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
        let mut build = cargo(&root.join("xtask/fuzz"), "build", &folder);
        instrument(&mut build, FLAGS)?;
        finish(build, "building the fuzzer")?;

        for target in &self.targets {
            let corpus = folder.join("corpus").join(target);
            std::fs::create_dir_all(&corpus)?;
            let mut fuzzer = Command::new(folder.join(host()?).join("debug/fuzz"));
            fuzzer.env("SHOAL_FUZZ", target).env("SHOAL_SEEDS", &corpus).arg(corpus);
            fuzzer.arg(format!("-artifact_prefix={}-", folder.join(target).display()));
            fuzzer.arg(format!("-max_total_time={}", self.seconds));
            fuzzer.args(["-timeout=20", "-print_final_stats=1"]);
            fuzzer.args(["-malloc_limit_mb=256", "-rss_limit_mb=1024"]);
            // Weighing inputs by their rare features can take three quarters of the time.
            fuzzer.arg("-entropic=0");
            // Leaks are looked for once, at the end.
            fuzzer.arg("-detect_leaks=0").env("ASAN_OPTIONS", SANITIZER);
            finish(fuzzer, &format!("fuzzing `{target}`"))?;
        }
        Ok(())
    }
}
