#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// Each group of modules uses only those above it.

// Matching tables.
mod driver;
mod matches;
#[cfg(feature = "std")]
mod shared_matches;
mod signature;

// Terms, and the public types that reduce to them.
mod data;
mod erased;
mod filter;
mod stored;
mod term;

// Reaching the rows of a term.
mod seek;
mod simd;
mod walk;

// The query.
mod error;
mod query;

// The ways to use a query.
mod count;
mod get;
mod iter;
mod iter_chunks;
mod iter_many;
mod loops;
mod outputs;
mod pairs;
mod parallel;
mod scene;
mod seeker;
mod select;

// The ways to make one.
#[cfg(feature = "std")]
mod cache;
mod dynamic;
mod host;
mod state;

#[cfg(feature = "std")]
pub use cache::QueryCache;
pub use data::{ChunkData, Has, QueryData, ReadOnlyQueryData};
pub use dynamic::{DynamicQuery, DynamicRow};
pub use error::{QueryError, SingleError};
pub use filter::{
    Added, Changed, ChunkChanged, ChunkFilter, Or, QueryFilter, StructuralFilter, UseAvx512, With,
    Without,
};
pub use host::Host;
pub use iter::Iter;
pub use iter_chunks::ChunkIter;
pub use loops::ReadQuery;
pub use outputs::{Fold, Outputs, Split};
pub use query::Query;
pub use scene::InScene;
pub use seeker::Seeker;
pub use select::PickedRows;
pub use simd::SimdLevel;
pub use state::QueryState;
pub use stored::Stored;
pub use term::Ref;

/// Plumbing for the derives and the sibling crates. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_comp::__private::*;
    pub use shoal_ent::Store;

    pub use crate::erased::Erased;
    pub use crate::seek::{fetch, fetch_mut};
    pub use crate::select::{insert_with, narrow, sort_by_key};
    pub use crate::signature::{Requirement, Signature};
    pub use crate::term::{ChunkTerm, FilterTerm, Follow, Lends, LinkTarget, Term};
    pub use crate::{ChunkData, QueryData, Stored};
}
