//! The components that say who sees an entity, and the one that marks it on a client.

use std::fmt;

use serde::{Deserialize, Serialize};
use shoal_comp::{Component, Describe, storage, tracking};
use shoal_ids::Entity;

/// The number by which a transport knows a client, such as that of its connect token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClientId(pub u64);

impl fmt::Display for ClientId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Marks a server's entity as one that clients may see. Nothing of any other entity is sent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replicated;

/// Shows an entity to the clients that have [entered](crate::View::enter) this room, and not to
/// everyone. It counts in place of the entity's scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Room(pub u64);

impl Room {
    /// A room that no client can enter. Its entities are seen by their owners, and by the clients
    /// that they are [shown](crate::View::show) to.
    pub const PRIVATE: Self = Self(u64::MAX);
}

/// The client that always sees an entity, gets its components that are
/// [for the owner only](crate::ComponentOptions::owner_only), and predicts it.
///
/// On a client, its own entities have this, and no others do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner(pub ClientId);

/// How often an entity is updated, relative to others, when a client's budget does not cover them
/// all. Without one it is 1, and 0 counts as 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Priority(pub u8);

macro_rules! saved_components {
    ($($type:ty => $name:literal,)*) => {$(
        impl Component for $type {
            type Storage = storage::Table;
            type Tracking = tracking::Untracked;

            fn describe(describe: Describe<Self>) -> Describe<Self> {
                shoal_persist::saveable(describe, 1, &[]).saved_as($name).copyable().debuggable()
            }
        }
    )*};
}
saved_components! {
    Replicated => "shoal:replicated",
    Room => "shoal:room",
    Owner => "shoal:owner",
    Priority => "shoal:priority",
}

/// Marks a client's entity as the copy of one of the server's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Replica(pub(crate) Entity);

impl Replica {
    /// The entity's handle in the server's world, which is the same for every client.
    pub fn server_entity(self) -> Entity {
        self.0
    }
}

impl Component for Replica {
    type Storage = storage::Table;
    type Tracking = tracking::Tracked;

    fn describe(describe: Describe<Self>) -> Describe<Self> {
        describe.copyable().debuggable()
    }
}
