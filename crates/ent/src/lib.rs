#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod access;
mod batch;
mod builder;
mod bulk;
mod by_id;
mod cloning;
mod contents;
mod delta;
mod despawn;
mod each;
mod edit;
mod error;
mod foreign;
mod id_copy;
mod id_state;
mod insert;
mod inspect;
mod install;
mod journal;
mod load;
mod page_cursor;
mod recorder;
mod required;
mod restored;
mod select;
mod snapshot;
mod sort;
mod store;
mod timeline;
mod transfer;
mod unwritten_row;
mod usage;
mod values;

pub use access::WriteAccess;
pub use builder::BundleBuilder;
#[doc(hidden)]
pub use bulk::Filler;
#[doc(hidden)]
pub use contents::PagedContents;
pub use contents::{ChunkView, ColumnView, Contents, TableView};
#[doc(hidden)]
pub use delta::{ColumnDelta, Delta, RowDelta};
pub use error::{CapacityError, ComponentError, ContentsError, NoSuchEntity, SnapshotError};
pub use inspect::{ComponentInfo, EntityInfo};
pub use journal::{Edit, EditKind, Journal};
pub use page_cursor::{PageChanges, PageCursor};
pub use select::Selection;
pub use snapshot::{Snapshot, SnapshotLinks};
#[doc(hidden)]
pub use sort::SortKeys;
pub use store::Store;
pub use usage::{StorageInfo, TableInfo};
pub use values::{OwnedChunk, Values};
