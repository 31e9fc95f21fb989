//! Values that cannot cross threads are not stored.

use std::cell::Cell;

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Local(*mut u8);

#[derive(Resource)]
struct Unshared(Cell<u8>);

fn main() {}
