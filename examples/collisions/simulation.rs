//! The boxes' components, and the systems of one tick.

use fastrand::Rng;
use shoal_ecs::prelude::*;
use shoal_ecs::spatial::{Aabb, SpatialIndex, sort_key};
use xxhash_rust::xxh3::Xxh3;

const DT: f32 = 1.0 / 120.0;
/// No box is wider or taller than this.
const MAX_SIDE: f32 = 1.0;
const MAX_SPEED: f32 = 12.0;
/// The floor that each box has on average.
const AREA_PER_BOX: f32 = 4.0 * MAX_SIDE * MAX_SIDE;
/// The ticks between two sorts of the rows.
const SORT_PERIOD: u64 = 32;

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

/// The square that the boxes move on.
#[derive(Resource)]
pub(crate) struct Floor {
    pub(crate) side: f32,
}

/// The pairs of boxes that overlap in this tick, each once.
#[derive(Resource, Default)]
pub(crate) struct Contacts(pub(crate) Vec<[Entity; 2]>);

/// How many ticks have run.
#[derive(Resource)]
struct Ticks(u64);

/// Where new boxes come from.
#[derive(Resource)]
struct Supply {
    population: usize,
    rng: Rng,
}

pub(crate) struct Simulation {
    pub(crate) world: World,
    schedule: Schedule,
}

impl Simulation {
    pub(crate) fn new(population: usize, seed: u64) -> Self {
        let mut world = World::new();
        world.insert_resource(Floor { side: (population as f32 * AREA_PER_BOX).sqrt() });
        world.insert_resource(Contacts::default());
        world.insert_resource(Ticks(0));
        world.insert_resource(Supply { population, rng: Rng::with_seed(seed) });
        refill(&mut world);

        let mut schedule = Schedule::new();
        schedule
            .add_systems((sort_rows, travel, find_contacts, rebound, mark, wear, refill).chain());
        Self { world, schedule }
    }

    /// Runs one tick, and tells how many pairs collided.
    pub(crate) fn tick(&mut self) -> usize {
        self.schedule.run(&mut self.world).expect("the resources exist, and no system can fail");
        self.world.resource::<Contacts>().0.len()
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

/// Now and then, puts boxes that are close on the floor close in memory.
fn sort_rows(mut commands: Commands, mut ticks: ResMut<Ticks>) {
    if ticks.0.is_multiple_of(SORT_PERIOD) {
        commands.select::<()>().sort_by_key::<&Pos, _>(|pos| sort_key(pos.0, 32.0 * MAX_SIDE));
    }
    ticks.0 += 1;
}

/// Moves each box, and turns it back at the walls. With no branch in it, the loop is vectorised.
fn travel(mut boxes: Query<(&mut Pos, &mut Vel)>, floor: Res<Floor>) {
    let side = floor.side;
    boxes.par_for_each(move |(pos, vel)| {
        for (x, v) in pos.0.iter_mut().zip(&mut vel.0) {
            let ahead = *x + *v * DT;
            *x = ahead.max(0.0).min(side);
            *v = if *x == ahead { *v } else { -*v };
        }
    });
}

pub(crate) fn find_contacts(
    boxes: Query<(Entity, &Pos, &Half)>,
    mut index: Local<SpatialIndex<2>>,
    mut contacts: ResMut<Contacts>,
) {
    index.rebuild(boxes, |(entity, pos, half)| (entity, Aabb::around(pos.0, half.0)));
    contacts.0 = index.pairs();
}

/// Bounces each pair as equal masses, along the axis on which it overlaps least, and parts it.
fn rebound(mut boxes: Query<(&mut Pos, &mut Vel, &Half)>, contacts: Res<Contacts>) {
    for &pair in &contacts.0 {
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

/// Moves the tag to this tick's colliders, in two bulk edits. The first copies nothing.
fn mark(mut commands: Commands, contacts: Res<Contacts>) {
    commands.select::<With<Hit>>().remove::<Hit>();
    commands.select_entities(contacts.0.as_flattened()).insert(Hit);
}

/// Ages each box, faster if it was hit, and despawns those that have no life left.
fn wear(mut commands: Commands, mut boxes: Query<(&mut Life, Has<Hit>)>) {
    let worn_out = commands.pick_rows(&mut boxes, |(lives, hit), rows| {
        for (row, life) in lives.iter_mut().enumerate() {
            life.0 -= if hit { 5 } else { 1 };
            if life.0 <= 0 {
                rows.insert(row);
            }
        }
    });
    worn_out.despawn();
}

/// Spawns the boxes that are missing, filling their columns in place, a chunk at a time.
fn refill(world: &mut World) {
    let (side, alive) = (world.resource::<Floor>().side, world.len());
    let supply = world.resource_mut::<Supply>();
    let (count, mut rng) = (supply.population - alive, supply.rng.fork());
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
