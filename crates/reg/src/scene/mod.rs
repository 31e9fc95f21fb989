//! Scenes: named parts of a world, each with its own entities and resources.
//!
//! A scene is a row in the scene table, which is a resource, and a tag on each of its entities.

mod control;
mod error;
mod membership;
mod moving;
mod path;
mod query;
#[cfg(feature = "persist")]
mod save;
mod table;

pub use error::SceneError;
pub(crate) use membership::Membership;
#[cfg(feature = "persist")]
pub(crate) use path::TAG_PREFIX;
pub(crate) use path::{is_within, outer, path_of_tag};
pub use query::SceneQuery;
#[cfg(feature = "persist")]
pub(crate) use save::{check_members, misplaced};
pub(crate) use table::SceneTable;
pub use table::{SceneInfo, Scenes};
