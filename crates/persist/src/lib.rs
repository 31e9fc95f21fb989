//! Saves that outlive the code that wrote them, and checksums and patches of saved state.
//!
//! Its functions work on a bare `Store`; a `World` has methods for the same, and for patches. Data
//! is checked and decoded in full before a store is touched, so a failure changes nothing:
//!
//! ```text
//! Store ──save──> checked blocks ──> decoded chunks ──load or import──> Store
//! ```
//!
//! ```
//! use serde::{Deserialize, Serialize};
//! use shoal_ent::Store;
//! use shoal_macros::Component;
//! use shoal_persist::{LoadOptions, Migrations, SaveOptions};
//!
//! #[derive(Component, Serialize, Deserialize, Debug, PartialEq)]
//! #[component(save)]
//! struct Heat(f32);
//!
//! let mut store = Store::new();
//! let ember = store.spawn(Heat(451.0));
//! let mut bytes = Vec::new();
//! shoal_persist::save(&store, &mut bytes, &SaveOptions::new())?;
//!
//! let (mut copy, migrations, options) = (Store::new(), Migrations::new(), LoadOptions::new());
//! copy.register::<Heat>();
//! shoal_persist::load(&mut copy, &bytes[..], &migrations, &options)?;
//! assert_eq!(shoal_persist::checksum(&copy)?, shoal_persist::checksum(&store)?);
//!
//! let (ids, _) = shoal_persist::import(&mut copy, &bytes[..], &migrations, &options)?;
//! for entity in [ember, ids.get(ember).unwrap()] {
//!     assert_eq!(copy.get::<Heat>(entity), Some(&Heat(451.0)));
//! }
//! # Ok::<(), shoal_persist::SaveError>(())
//! ```

#![forbid(unsafe_code)]

mod apply;
mod buffer;
mod checksum;
mod codec;
mod container;
mod decode;
mod deferred_panic;
mod diff;
mod difference;
mod encode;
mod error;
mod file;
mod fingerprint;
mod flat;
mod forms;
mod install;
mod kept;
mod loader;
mod memory;
mod migrate;
mod options;
mod order;
mod output;
mod page_hashes;
mod patch;
mod primitive;
mod read;
mod reader;
#[cfg(feature = "reflect")]
mod reflector;
mod report;
mod run_time;
mod saved_value;
mod sections;
mod serializer;
pub mod shape;
mod stack;
mod state_change;
mod store;
mod summary;
mod tables;
mod timeline;
mod type_reader;
mod type_writer;
mod wire;
mod write;

pub use codec::{Saveable, reflectable, saveable};
pub use difference::Difference;
pub use error::SaveError;
pub use migrate::{Migrations, Readable};
pub use options::{Limits, LoadOptions, SaveOptions};
pub use patch::Patch;
pub use reader::{SaveReader, SavedColumn, SavedRows};
#[cfg(feature = "reflect")]
pub use reflector::Reflector;
pub use report::{LoadReport, SaveReport};
pub use run_time::{RunTimeCodec, run_time_codec, saveable_bytes, saveable_values};
pub use saved_value::SavedValue;
pub use state_change::StateChange;
pub use store::{checksum, import, load, save};
pub use summary::{SaveSummary, SavedType};

/// Items that the derives and the world need. They are not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::apply::CheckedPatch;
    pub use crate::checksum::hash_values;
    pub use crate::codec::{
        AnyValue, Saveable, check_names, reflectable, save_names, saveable, saveable_field,
    };
    pub use crate::file::FileTurn;
    pub use crate::fingerprint::{
        check_all_saved, fingerprint, fingerprint_only, fingerprinted_part,
    };
    pub use crate::kept::prepare_to_keep;
    pub use crate::loader::Loader;
    pub use crate::page_hashes::PageHashes;
    pub use crate::read::Archive;
    pub use crate::sections::{Entry, Sections};
    pub use crate::state_change::{
        visit_resource_changes, visit_row, visit_row_changes, visit_values,
    };
    pub use crate::timeline::Timeline;
    pub use crate::write::{Scope, write_save};
}
