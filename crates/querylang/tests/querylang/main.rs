//! The query language, on a bare `World`.

mod completion;
mod errors;
mod game;
mod language;
mod model;
mod plans;
mod systems;
