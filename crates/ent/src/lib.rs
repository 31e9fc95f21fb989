//! The [`Store`]: entities and their components, edited singly or in bulk.
//!
//! It is a whole ECS storage, with no queries, systems or resources. Every edit has three steps,
//! so that user code never runs while a row is half moved:
//!
//! ```text
//! user code fills values ──> rows move as bytes ──> old values are dropped, or put in the journal
//! ```
//!
//! ```
//! use shoal_comp::{Component, storage, tracking};
//! use shoal_ent::{Selection, Store};
//!
//! #[derive(Clone, Debug, PartialEq)]
//! struct Heat(f32);
//!
//! impl Component for Heat {
//!     type Storage = storage::Table;
//!     type Tracking = tracking::Untracked;
//! }
//!
//! let mut store = Store::new();
//! let entities = [store.spawn(()), store.spawn(Heat(1.0))];
//!
//! let mut selection = Selection::new();
//! store.select_entities(&entities, &mut selection);
//! assert_eq!(store.insert_selected(&mut selection, Heat(20.0)), 2);
//! assert_eq!(store.get::<Heat>(entities[0]), Some(&Heat(20.0)));
//! ```

#![no_std]

extern crate alloc;

mod access;
mod batch;
mod builder;
mod bulk;
mod by_id;
mod contents;
mod despawn;
mod edit;
mod error;
mod id_copy;
mod id_state;
mod insert;
mod inspect;
mod install;
mod journal;
mod load;
mod recorder;
mod select;
mod snapshot;
mod store;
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
pub use error::{CapacityError, ComponentError, ContentsError, NoSuchEntity, SnapshotError};
pub use inspect::{ComponentInfo, EntityInfo};
pub use journal::{Edit, EditKind, Journal};
pub use select::Selection;
pub use snapshot::{Snapshot, SnapshotLinks};
pub use store::Store;
pub use usage::{StorageInfo, TableInfo};
pub use values::{OwnedChunk, Values};
