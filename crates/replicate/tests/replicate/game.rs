//! The types that most of the tests send.

use serde::{Deserialize, Serialize};
use shoal_ids::Entity;
use shoal_macros::{Component, Event, Relation, Resource};
use shoal_reg::ChildOf;
use shoal_replicate::Protocol;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, tracked)]
pub(crate) struct Pos(pub(crate) [f32; 2]);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, tracked)]
pub(crate) struct Hp(pub(crate) u32);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Heading {
    pub(crate) turns: u8,
    pub(crate) angle: f32,
    pub(crate) exact: f32,
    pub(crate) far: f64,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, sparse)]
pub(crate) struct Note(pub(crate) String);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Cargo(pub(crate) Vec<u64>);

/// For the owner only.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Purse(pub(crate) Vec<u64>);

/// In no protocol.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Secret(pub(crate) Vec<u64>);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Aim(#[entity] pub(crate) Entity);

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save)]
pub(crate) struct Likes(pub(crate) u32);

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save, symmetric, exclusive)]
pub(crate) struct Married;

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Score(pub(crate) u64);

/// From the server.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hit(pub(crate) Entity, pub(crate) u64);

/// From a client.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Order(pub(crate) Entity, pub(crate) String);

pub(crate) fn protocol() -> Protocol {
    let mut protocol = Protocol::new();
    protocol.component::<Pos>();
    protocol.component::<Hp>();
    protocol.component::<Heading>().quantize("angle", 0.25).quantize("far", 10.0);
    protocol.component::<Note>();
    protocol.component::<Cargo>();
    protocol.component::<Purse>().owner_only();
    protocol.component::<Aim>();
    protocol.link::<ChildOf>().link::<Likes>().link::<Married>().resource::<Score>();
    protocol.server_event::<Hit>().client_event::<Order>();
    protocol
}
