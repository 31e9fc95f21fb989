//! Birds that flock with their nearest neighbours and flee from hawks, with no display.
//!
//! Run it with `cargo run --release --example flock`, and add `-- --help` for the flags.

use std::time::Instant;

use clap::{Parser, value_parser};
use fastrand::Rng;
use shoal_ecs::prelude::*;
use shoal_ecs::spatial::{Aabb, Bounded, Nearby, SpatialIndex, sort_key};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

/// Simulates a flock, and prints how far the birds have come to agree on a heading.
#[derive(Parser)]
#[command(name = "flock")]
struct Flags {
    /// How many birds there are.
    #[arg(long, default_value_t = 20_000, value_parser = value_parser!(u32).range(2..=5_000_000))]
    birds: u32,
    /// How many ticks to run.
    #[arg(long, default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    ticks: u32,
    /// The same seed gives the same checksum, on any processor and number of threads.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() {
    let Flags { birds, ticks, seed } = Flags::parse();
    let (mut world, mut schedule) = (hatch(birds, seed), schedule());
    schedule.run(&mut world).expect("the resource exists");
    let (start, at_first) = (Instant::now(), world.resource::<Sky>().agreement);
    rayon::scope(|_| (0..ticks).for_each(|_| schedule.run(&mut world).expect("it still exists")));
    println!("ticks per second: {:.0}", f64::from(ticks) / start.elapsed().as_secs_f64());
    println!("agreement:        {at_first:.2} to {:.2}", world.resource::<Sky>().agreement);
    println!("checksum:         {:016x}", checksum(&world));
}

/// How many other birds each one watches.
const WATCHED: usize = 6;
const SPEED: f32 = 0.2;
const HAWK_RANGE: f32 = 6.0;

type Vector = [f32; 3];

#[derive(Component, Clone, Copy)]
struct Pos(Vector);

impl Bounded<3> for Pos {
    fn bounds(&self) -> Aabb<3> {
        Aabb::point(self.0)
    }
}

/// A direction, of length 1.
#[derive(Component, Clone, Copy)]
struct Heading(Vector);

#[derive(Component)]
struct Hawk;

#[derive(Resource)]
struct Sky {
    side: f32,
    seed: u64,
    tick: u64,
    /// The mean cosine between a bird's heading and its neighbours': 0 in chaos, 1 in perfect order.
    agreement: f32,
}

/// What a bird sees of another. The index holds these, so that no neighbour has to be looked up.
type Sight = (Entity, Pos, Heading);

fn hatch(birds: u32, seed: u64) -> World {
    let (mut world, mut rng) = (World::new(), Rng::with_seed(seed));
    let side = (1..).find(|side: &u32| side.pow(3) >= 8 * birds).expect("birds are few") as f32;
    let mut flyer = || {
        let pos = Pos(random_vector(&mut rng).map(|x| x * side / 2.0));
        (pos, Heading(normalized(random_vector(&mut rng))))
    };
    world.spawn_batch((0..birds).map(|_| flyer()));
    world.spawn_batch((0..birds.div_ceil(2_000)).map(|_| (flyer(), Hawk)));
    world.insert_resource(Sky { side, seed, tick: 0, agreement: 0.0 });
    world
}

fn schedule() -> Schedule {
    let mut schedule = Schedule::new();
    let now_and_then = |sky: Res<Sky>| sky.tick.is_multiple_of(32);
    schedule.add_systems((sort_rows.run_if(now_and_then), steer, flee, fly).chain());
    schedule
}

/// Keeps birds that are close in the sky close in memory, where their searches share cache lines.
fn sort_rows(mut commands: Commands) {
    commands.select::<()>().sort_by_key::<&Pos, _>(|pos| sort_key(pos.0, 4.0));
}

