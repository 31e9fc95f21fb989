#![doc = include_str!("../README.md")]
#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod by_id;
mod despawn;
mod erased;
mod error;
mod graph;
mod link_index;
mod outgoing;
mod ranks;
mod rebuild;
mod relation;
mod relations;
mod restore;
mod view;

pub use by_id::LinkKind;
pub use error::LinkError;
pub use link_index::LinkIndex;
pub use relation::Relation;
pub use relations::Relations;
#[doc(hidden)]
pub use view::LinkShape;
pub use view::{LinkView, Neighbors};

/// Items that the derives and the sibling crates need. They may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use shoal_comp::__private::*;

    pub use crate::Relation;
    pub use crate::erased::AnyLink;
    pub use crate::outgoing::Outgoing;
    pub use crate::restore::LinkChanges;
}
