#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod api;
mod edit;
mod explorer;
mod game;
mod guard;
mod handle;
mod hook;
mod page;
mod refusal;
mod server;
mod session;
mod steps;
mod timeline;

pub use explorer::Explorer;
