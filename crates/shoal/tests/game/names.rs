//! The save names that derives make up.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

#[test]
fn a_raw_field_is_saved_under_its_plain_name() {
    #[derive(Fields, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Tile {
        r#type: u8,
    }

    let mut world = World::new();
    world.register::<Tile>();
    assert!(world.component_named("tile.type").is_some());
}
