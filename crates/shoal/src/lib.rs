//! Shoal is an entity component system for games and simulations. Its goals, ranked:
//!
//! 1. **Sound.** No safe call can cause undefined behaviour.
//! 2. **Fast** at iteration, structural change and scheduling.
//! 3. **Deterministic** on any number of threads, after a rollback, and after a save and load.
//! 4. **Small to learn.** A feature costs nothing until it is used.
//!
//! ```
//! use shoal_ecs::prelude::*;
//!
//! #[derive(Component)]
//! struct Pos(f32);
//! #[derive(Component)]
//! struct Vel(f32);
//!
//! let mut world = World::new();
//! let ball = world.spawn((Pos(0.0), Vel(2.0)));
//! world.query_mut::<(&mut Pos, &Vel)>().for_each(|(pos, vel)| pos.0 += vel.0);
//! assert_eq!(world.get::<Pos>(ball).unwrap().0, 2.0);
//! ```
//!
//! The [manual] starts with [a small game](manual::getting_started).

#![forbid(unsafe_code)]

pub use shoal_app::{
    App, AppError, HasSlot, Hook, Instance, Later, Phase, Plugin, PluginId, Plugins, Prefab,
    SceneBuilder, Slot, Slots, Time,
};
pub use shoal_chunk::RowMask;
pub use shoal_colstore::Mut;
pub use shoal_comp::{
    Bundle, Component, Describe, Descriptor, FieldColumn, MapEntities, NameTaken, StorageKind,
    storage, tracking,
};
pub use shoal_ent::{
    BundleBuilder, CapacityError, ComponentError, ComponentInfo, EntityInfo, NoSuchEntity,
    SnapshotError, StorageInfo, TableInfo, WriteAccess,
};
pub use shoal_ids::{ComponentId, Entity, EntityMap};
pub use shoal_macros::{
    Bundle, Component, Event, Fields, MapEntities, QueryData, Relation, Resource, SystemParam,
    SystemSet,
};
pub use shoal_orch::{
    Access, Arg, ArgMut, IntoLabel, IntoSystem, IntoSystems, Key, Local, Logic, Module, ModuleId,
    Not, Outcome, ParamError, ParamItem, Pipe, RunError, RunErrorKind, System, SystemId,
    SystemInfo, SystemParam, SystemSet, SystemWork,
};
#[cfg(feature = "persist")]
pub use shoal_persist::{
    Difference, Limits, LoadOptions, LoadReport, Patch, SaveError, SaveOptions, SaveReader,
    SaveReport, SaveSummary, Saveable, SavedColumn, SavedRows, SavedType, SavedValue, StateChange,
    reflectable, saveable, shape,
};
pub use shoal_query::{
    Added, Changed, ChunkChanged, ChunkData, ChunkFilter, ChunkIter, DynamicQuery, DynamicRow, Has,
    InScene, Iter, Or, Outputs, PickedRows, Query, QueryData, QueryError, QueryFilter, QueryState,
    ReadOnlyQueryData, ReadQuery, Seeker, SimdLevel, SingleError, Split, Stored, StructuralFilter,
    UseAvx512, With, Without,
};
#[cfg(feature = "persist")]
pub use shoal_reg::BackgroundSave;
pub use shoal_reg::{
    ChildOf, CommandBuffer, CommandReport, Commands, Confirmed, DeferredSelect, Event, EventReader,
    EventWriter, Factory, FromWorld, Hierarchy, Index, Indexed, Linked, Links, Observable,
    ParamSet, PerEntity, Plan, Pool, Register, Registrable, RemoteCommands, Removed, Res, ResMut,
    ResRef, Resource, Runner, SceneError, SceneInfo, SceneQuery, Scenes, Schedule, Select, Single,
    Snapshot, Spawned, Spawner, Systems, Unlinked, Watch, World, WorldDropped, per_entity,
    resource_changed, resource_exists,
};
pub use shoal_rel::{LinkError, LinkKind, LinkView, Neighbors, Relation};

/// Reading and writing any value by name, and components that are defined at run time. See
/// [reflection and mods](crate::manual::modding).
#[cfg(feature = "reflect")]
pub mod reflect {
    pub use shoal_reflect::{
        ComponentType, Definition, EventType, Field, FieldType, LinkField, LinkType, Number,
        NumberField, NumberRow, Path, ReflectError, ReflectErrorKind, ResourceType, Step, TypeInfo,
        Types, Value, ValueError,
    };
    pub use shoal_reg::{ReadSet, Reads, WorldReader};
}

