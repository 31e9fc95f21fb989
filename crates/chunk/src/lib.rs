#![doc = include_str!("../README.md")]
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
    blob::Blob, block::abort_out_of_memory, copy::Moves, copy::copy_rows, copy::copy_value,
    page::new_identity,
};
