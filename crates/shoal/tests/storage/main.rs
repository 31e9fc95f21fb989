//! Storage, queries and bulk edits, through the facade.

mod bad_input;
mod bulk;
mod by_id;
mod changes;
// The messages are those of the default features.
#[cfg(all(feature = "parallel", feature = "zstd"))]
mod compile_errors;
mod copies;
mod deferred;
mod layers;
mod layout;
mod model;
mod panics;
mod random_edits;
mod sorting;
mod spellings;
mod swaps;
mod watching;

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The message with which `action` panics.
#[track_caller]
fn panic_message<R>(action: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(action)).err().expect("it should have panicked");
    let fixed = payload.downcast_ref::<&str>().map(|&message| message.to_owned());
    fixed.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
}
