#![doc = include_str!("../README.md")]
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
