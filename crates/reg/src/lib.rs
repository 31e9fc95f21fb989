//! The [`World`], which joins Shoal's layers.
//!
//! ```
//! use shoal_macros::Component;
//! use shoal_reg::World;
//!
//! #[derive(Component)]
//! struct Heat(f32);
//!
//! let mut world = World::new();
//! world.spawn_batch([Heat(10.0), Heat(200.0)]);
//! world.select::<()>().matching::<&Heat>(|heat| heat.0 > 100.0).despawn();
//! assert_eq!(world.query::<&Heat>().count(), 1);
//! ```

mod assembly;
mod batch;
mod buffer;
mod by_id;
mod commands;
mod cursors;
mod deferred;
mod entities;
mod events;
mod hierarchy;
mod index;
mod inspect;
mod join;
mod links;
mod observers;
mod per_entity;
mod pool;
mod propagate;
mod query_param;
mod queue;
mod reader;
mod register;
mod remote;
mod res;
mod resources;
#[cfg(feature = "persist")]
mod saves;
mod scenes;
mod select;
mod snapshot;
mod stage;
mod systems;
mod world;

pub use batch::{Factory, Spawned};
pub use buffer::CommandBuffer;
pub use commands::CommandReport;
pub use deferred::DeferredSelect;
pub use events::{Event, EventReader, EventWriter, Removed};
pub use hierarchy::{ChildOf, Hierarchy};
pub use index::{Index, Indexed};
pub use links::{Linked, Links, Unlinked};
pub use per_entity::{PerEntity, per_entity};
pub use pool::Pool;
pub use query_param::Single;
pub use register::{Register, Registrable};
pub use remote::{RemoteCommands, WorldDropped};
pub use res::{Res, ResMut, ResRef, resource_changed, resource_exists};
pub use resources::{FromWorld, Resource};
#[cfg(feature = "persist")]
pub use saves::BackgroundSave;
pub use scenes::{SceneError, SceneInfo, Scenes};
pub use select::Select;
pub use snapshot::Snapshot;
pub use stage::SceneQuery;
pub use systems::{Commands, ParamSet, Plan, Runner, Schedule, Spawner, Systems};
pub use world::World;

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_orch::{Context, ParamError, Setup, SystemParam, SystemSet};
    #[cfg(feature = "persist")]
    pub use shoal_persist::__private::{Saveable, saveable, saveable_field};
    pub use shoal_query::__private::*;
    pub use shoal_rel::__private::{Outgoing, Relation};

    pub use crate::assembly::Assembly;
    pub use crate::{Event, FromWorld, Resource, World};
}
