#![doc = include_str!("../README.md")]

mod built_in;
mod change;
mod command;
mod disabled;
mod edit;
mod event;
mod hierarchy;
mod history;
mod index;
mod inspect;
mod links;
mod name;
mod observer;
mod register;
mod resource;
mod scene;
mod setup;
mod system;
mod world;

pub use command::{CommandBuffer, CommandReport, DeferredSelect, RemoteCommands, WorldDropped};
pub use disabled::{Disabled, IncludeDisabled};
pub use edit::{Factory, Select, Spawned, Tree};
pub use event::{Confirmed, Event, EventReader, EventWriter, Pool, Removed};
pub use hierarchy::{ChildOf, Hierarchy};
#[cfg(feature = "persist")]
pub use history::BackgroundSave;
pub use history::Snapshot;
pub use index::{Index, Indexed};
pub use links::{Linked, Links, Parent, Related, Unlinked};
pub use name::{Name, Names};
pub use observer::{
    Add, Despawn, Link, Observable, ObservedBy, ObserverId, On, Remove, Replace, Unlink,
};
pub use register::{Register, Registrable};
pub use resource::{FromWorld, Res, ResMut, ResRef, Resource, resource_changed, resource_exists};
pub use scene::{SceneError, SceneInfo, SceneQuery, Scenes};
pub use system::{
    Commands, ParamSet, PerEntity, Plan, ReadSet, Reads, Runner, Schedule, Single, Spawner,
    SystemHandle, Systems, Watch, WorldReader, any_component_removed, any_match_filter,
    any_with_component, on_event, per_entity, resource_equals, run_once,
};
pub use world::World;

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_orch::{Context, ParamError, Setup, SystemParam, SystemSet};
    #[cfg(feature = "persist")]
    pub use shoal_persist::__private::{Saveable, reflectable, saveable, saveable_field};
    pub use shoal_query::__private::*;
    pub use shoal_rel::__private::{Outgoing, Relation};

    pub use crate::edit::Assembly;
    pub use crate::event::{Delayed, Dispatch};
    pub use crate::{ChildOf, Event, FromWorld, Resource, World};
}
