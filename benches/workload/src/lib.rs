//! The work that every library is measured on: rows, data, kernels, checksums and timing.
//!
//! Each library is a program of its own, which hands its [`Route`]s to [`serve`]. A route holds
//! only the timed calls. Set-up, resets and checksums live here, so that they cannot differ.

mod components;
pub mod data;
pub mod digest;
pub mod game;
pub mod heap;
pub mod join;
pub mod kernel;
pub mod levels;
pub mod network;
pub mod ordinary;
pub mod persist;
pub mod rollback;
mod route;
pub mod rows;
pub mod sizes;
pub mod spatial;
pub mod store;
pub mod tree;
pub mod variants;
mod worker;

pub use route::{Case, Route, Steps};
pub use worker::serve;

/// The payload of a component.
pub type V3 = [f32; 3];