/// Turns each bird with its neighbours, toward them if they are far, and away if they are close.
fn steer(
    mut birds: Query<(Entity, &Pos, &mut Heading), Without<Hawk>>,
    mut index: Local<SpatialIndex<3, Sight>>,
    mut sky: ResMut<Sky>,
) {
    index.rebuild(birds.as_readonly(), |(bird, pos, heading)| {
        ((bird, *pos, *heading), pos.bounds())
    });

    // A sum for each chunk, added up in order below, is the same on any number of threads.
    let (index, mut cosines) = (&*index, Vec::<f32>::new());
    birds.par_for_each_with(&mut cosines, |cosines, (bird, pos, heading)| {
        let mut turn = random_vector(&mut sky.rng_of(bird)).map(|x| x * 0.3);
        for near in index.nearest(pos.0, WATCHED + 1).filter(|near| near.item.0 != bird) {
            let (_, Pos(other), Heading(its_heading)) = near.item;
            let pull = if near.distance_squared < 1.0 { -1.0 } else { 0.05 };
            turn = add(add(turn, 1.0, its_heading), pull, add(other, -1.0, pos.0));
            *cosines += dot(heading.0, its_heading);
        }
        heading.0 = normalized(add(heading.0, 0.05, turn));
    });
    let watched = index.len() * WATCHED.min(index.len() - 1);
    sky.agreement = cosines.iter().sum::<f32>() / watched as f32;
}

fn flee(
    mut birds: Query<(&Pos, &mut Heading), Without<Hawk>>,
    mut hawks: Nearby<Pos, 3, With<Hawk>>,
    places: Query<&Pos>,
) {
    let hawks = hawks.index();
    birds.par_for_each(|(pos, heading)| {
        for hawk in hawks.within(pos.0, HAWK_RANGE) {
            let Pos(danger) = places.get(hawk.item).expect("a hawk has a place");
            heading.0 = normalized(add(heading.0, 0.1, add(pos.0, -1.0, *danger)));
        }
    });
}

/// Moves birds and hawks alike, and turns them back at the edge of the sky.
fn fly(mut flyers: Query<(&mut Pos, &mut Heading)>, mut sky: ResMut<Sky>) {
    let edge = sky.side / 2.0;
    flyers.for_each(|(pos, heading)| {
        pos.0 = add(pos.0, SPEED, heading.0);
        for (x, heading) in pos.0.iter().zip(&mut heading.0) {
            *heading = if x.abs() > edge { heading.copysign(-x) } else { *heading };
        }
    });
    sky.tick += 1;
}

impl Sky {
    /// Random numbers for one entity in this tick. They do not depend on which thread asks, or when.
    fn rng_of(&self, entity: Entity) -> Rng {
        let words = [self.tick, entity.to_bits()].map(u64::to_le_bytes);
        Rng::with_seed(xxh3_64_with_seed(words.as_flattened(), self.seed))
    }
}

fn random_vector(rng: &mut Rng) -> Vector {
    [(); 3].map(|()| rng.f32() * 2.0 - 1.0)
}

/// `a + scale * b`.
fn add(a: Vector, scale: f32, b: Vector) -> Vector {
    std::array::from_fn(|i| a[i] + scale * b[i])
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn normalized(vector: Vector) -> Vector {
    let length = dot(vector, vector).sqrt().max(f32::EPSILON);
    vector.map(|x| x / length)
}

/// A hash of every id and value, in visiting order.
fn checksum(world: &World) -> u64 {
    let mut hash = Xxh3::new();
    for (entity, pos, heading) in world.query::<(Entity, &Pos, &Heading)>() {
        hash.update(&entity.to_bits().to_le_bytes());
        pos.0.iter().chain(&heading.0).for_each(|x| hash.update(&x.to_le_bytes()));
    }
    hash.update(&world.resource::<Sky>().agreement.to_le_bytes());
    hash.digest()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flown(birds: u32, ticks: u32) -> World {
        let (mut world, mut schedule) = (hatch(birds, 1), schedule());
        (0..ticks).for_each(|_| schedule.run(&mut world).unwrap());
        world
    }

    #[test]
    fn birds_come_to_agree_with_their_neighbours() {
        let agreement = |ticks| flown(200, ticks).resource::<Sky>().agreement;
        assert!(agreement(1) < 0.2 && agreement(40) > 0.5, "{}", agreement(40));
    }

    #[test]
    fn the_checksum_is_the_same_on_1_and_4_threads() {
        let [one, four] = [1, 4].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| checksum(&flown(4_500, 2)))
        });
        assert_eq!(one, four);
    }
}
