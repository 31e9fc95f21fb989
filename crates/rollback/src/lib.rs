#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod changes;
mod desync;
mod edit;
mod error;
mod explain;
mod history;
mod inputs;
#[cfg(feature = "ggrs")]
mod netplay;
mod recording;
mod self_check;
mod trace;

pub use changes::{Change, StepChanges, Writer};
pub use desync::Desync;
pub use edit::define_edit;
pub use error::RollbackError;
#[cfg(feature = "ggrs")]
pub use ggrs;
pub use history::History;
pub use inputs::Inputs;
#[cfg(feature = "ggrs")]
pub use netplay::{GgrsConfig, Netplay, Session, session_builder};
pub use recording::{Detail, Playback, Recording};
pub use self_check::SelfCheck;
