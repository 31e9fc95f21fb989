//! Saves that outlive the code that wrote them, and checksums and patches of saved state.
//!
//! Data is checked and decoded in full before a store is touched, so a failure changes nothing:
//!
//! ```text
//! Contents + Sections ──save──> checked blocks ──Archive::read──> Archive ──load or import──> Store
//! ```
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use shoal_ent::Store;
//! use shoal_macros::Component;
//! use shoal_persist::{Archive, LoadOptions, Loader, Migrations};
//! use shoal_persist::{SaveOptions, Scope, Sections, Timeline};
//!
//! #[derive(Component, Serialize, Deserialize, Debug, PartialEq)]
//! #[component(save)]
//! struct Heat(f32);
//!
//! let mut store = Store::new();
//! let ember = store.spawn(Heat(451.0));
//! let (mut bytes, options) = (Vec::new(), SaveOptions::new());
//! let (timeline, sections) = (Timeline::default(), Sections::for_save(&options));
//! shoal_persist::save(&mut bytes, &store.contents(), Scope::Whole(&timeline), &sections, &options)?;
//!
//! let (mut copy, migrations) = (Store::new(), Migrations::new());
//! copy.register::<Heat>();
//! let mut loader = Loader::new(copy.registry(), &migrations, &LoadOptions::new())?;
//! Archive::read(&mut &bytes[..], &mut loader)?.load(&mut copy)?;
//! assert_eq!(copy.get::<Heat>(ember), Some(&Heat(451.0)));
//! # Ok::<(), shoal_persist::SaveError>(())
//! ```

#![forbid(unsafe_code)]

mod apply;
mod checksum;
mod codec;
mod container;
mod decode;
mod diff;
mod encode;
mod error;
mod file;
mod install;
mod loader;
mod migrate;
mod options;
mod patch;
mod read;
mod sections;
mod serializer;
mod summary;
mod timeline;
mod wire;
mod write;

pub use apply::CheckedPatch;
pub use checksum::checksum;
pub use codec::{AnyValue, Saveable, check_names, save_names, saveable};
pub use diff::{Difference, State};
pub use error::SaveError;
pub use file::write_atomically;
pub use install::EntityMap;
pub use loader::Loader;
pub use migrate::{Migrations, Readable};
pub use options::{Limits, LoadOptions, LoadReport, SaveOptions, SaveReport};
pub use patch::Patch;
pub use read::Archive;
pub use sections::{Entry, Sections};
pub use summary::{SaveSummary, SavedType};
pub use timeline::Timeline;
pub use write::{Scope, save};

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use crate::codec::{Saveable, saveable, saveable_field};
}
