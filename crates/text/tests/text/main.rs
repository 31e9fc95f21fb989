//! Levels as text.

mod errors;
mod files;
mod game;
mod limits;
mod prefabs;
mod reload;
mod round_trip;
#[cfg(feature = "watch")]
mod watch;