/// Levels and prefabs as RON or JSON. See [levels](crate::manual::levels).
#[cfg(feature = "text")]
pub mod text {
    #[cfg(feature = "watch")]
    pub use shoal_text::Watcher;
    pub use shoal_text::{
        Format, Level, LevelChanges, LevelInstance, Loader, TextError, TextErrorKind, TextLimits,
        Writer,
    };
}

/// A server's world, shown to many clients. See [replication](crate::manual::replication).
#[cfg(feature = "replicate")]
pub mod replicate {
    pub use shoal_replicate::{
        Client, ClientEvent, ClientId, ClientInputs, ClientStatus, Clients, ComponentOptions,
        DisconnectReason, EncodeError, FromClient, Interpolated, MAX_PACKET_BYTES, Owner, PREDICT,
        Priority, Protocol, Replica, Replicated, Room, Server, ToClient, View,
    };
    #[cfg(feature = "renet")]
    pub use shoal_replicate::{NetcodeClient, NetcodeServer, renet_netcode};
}

/// Rollback netplay, recordings and desync reports. See [netplay](crate::manual::netplay).
#[cfg(feature = "rollback")]
pub mod rollback {
    pub use shoal_rollback::{
        Change, Desync, Detail, History, Inputs, Playback, Recording, RollbackError, SelfCheck,
        StepChanges, Writer, define_edit,
    };
    #[cfg(feature = "ggrs")]
    pub use shoal_rollback::{GgrsConfig, Netplay, Session, ggrs, session_builder};
}

/// Neighbour and overlap search. See [large simulations](crate::manual::large_simulations).
#[cfg(feature = "spatial")]
pub mod spatial {
    pub use shoal_spatial::{Aabb, Bounded, Nearby, Neighbor, SpatialIndex, sort_key};
}

/// The names that most programs need.
pub mod prelude {
    pub use crate::Phase::{FixedUpdate, Render, Startup, Update};
    pub use crate::{
        Added, App, Arg, ArgMut, Bundle, BundleBuilder, Changed, ChildOf, ChunkChanged,
        CommandBuffer, Commands, Component, Entity, Event, EventReader, EventWriter, Fields,
        FromWorld, Has, Hierarchy, Index, Indexed, IntoSystems, Linked, Links, Local, MapEntities,
        Module, Mut, Or, ParamSet, Phase, PickedRows, Plan, Plugin, PluginId, Plugins, Pool,
        Prefab, Query, QueryData, QueryState, ReadQuery, Register, Relation, Removed, Res, ResMut,
        ResRef, Resource, Runner, SceneBuilder, SceneQuery, Scenes, Schedule, Single, Slot,
        Snapshot, Spawner, System, SystemParam, SystemSet, Time, Unlinked, With, Without, World,
        per_entity, resource_changed, resource_exists,
    };
}

/// A page in the browser that shows, edits and rewinds a running app. See [the manual](manual::explorer).
#[cfg(feature = "explorer")]
pub mod explorer {
    pub use shoal_explorer::Explorer;
}

/// Queries written as text, with variables over links. See [the manual](manual::query_language).
#[cfg(feature = "querylang")]
pub mod querylang {
    pub use shoal_querylang::{
        Completion, CompletionKind, Completions, Explanation, Matches, PlanStep, QueryText, Row,
        RowIter, Rows, RunOptions, ShownField, TextQuery, TextQueryError, TextQueryErrorKind,
        complete,
    };
}

/// The everyday vocabulary of a game: states, timers, names, conditions and observers.
///
/// These are apart from the [`prelude`], since many programs have a `Name` or `Timer` of their own.
/// The manual has pages on [states and timers](crate::manual::states_and_time) and on
/// [observers](crate::manual::observers).
pub mod game {
    pub use shoal_app::{
        DelayCommands, DespawnOnExit, NextState, State, States, Stopwatch, Timer, TimerMode,
        at_time, in_state, on_timer, state_changed,
    };
    pub use shoal_macros::States;
    pub use shoal_orch::{Condition, If, In, IntoPipe, not};
    pub use shoal_query::{Fold, Ref};
    pub use shoal_reg::{
        Add, Despawn, Disabled, IncludeDisabled, Link, Name, Names, ObservedBy, ObserverId, On,
        Parent, Related, Remove, Replace, SystemHandle, Tree, Unlink, any_component_removed,
        any_match_filter, any_with_component, on_event, resource_equals, run_once,
    };
}

/// Plumbing for the derives. It is not on offer.
#[doc(hidden)]
pub mod __private {
    pub use shoal_app::__private::*;
}

#[cfg(any(doc, doctest))]
pub mod manual;
