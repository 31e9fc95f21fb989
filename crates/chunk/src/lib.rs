//! Raw memory for rows: aligned pages, a pool of them, chunks and row masks.
//!
//! A [`Chunk`] holds up to 4,096 rows in one separately allocated [`Page`] per column, so that a
//! column can be attached or detached without touching the others. Nothing here knows a type or
//! runs a destructor.
//!
//! ```text
//! Chunk ─┬─ Page: ids  | e0 | e1 | e2 | ..      every page starts on a 64-byte boundary
//!        ├─ Page: Pos  | p0 | p1 | p2 | ..      and has a last-write tick and an identity
//!        └─ Page: Hp   | h0 | h1 | h2 | ..      a tracked one also has stamps for each row
//! ```
//!
//! ```
//! use std::alloc::Layout;
//!
//! use shoal_chunk::{PageKind, PagePool};
//! use shoal_ids::ComponentId;
//!
//! let mut pool = PagePool::new();
//! let kind = PageKind::new(ComponentId::new(0), Layout::new::<[f32; 3]>(), false);
//! let page = pool.take(kind, 4096);
//! assert_eq!(page.data().addr() % 64, 0);
//!
//! pool.give(page);
//! assert_eq!(pool.bytes(), 4096 * 12);
//! ```

#![no_std]

extern crate alloc;

mod blob;
mod block;
mod chunk;
mod copy;
mod directory;
mod mask;
mod page;
mod page_pool;
mod prefetch;
mod stamps;

pub use chunk::Chunk;
pub use mask::RowMask;
pub use page::{Page, PageKind};
pub use page_pool::PagePool;
pub use stamps::Stamps;

#[doc(hidden)]
pub use prefetch::{prefetch, prefetch_values};
#[doc(hidden)]
pub use {
    blob::Blob, block::abort_out_of_memory, copy::Moves, copy::copy_value, page::new_identity,
};
