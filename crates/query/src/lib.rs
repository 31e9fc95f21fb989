//! Queries over a [`Store`](shoal_ent::Store): matching, iteration and seek.
//!
//! A [`Query`] names what to fetch ([`QueryData`]) and what else must hold ([`QueryFilter`]). Both
//! reduce to a sealed set of terms, so implementing or deriving them needs no unsafe code.
//!
//! ```text
//! QueryState ── matching tables, in name order ──> chunks ──> rows, or slices of rows
//! seek:         entity ── address ───────────────> chunk  ──> row
//! ```
//!
//! ```
//! use shoal_ent::Store;
//! use shoal_macros::Component;
//! use shoal_query::{QueryState, Without};
//!
//! #[derive(Component)]
//! struct Heat(f32);
//! #[derive(Component)]
//! struct Insulated;
//!
//! let mut store = Store::new();
//! let cup = store.spawn(Heat(80.0));
//! let flask = store.spawn((Heat(80.0), Insulated));
//!
//! let mut cooling = QueryState::<&mut Heat, Without<Insulated>>::new(&mut store);
//! cooling.query_mut(&mut store).for_each(|heat| heat.0 -= 5.0);
//! assert_eq!([cup, flask].map(|e| store.get::<Heat>(e).unwrap().0), [75.0, 80.0]);
//! ```

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod bare;
#[cfg(feature = "std")]
mod cache;
mod data;
mod dynamic;
mod error;
mod filter;
mod iter;
mod loops;
mod many;
mod matches;
mod parallel;
mod query;
mod seek;
mod select;
mod shape;
mod simd;
mod state;
mod stored;
mod tagged;
mod term;
mod walk;

#[cfg(feature = "std")]
pub use cache::QueryCache;
pub use data::{ChunkData, Has, QueryData, ReadOnlyQueryData};
pub use dynamic::{DynamicQuery, DynamicRow};
pub use error::{QueryError, SingleError};
pub use filter::{
    Added, Changed, ChunkChanged, ChunkFilter, Or, QueryFilter, StructuralFilter, With, Without,
};
pub use iter::{ChunkIter, Iter};
pub use loops::ReadQuery;
pub use parallel::Split;
pub use query::Query;
pub use seek::Seeker;
pub use select::PickedRows;
pub use simd::SimdLevel;
pub use state::{Host, QueryState};
pub use stored::Stored;
pub use tagged::InScene;

/// Plumbing for the derives and the sibling crates. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_comp::__private::*;
    pub use shoal_ent::Store;

    pub use crate::bare::Bare;
    pub use crate::select::{insert_with, narrow};
    pub use crate::shape::{Need, Shape};
    pub use crate::stored::{fetch, fetch_mut};
    pub use crate::term::{ChunkTerm, Condition, Lends, Term};
    pub use crate::{ChunkData, QueryData, Stored};
}
