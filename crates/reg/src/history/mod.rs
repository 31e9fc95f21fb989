//! Snapshots, forks, saves, checksums and patches of a whole world. This crate calls them
//! *time travel*.
//!
//! The store copies its own rows. All other state belongs to a *subsystem*: a field of the world
//! that implements [`TimeTravel`] or [`OutsideHistory`], and is listed in `subsystems`.

#[cfg(feature = "persist")]
mod changes;
#[cfg(feature = "persist")]
mod compare;
#[cfg(feature = "persist")]
mod hash;
mod kept;
#[cfg(feature = "persist")]
mod load;
#[cfg(feature = "persist")]
pub(crate) mod names;
#[cfg(feature = "persist")]
mod patch;
#[cfg(feature = "persist")]
mod progress;
#[cfg(feature = "persist")]
mod save;
mod snapshot;
mod subsystems;
mod time_travel;
#[cfg(feature = "persist")]
mod view;

use std::sync::{Mutex, PoisonError};

pub(crate) use kept::KeptEntries;
#[cfg(feature = "persist")]
pub(crate) use load::Loaded;
#[cfg(feature = "persist")]
pub(crate) use progress::MAX_COUNT;
#[cfg(feature = "persist")]
pub use save::BackgroundSave;
use shoal_ent::SnapshotLinks;
pub use snapshot::Snapshot;
#[cfg(feature = "persist")]
pub(crate) use time_travel::Source;
pub(crate) use time_travel::{OutsideHistory, TimeTravel};
#[cfg(feature = "persist")]
pub(crate) use view::StateView;

/// What a world keeps to make snapshots, loads and hashes. It holds no past state.
#[derive(Default)]
pub(crate) struct History {
    /// The page copies that the next snapshot can share.
    shared_pages: Mutex<SnapshotLinks>,
    #[cfg(feature = "persist")]
    migrations: shoal_persist::Migrations,
    /// Shared with the world's snapshots, which hold many of the same pages.
    #[cfg(feature = "persist")]
    hashes: std::sync::Arc<shoal_persist::__private::PageHashes>,
}

impl History {
    /// Returns what it keeps about pages that are gone. The next hash reads every page again.
    pub(crate) fn shrink(&mut self) {
        self.shared_pages.get_mut().unwrap_or_else(PoisonError::into_inner).shrink();
        #[cfg(feature = "persist")]
        std::mem::take(&mut self.hashes);
    }

    /// A fork loads what its origin loads, and shares no snapshot with it.
    fn fork(&self) -> Self {
        Self {
            shared_pages: Mutex::default(),
            #[cfg(feature = "persist")]
            migrations: self.migrations.clone(),
            #[cfg(feature = "persist")]
            hashes: Default::default(),
        }
    }
}
