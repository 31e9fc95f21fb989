use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
struct Sometimes {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    note: Option<u8>,
}

#[derive(Resource, Serialize, Deserialize)]
#[resource(save)]
#[serde(tag = "kind")]
enum Tagged {
    One,
}

#[derive(Event, Serialize, Deserialize)]
#[event(save)]
enum Shifted {
    #[serde(skip)]
    First,
    Second,
}

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
enum Harmless {
    First(#[serde(skip)] u8, u8),
    #[serde(skip)]
    Last,
}

fn main() {}
