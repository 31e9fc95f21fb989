//! Saves of a bare store, with no world.

mod bad_input;
mod common;
mod edits;
mod forge;
mod generated;
mod irregular;
mod limits;
mod migrations;
mod shapes;
mod unknown;
mod unwritable;
