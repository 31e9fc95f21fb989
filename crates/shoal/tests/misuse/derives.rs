//! Derives that are asked for something they cannot do.

use shoal_ecs::prelude::*;

#[derive(Component)]
#[component(spares)]
struct Misspelt;

#[derive(Component)]
#[component(transient, save)]
struct Contradictory;

#[derive(Component)]
#[component(version = 2)]
struct Unsaved;

#[derive(Component)]
#[component(save)]
struct Nameless<T>(T);

#[derive(Bundle)]
enum NotAStruct {}

#[derive(Fields)]
struct Empty;

#[derive(MapEntities)]
struct Unmarked(Entity);

fn main() {}
