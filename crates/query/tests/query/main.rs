//! Queries on a bare store.

mod on_a_store;
#[cfg(feature = "std")]
mod visiting;
#[cfg(feature = "std")]
mod world;
