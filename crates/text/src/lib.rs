#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

// A level takes four steps: `files` finds and decodes text, `parse` makes a `Document` of each file,
// `expand` joins those into a list of entities, and `check` tries that against the types.
mod check;
mod content;
mod document;
mod error;
mod expand;
mod files;
mod format;
mod grammar;
mod level;
mod limits;
mod loader;
mod parse;
mod reading;
mod reload;
#[cfg(feature = "watch")]
mod watch;
mod write;

pub use error::{TextError, TextErrorKind};
pub use format::Format;
pub use level::{Level, LevelInstance};
pub use limits::TextLimits;
pub use loader::Loader;
pub use reload::LevelChanges;
#[cfg(feature = "watch")]
pub use watch::Watcher;
pub use write::Writer;
