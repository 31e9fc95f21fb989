//! The catalog of archetypes: one table for each set of components, and the ways between them.
//!
//! A [`Transition`] says how each column fares when a bundle is removed and another added. It is
//! worked out on first use, and found again with one lookup.
//!
//! ```text
//! {} ──+(Pos, Vel)──> {Pos, Vel} ──+Frozen──> {Pos, Vel, Frozen}
//!                          ^──────────-Frozen──────────┘
//! ```
//!
//! ```
//! use std::alloc::Layout;
//!
//! use shoal_arch::Catalog;
//! use shoal_comp::{BundleId, Descriptor, Registry, StorageKind};
//!
//! let mut registry = Registry::new();
//! let heat = Descriptor::dynamic("heat", Layout::new::<f32>(), StorageKind::Table);
//! let heat = registry.define_component(heat)?;
//! let bundle = registry.register_parts(&[(heat, 0)]);
//!
//! let mut catalog = Catalog::new();
//! let edge = catalog.edge(&registry, Catalog::ROOT, BundleId::EMPTY, bundle);
//! assert_eq!(catalog.tables_with(heat), [catalog.transition(edge).target()]);
//! # Ok::<(), shoal_comp::NameTaken>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod catalog;
mod transition;

pub use catalog::{Catalog, EdgeId};
pub use transition::Transition;
#[doc(hidden)]
pub use transition::{Origin, Placement};
