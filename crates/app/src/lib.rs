#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod app;
mod build;
mod conditions;
mod delay;
mod error;
mod hook;
mod instance;
#[cfg(feature = "persist")]
mod load;
mod overrides;
mod phase;
mod plugin;
mod prefab;
mod rerun;
mod rewind;
mod run;
mod saving;
mod scene;
mod spawn;
mod state;
mod time;
mod timer;

pub use app::App;
pub use conditions::{at_time, on_timer};
pub use delay::{DelayCommands, Later};
pub use error::AppError;
pub use hook::Hook;
pub use instance::{HasSlot, Instance, Slot, Slots};
pub use phase::Phase;
pub use plugin::{Plugin, PluginId, Plugins};
pub use prefab::Prefab;
pub use scene::SceneBuilder;
pub use state::{DespawnOnExit, NextState, State, States, in_state, state_changed};
pub use time::Time;
pub use timer::{Stopwatch, Timer, TimerMode};

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_reg::__private::*;

    pub use crate::States;
    pub use crate::state::SavedState;
}
