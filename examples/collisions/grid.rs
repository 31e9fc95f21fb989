//! A uniform grid that finds the overlapping pairs of boxes.

use rayon::prelude::*;
use shoal_ecs::prelude::*;

use crate::simulation::{Half, Pos};

/// No box is wider or taller than this.
pub(crate) const MAX_SIDE: f32 = 1.0;
/// At least `MAX_SIDE`, so that boxes which overlap are in the same cell or in neighbours.
const CELL: f32 = 1.5 * MAX_SIDE;
/// The bodies in one parallel task. It is fixed, so no result depends on the number of threads.
const BATCH: usize = 2048;

/// Finds the boxes that overlap. Their centres must be on the floor.
pub(crate) fn find_contacts(mut grid: ResMut<Grid>, boxes: Query<(Entity, &Pos, &Half)>) {
    grid.sort(boxes);
    let firsts = (0..grid.bodies.len()).into_par_iter().step_by(BATCH);
    let batches: Vec<_> = firsts.map(|first| grid.contacts_of_batch(first)).collect();
    grid.contacts.clear();
    grid.contacts.extend(batches.iter().flatten());
}

/// The boxes of a square floor, sorted by cell, so that neighbours are close in memory too.
#[derive(Resource)]
pub(crate) struct Grid {
    side: f32,
    /// Cells in a row, with an empty one at each end, so that no lookup meets an edge.
    stride: usize,
    /// Where each cell's bodies start.
    starts: Vec<u32>,
    bodies: Vec<Body>,
    contacts: Vec<[Entity; 2]>,
}

#[derive(Clone, Copy)]
struct Body {
    entity: Entity,
    pos: [f32; 2],
    half: [f32; 2],
}

impl Grid {
    pub(crate) fn new(side: f32) -> Self {
        let stride = (side / CELL) as usize + 3;
        let starts = vec![0; stride * stride];
        Self { side, stride, starts, bodies: Vec::new(), contacts: Vec::new() }
    }

    /// The width and height of the floor.
    pub(crate) fn side(&self) -> f32 {
        self.side
    }

    /// The pairs that [`find_contacts`] found, each once.
    pub(crate) fn contacts(&self) -> &[[Entity; 2]] {
        &self.contacts
    }

    /// A counting sort: each cell's end is found first, and falls to its start as it is filled.
    fn sort(&mut self, boxes: Query<(Entity, &Pos, &Half)>) {
        let Self { stride, starts, bodies, .. } = self;
        starts.fill(0);
        boxes.for_each(|(_, pos, _)| starts[cell(*stride, pos.0)] += 1);
        let mut total = 0;
        for count in starts.iter_mut() {
            total += *count;
            *count = total;
        }

        let blank = Body { entity: Entity::PLACEHOLDER, pos: [0.0; 2], half: [0.0; 2] };
        bodies.resize(total as usize, blank);
        boxes.for_each(|(entity, pos, half)| {
            let start = &mut starts[cell(*stride, pos.0)];
            *start -= 1;
            bodies[*start as usize] = Body { entity, pos: pos.0, half: half.0 };
        });
    }

    /// Each body looks only at those sorted after it: to its right, and in the three cells below.
    fn contacts_of_batch(&self, first: usize) -> Vec<[Entity; 2]> {
        let start = |cell: usize| self.starts[cell] as usize;
        let mut found = Vec::new();
        for (index, a) in self.bodies.iter().enumerate().skip(first).take(BATCH) {
            let home = cell(self.stride, a.pos);
            let below = home + self.stride;
            for others in [index + 1..start(home + 2), start(below - 1)..start(below + 2)] {
                for b in &self.bodies[others] {
                    let overlaps = |n: usize| (a.pos[n] - b.pos[n]).abs() < a.half[n] + b.half[n];
                    if overlaps(0) & overlaps(1) {
                        found.push([a.entity, b.entity]);
                    }
                }
            }
        }
        found
    }
}

fn cell(stride: usize, pos: [f32; 2]) -> usize {
    let [column, row] = pos.map(|x| (x / CELL) as u32 as usize);
    row * stride + column + 1
}
