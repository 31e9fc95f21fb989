//! Runs the tests under the address and thread sanitizers.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::tools::{build_std, cargo, finish, instrument};

/// Runs the tests under sanitizers, and checks that each catches a planted fault.
#[derive(clap::Args)]
pub(crate) struct Sanitize {
    /// Use only this one. `thread` needs the standard library's source.
    #[arg(value_parser = ["address", "thread"])]
    sanitizer: Option<String>,
    /// Run only the tests whose names contain this.
    #[arg(long)]
    filter: Option<String>,
    /// Run only the facade's tests of storage and systems, which reach every layer's unsafe code.
    #[arg(long)]
    quick: bool,
}

impl Sanitize {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        for (sanitizer, report) in [("address", "heap-use-after-free"), ("thread", "data race")] {
            if self.sanitizer.as_ref().is_some_and(|only| only != sanitizer) {
                continue;
            }
            let (packages, targets): (&[&str], &[&str]) = if self.quick {
                (&["--package=shoal-ecs"], &["--test=storage", "--test=systems"])
            } else {
                // A derive's crate is loaded by the compiler, which is not instrumented.
                let packages = &["--workspace", "--exclude=shoal-macros", "--exclude=xtask"];
                (packages, &["--tests", "--examples"])
            };
            let mut tests = test(root, sanitizer)?;
            tests.args(packages).args(targets).args(["--no-fail-fast", "--"]);
            // The compile-fail test runs none of Shoal's code.
            tests.args(["--skip", "compile_errors::"]).args(&self.filter);
            finish(tests, &format!("testing under the {sanitizer} sanitizer"))?;

            let mut planted = test(root, sanitizer)?;
            planted.args(packages).arg("--test=planted").env("SHOAL_PLANT", sanitizer);
            let output = planted.output()?;
            let printed = String::from_utf8_lossy(&output.stderr);
            ensure!(
                !output.status.success() && printed.contains(report),
                "the {sanitizer} sanitizer missed a planted fault, so it proves nothing:\n{printed}"
            );
            println!(
                "The {sanitizer} sanitizer passed the tests, and caught the planted {report}."
            );
        }
        Ok(())
    }
}

fn test(root: &Path, sanitizer: &str) -> Result<Command> {
    let mut cargo = cargo(root, "test", &root.join("target").join(sanitizer));
    instrument(&mut cargo, &format!("-Zsanitizer={sanitizer} -Cforce-frame-pointers"))?;
    if sanitizer == "thread" {
        build_std(&mut cargo, "std")?;
    }
    // Tests ask for more memory than there is, and expect to be refused.
    let options = "allocator_may_return_null=1";
    let races = root.join("xtask/allowed-races.txt");
    cargo.env("ASAN_OPTIONS", options);
    cargo.env("TSAN_OPTIONS", format!("{options}:suppressions='{}'", races.display()));
    Ok(cargo)
}
