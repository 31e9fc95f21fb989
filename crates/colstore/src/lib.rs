//! Type-erased columns over chunks: tables, sparse sets and guarded writes.
//!
//! An [`Arena`] owns every chunk. A [`Table`] lists the chunks that share one set of columns, and
//! a [`SparseSet`] is a one-column table with an index of its own. Rows move as bytes, and no value is
//! dropped on the way, so that no user code runs in the middle of a move.
//!
//! ```text
//! Table ── chunk ids ──> Arena: | Chunk | Chunk | Chunk | ..
//! SparseSet ─┬─ Table ───────────────^
//!            └─ entity index -> location
//! ```
//!
//! ```
//! use std::alloc::Layout;
//!
//! use shoal_colstore::{Arena, Column, Table};
//! use shoal_comp::{Descriptor, StorageKind};
//! use shoal_ids::{ComponentId, IdPool, TableId, Tick};
//!
//! let heat = Descriptor::dynamic("heat", Layout::new::<u8>(), StorageKind::Table);
//! let column = Column::new(ComponentId::new(0), &heat);
//! let mut arena = Arena::new();
//! let mut table = Table::new(TableId::new(0), [column]);
//!
//! let entity = IdPool::new().allocate();
//! // SAFETY: the table has only ever used this arena, and the new row is written at once.
//! let at = unsafe {
//!     let at = table.push_row(&mut arena, entity, Tick::new(1));
//!     arena[at.chunk()].pages()[1].row(at.row()).write(90);
//!     at
//! };
//! assert_eq!(arena[at.chunk()].entities(), [entity]);
//! ```

#![no_std]

extern crate alloc;

mod arena;
mod column;
mod column_ref;
mod guard;
mod new_values;
mod old_values;
mod sparse;
mod table;

pub use arena::Arena;
pub use column::Column;
#[doc(hidden)]
pub use column_ref::{ColumnMut, ColumnRef};
pub use guard::Mut;
pub use sparse::{SparseSet, SparseSets};
pub use table::Table;

#[doc(hidden)]
pub use {
    arena::push_with_slow_growth, new_values::NewValues, old_values::OldValues, table::capacity_for,
};
