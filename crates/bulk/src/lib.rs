//! Selections of rows, and moving rows between tables: singly, in runs, or by the page.
//!
//! [`Rows`] joins the catalog, the chunks and the address book, and keeps the three in step. A
//! chunk that is selected whole changes archetype by handing its pages over:
//!
//! ```text
//! {Pos, Vel}:        | ids | Pos | Vel |
//!                       │     │     │      no value is copied, and no address is written
//! {Home, Pos, Vel}:  | ids | Pos | Vel | Home |   <- the one new page, filled beforehand
//! ```
//!
//! ```
//! use shoal_arch::Catalog;
//! use shoal_bulk::{Rows, Picks};
//! use shoal_ids::{IdPool, Tick};
//!
//! let (mut rows, mut ids, now) = (Rows::new(), IdPool::new(), Tick::new(1));
//! let [first, second] = [ids.allocate(), ids.allocate()];
//! let mut selection = Picks::new();
//! // SAFETY: the root table has no columns to write or drop, and the selection is fresh.
//! unsafe {
//!     let at = rows.push_row(Catalog::ROOT, first, now);
//!     rows.push_row(Catalog::ROOT, second, now);
//!     selection.insert(at);
//!     rows.remove_pick(&selection.picks()[0], now);
//!     rows.finish(now);
//! }
//! assert_eq!(rows.book().get(first), None);
//! assert_eq!(rows.book().get(second).map(|at| at.row()), Some(0));
//! ```

#![no_std]

extern crate alloc;

mod move_picks;
mod picks;
mod rows;

pub use picks::{Pick, Picks};
pub use rows::Rows;
