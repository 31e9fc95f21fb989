//! The trials that the slow tasks run: natively, under a fuzzer, and on other platforms.

pub mod churn;
pub mod crowd;
#[cfg(feature = "zstd")]
pub mod fuzz;
#[allow(dead_code, unused_imports, reason = "the facade's tests use the rest")]
// A link to the model of the facade's tests, which `cargo package` can follow.
mod model;
pub mod portable;
pub mod replay;
pub mod scale;
