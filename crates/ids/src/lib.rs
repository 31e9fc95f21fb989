//! The names that every Shoal layer shares: entity handles, their pool, ids and ticks.
//!
//! ```
//! use shoal_ids::IdPool;
//!
//! let mut pool = IdPool::new();
//! let first = pool.allocate();
//! pool.release(first);
//!
//! // The index comes back, but the old handle does not.
//! let second = pool.allocate();
//! assert_eq!(second.index(), first.index());
//! assert_ne!(second, first);
//! ```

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
