//! Saves, snapshots, checksums and patches, through the facade.

#![cfg(feature = "persist")]

mod bad_input;
mod files;
mod fixture;
mod forge;
mod game;
mod hashes;
mod import;
mod kept;
mod lawless;
mod mid_game;
mod moved;
mod panics;
mod patches;
mod replay;
mod snapshots;
mod versions;
mod vocabulary;
