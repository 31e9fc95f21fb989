#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod entity;
mod id_pool;
mod location;
mod map;
mod newtypes;
mod tick;

pub use entity::Entity;
pub use id_pool::{IdPool, InvalidPool};
pub use location::{CHUNK_ROWS, Location};
pub use map::EntityMap;
pub use newtypes::{ChunkId, ComponentId, TableId};
pub use tick::Tick;
