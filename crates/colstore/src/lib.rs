#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;

mod arena;
mod column;
mod column_ref;
mod guard;
mod new_values;
mod old_values;
mod set_finder;
mod slot_map;
mod sparse;
mod sparse_sets;
mod table;

pub use arena::Arena;
pub use column::Column;
#[doc(hidden)]
pub use column_ref::{ColumnMut, ColumnRef};
pub use guard::Mut;
#[doc(hidden)]
pub use set_finder::SetFinder;
pub use sparse::SparseSet;
pub use sparse_sets::SparseSets;
pub use table::Table;

#[doc(hidden)]
pub use {
    arena::push_with_slow_growth, new_values::NewValues, old_values::OldValues, table::capacity_for,
};
