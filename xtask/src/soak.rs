//! Runs the long and the large trials, optimised.

use std::path::Path;

use anyhow::Result;

use crate::tools::{finish, trials};

/// Runs 100 million operations against a model, holds a very large world, and serves 256 clients.
#[derive(clap::Args)]
pub(crate) struct Soak {
    /// Run at this percentage of the full size.
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u8).range(1..=100))]
    percent: u8,
    /// Picks the operations.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Soak {
    pub(crate) fn run(&self, root: &Path) -> Result<()> {
        let mut churn = trials(root, "release", "churn");
        churn.args([self.percent.to_string(), self.seed.to_string()]);
        finish(churn, "the long run")?;
        let mut scale = trials(root, "release", "scale");
        scale.arg(self.percent.to_string());
        finish(scale, "the large world")?;
        let mut crowd = trials(root, "release", "crowd");
        crowd.arg(self.percent.to_string());
        finish(crowd, "the server with 256 clients")
    }
}
