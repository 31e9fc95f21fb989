//! Typed links between the entities of a [`Store`](shoal_ent::Store).
//!
//! A link is kept once, in a sparse component of its source, so it is copied and saved with the
//! rest of the store. [`Relations`] is an index over those components, which can be rebuilt:
//!
//! ```text
//! source's component   [target, two ranks, data] ...        the truth
//! index                source <──> link <──> target         two doubly linked lists a link
//! ```
//!
//! ```
//! use shoal_ent::Store;
//! use shoal_rel::{Relation, Relations};
//!
//! #[derive(Clone)]
//! struct Owes(u32);
//! impl Relation for Owes {}
//!
//! let (mut store, mut relations) = (Store::new(), Relations::new());
//! let [ann, bob] = [store.spawn(()), store.spawn(())];
//! relations.link(&mut store, ann, bob, Owes(5))?;
//! assert!(relations.view::<Owes>(&store).sources(bob).eq([ann]));
//!
//! relations.despawn(&mut store, bob)?;
//! assert_eq!(relations.view::<Owes>(&store).target(ann), None);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod despawn;
mod error;
mod graph;
mod outgoing;
mod rebuild;
mod relation;
mod relations;
mod view;

pub use error::LinkError;
pub use relation::Relation;
pub use relations::Relations;
#[doc(hidden)]
pub use view::LinkShape;
pub use view::{LinkView, Neighbors};

/// Items that the derives and the sibling crates need. They may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use shoal_comp::__private::*;

    pub use crate::Relation;
    pub use crate::outgoing::Outgoing;
}
