//! Where things are on the grid.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

/// The arena reaches this many cells from its centre.
pub(crate) const RADIUS: i32 = 9;

/// A position relative to the parent, or to the arena's centre.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[component(save)]
#[require(Cell)]
pub(crate) struct Offset(pub(crate) [i32; 2]);

/// A position in the arena, by which entities are indexed.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
#[component(save, tracked)]
pub(crate) struct Cell(pub(crate) [i32; 2]);

impl Index for Cell {
    type Component = Self;
    type Key = [i32; 2];

    fn key(cell: &Self) -> [i32; 2] {
        cell.0
    }
}

/// One step from `from` towards `to`.
pub(crate) fn towards(from: [i32; 2], to: [i32; 2]) -> [i32; 2] {
    [0, 1].map(|axis| (to[axis] - from[axis]).signum())
}

/// How many steps apart two cells are.
pub(crate) fn distance(a: [i32; 2], b: [i32; 2]) -> i32 {
    (a[0] - b[0]).abs().max((a[1] - b[1]).abs())
}

impl Offset {
    /// Takes a step, but not through the walls.
    pub(crate) fn walk(&mut self, step: [i32; 2]) {
        self.0 = [0, 1].map(|axis| (self.0[axis] + step[axis]).clamp(-RADIUS, RADIUS));
    }
}

/// Works out every cell from the offsets.
pub(crate) fn place(hierarchy: Hierarchy, mut things: Query<(&Offset, &mut Cell)>) {
    hierarchy.propagate(&mut things, |parent: Option<&[i32; 2]>, (offset, mut cell)| {
        let here = [0, 1].map(|axis| offset.0[axis] + parent.map_or(0, |at| at[axis]));
        // Written only if it differs, so that the index skips what stands still.
        if cell.0 != here {
            cell.0 = here;
        }
        here
    });
}
