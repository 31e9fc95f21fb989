#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod app;
mod build;
mod error;
mod hook;
mod instance;
mod phase;
mod plugin;
mod prefab;
mod rewind;
mod run;
mod scene;
mod spawn;
mod time;

pub use app::App;
pub use error::AppError;
pub use hook::Hook;
pub use instance::{HasSlot, Instance, Slot, Slots};
pub use phase::Phase;
pub use plugin::{Plugin, PluginId, Plugins};
pub use prefab::Prefab;
pub use scene::SceneBuilder;
pub use time::Time;
