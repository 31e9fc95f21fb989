//! Reading and writing a world by name.

mod components;
mod names;
mod others;
mod run_time;
mod systems;

use shoal_reflect::Value;

/// The value that a tool would send as this JSON.
fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}
