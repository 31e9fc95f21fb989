#![doc = include_str!("../README.md")]

mod change;
mod command;
mod edit;
mod event;
mod hierarchy;
mod history;
mod index;
mod inspect;
mod links;
mod register;
mod resource;
mod scene;
mod setup;
mod system;
mod world;

pub use command::{CommandBuffer, CommandReport, DeferredSelect, RemoteCommands, WorldDropped};
pub use edit::{Factory, Select, Spawned};
pub use event::{Confirmed, Event, EventReader, EventWriter, Pool, Removed};
pub use hierarchy::{ChildOf, Hierarchy};
#[cfg(feature = "persist")]
pub use history::BackgroundSave;
pub use history::Snapshot;
pub use index::{Index, Indexed};
pub use links::{Linked, Links, Unlinked};
pub use register::{Register, Registrable};
pub use resource::{FromWorld, Res, ResMut, ResRef, Resource, resource_changed, resource_exists};
pub use scene::{SceneError, SceneInfo, SceneQuery, Scenes};
pub use system::{
    Commands, ParamSet, PerEntity, Plan, Runner, Schedule, Single, Spawner, Systems, Watch,
    per_entity,
};
pub use world::World;

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_orch::{Context, ParamError, Setup, SystemParam, SystemSet};
    #[cfg(feature = "persist")]
    pub use shoal_persist::__private::{Saveable, saveable, saveable_field};
    pub use shoal_query::__private::*;
    pub use shoal_rel::__private::{Outgoing, Relation};

    pub use crate::edit::Assembly;
    pub use crate::{Event, FromWorld, Resource, World};
}
