//! The boxes' components, and the steps of one tick.

use fastrand::Rng;
use shoal_ecs::prelude::*;
use xxhash_rust::xxh3::Xxh3;

use crate::grid::{Grid, MAX_SIDE};

const DT: f32 = 1.0 / 120.0;
const MAX_SPEED: f32 = 12.0;
/// The floor that each box has on average.
const AREA_PER_BOX: f32 = 4.0 * MAX_SIDE * MAX_SIDE;

/// The centre of a box.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Pos(pub(crate) [f32; 2]);

#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Vel(pub(crate) [f32; 2]);

/// Half the width and height.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct Half(pub(crate) [f32; 2]);

/// The ticks that a box has left.
#[derive(Component, Clone, Copy, Default)]
struct Life(i32);

/// On the boxes that collided in the last tick.
#[derive(Component, Clone)]
pub(crate) struct Hit;

pub(crate) struct Simulation {
    pub(crate) world: World,
    pub(crate) grid: Grid,
    rng: Rng,
    worn_out: PickedRows,
}

impl Simulation {
    pub(crate) fn new(entities: usize, seed: u64) -> Self {
        let grid = Grid::new((entities as f32 * AREA_PER_BOX).sqrt());
        let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
        spawn(&mut world, entities, grid.side(), &mut rng);
        Self { world, grid, rng, worn_out: PickedRows::new() }
    }

    /// Runs one tick, and tells how many pairs collided.
    pub(crate) fn tick(&mut self) -> usize {
        let Self { world, grid, rng, worn_out } = self;
        travel(world.query_mut(), grid.side());
        grid.find_contacts(world.query());
        rebound(world.query_mut(), grid.contacts());

        world.select::<With<Hit>>().remove::<Hit>();
        world.select_entities(grid.contacts().as_flattened()).insert(Hit);

        wear(world.query_mut(), worn_out);
        let gone = world.select_rows(worn_out).despawn();
        spawn(world, gone, grid.side(), rng);
        grid.contacts().len()
    }

    /// A hash of every id and value, in visiting order, so that the order counts too.
    pub(crate) fn checksum(&self) -> u64 {
        let mut hash = Xxh3::new();
        for (entity, pos, vel, half, life, hit) in
            self.world.query::<(Entity, &Pos, &Vel, &Half, &Life, Has<Hit>)>()
        {
            hash.update(&entity.to_bits().to_le_bytes());
            [pos.0, vel.0, half.0]
                .as_flattened()
                .iter()
                .for_each(|x| hash.update(&x.to_le_bytes()));
            hash.update(&(life.0 * 2 + i32::from(hit)).to_le_bytes());
        }
        hash.digest()
    }
}

/// Fills the new boxes' columns in place, a chunk at a time.
fn spawn(world: &mut World, count: usize, side: f32, rng: &mut Rng) {
    world.factory::<(Pos, Vel, Half, Life)>().spawn(count, |ids, (pos, vel, half, life)| {
        for row in 0..ids.len() {
            let mut pair = |low: f32, high: f32| [(); 2].map(|()| low + (high - low) * rng.f32());
            pos[row] = Pos(pair(0.0, side));
            vel[row] = Vel(pair(-MAX_SPEED, MAX_SPEED));
            half[row] = Half(pair(MAX_SIDE / 8.0, MAX_SIDE / 2.0));
            life[row] = Life(rng.i32(1..1200));
        }
    });
}

/// Moves each box, and turns it back at the walls. With no branch in it, the loop is vectorised.
fn travel(mut boxes: Query<(&mut Pos, &mut Vel)>, side: f32) {
    boxes.par_for_each(move |(pos, vel)| {
        for (x, v) in pos.0.iter_mut().zip(&mut vel.0) {
            let ahead = *x + *v * DT;
            *x = ahead.max(0.0).min(side);
            *v = if *x == ahead { *v } else { -*v };
        }
    });
}

/// Bounces each pair as equal masses, along the axis on which it overlaps least, and parts it.
fn rebound(mut boxes: Query<(&mut Pos, &mut Vel, &Half)>, contacts: &[[Entity; 2]]) {
    for &pair in contacts {
        let [(pos_a, vel_a, half_a), (pos_b, vel_b, half_b)] =
            boxes.get_many_mut(pair).expect("a contact is of two live boxes");
        let gap = |axis: usize| pos_b.0[axis] - pos_a.0[axis];
        let depth = |axis: usize| half_a.0[axis] + half_b.0[axis] - gap(axis).abs();
        let axis = usize::from(depth(1) < depth(0));
        let (toward_b, depth) = (gap(axis).signum(), depth(axis).max(0.0));

        if (vel_a.0[axis] - vel_b.0[axis]) * toward_b > 0.0 {
            std::mem::swap(&mut vel_a.0[axis], &mut vel_b.0[axis]);
        }
        pos_a.0[axis] -= toward_b * depth / 2.0;
        pos_b.0[axis] += toward_b * depth / 2.0;
    }
}

/// Ages each box, faster if it was hit, and picks those that have no life left.
fn wear(mut boxes: Query<(&mut Life, Has<Hit>)>, worn_out: &mut PickedRows) {
    boxes.pick_rows(worn_out, |(lives, hit), rows| {
        for (row, life) in lives.iter_mut().enumerate() {
            life.0 -= if hit { 5 } else { 1 };
            if life.0 <= 0 {
                rows.insert(row);
            }
        }
    });
}
