//! A small game that uses every kind of state, and notes all that its systems see.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{SaveError, SaveOptions};

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Pos(pub(crate) f32, pub(crate) f32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save = "health", tracked)]
pub(crate) struct Hp(pub(crate) i32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Name(pub(crate) String);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Frozen;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, sparse, tracked)]
pub(crate) struct Stunned(pub(crate) u8);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Target(#[entity] pub(crate) Entity);

#[derive(Fields, Clone)]
#[component(save)]
pub(crate) struct Spark {
    pub(crate) heat: f32,
    pub(crate) age: u16,
}

#[derive(Component, Debug, PartialEq)]
#[component(transient)]
pub(crate) struct Sprite(pub(crate) u32);

#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[resource(save, init)]
pub(crate) struct Score(pub(crate) u32);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
pub(crate) struct Hit(pub(crate) Entity);

/// A hash of all that system `N` has seen, in order. One each, so that they can run at once.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save = format!("seen-{N}"), clone, init)]
pub(crate) struct Seen<const N: usize>(u64);

impl<const N: usize> Seen<N> {
    fn note(&mut self, fact: u64) {
        self.0 = (self.0 ^ fact).wrapping_mul(0x100_0000_01b3).rotate_left(17);
    }

    fn note_all(&mut self, entities: impl Iterator<Item = Entity>) {
        entities.for_each(|entity| self.note(entity.to_bits()));
        self.note(1);
    }
}

/// An empty world that knows the game's types.
pub(crate) fn world() -> World {
    let mut world = World::new();
    world.register::<(Hit, Score, Spark, Target, Stunned, Frozen, Name, Hp, Pos)>();
    world.register::<(Seen<5>, Seen<4>, Seen<3>, Seen<2>, Seen<1>, Seen<0>)>();
    world
}

pub(crate) fn schedule() -> Schedule {
    let mut schedule = Schedule::named("game");
    schedule.add_systems((early, count_losses, hurt, drift, watch_chunks, watch_stuns));
    schedule.add_systems((feel.run_if(seldom), tally, late, reap));
    schedule
}

fn early(query: Query<Entity, Changed<Hp>>, mut seen: ResMut<Seen<0>>) {
    seen.note_all(query.iter());
}

fn count_losses(mut removed: Removed<Hp>, mut seen: ResMut<Seen<1>>) {
    seen.note_all(removed.read());
}

fn hurt(mut query: Query<(Entity, &mut Hp), With<Stunned>>, mut hits: EventWriter<Hit>) {
    for (entity, mut hp) in query.iter_mut() {
        hp.0 -= 1;
        hits.send(Hit(entity));
    }
}

fn drift(mut query: Query<&mut Pos, (With<Name>, Without<Frozen>)>) {
    query.par_for_each(|pos| pos.0 += pos.1);
}

fn watch_chunks(query: Query<Entity, ChunkChanged<Pos>>, mut seen: ResMut<Seen<2>>) {
    seen.note_all(query.iter());
}

fn watch_stuns(query: Query<Entity, Or<(Added<Stunned>, Changed<Hp>)>>, mut seen: ResMut<Seen<3>>) {
    seen.note_all(query.iter());
}

fn seldom(seen: Res<Seen<0>>) -> bool {
    seen.0.is_multiple_of(3)
}

fn feel(mut hits: EventReader<Hit>, added: Query<Entity, Added<Hp>>, mut seen: ResMut<Seen<4>>) {
    seen.note_all(hits.read().map(|hit| hit.0).chain(added.iter()));
}

fn tally(score: ResRef<Score>, mut seen: ResMut<Seen<5>>) {
    seen.note(score.is_changed().into());
}

fn late(query: Query<Entity, Changed<Hp>>, mut seen: ResMut<Seen<1>>) {
    seen.note_all(query.iter());
}

fn reap(
    query: Query<(Entity, &Hp)>,
    mut score: ResMut<Score>,
    mut spawner: Spawner,
    mut commands: Commands,
) {
    for (entity, _) in query.iter().filter(|(_, hp)| hp.0 <= 0) {
        score.0 += 1;
        commands.despawn(entity);
        commands.insert(spawner.reserve(), (Hp(3), Target(entity)));
    }
}

/// Makes the edits that `seed` stands for, and runs the schedule.
pub(crate) fn step(world: &mut World, schedule: &mut Schedule, seed: u64) {
    edit(world, seed);
    schedule.run(world).unwrap();
    // Some edits come last, so that a save finds changes that no system has seen.
    if seed.is_multiple_of(2) {
        edit(world, !seed);
    }
}

pub(crate) fn edit(world: &mut World, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    for _ in 0..rng.usize(..6) {
        let all = entities(world);
        let some = rng.choice(&all).copied().unwrap_or_else(|| world.spawn(()));
        let number = rng.u8(1..6);
        match rng.u8(..14) {
            0 => _ = world.spawn((Pos(0.0, number.into()), Hp(number.into()), Stunned(number))),
            1 => _ = world.spawn_batch((0..number).map(|n| (Pos(n.into(), 1.0), Hp(9)))),
            2 => _ = world.spawn((Name(number.to_string()), Pos(1.0, 2.0), Target(some))),
            3 => world.insert(some, Spark { heat: 0.5, age: 300 }).unwrap(),
            4 => world.insert(some, Stunned(number)).unwrap(),
            5 => world.insert(some, (Hp(number.into()), Sprite(1))).unwrap(),
            6 => world.remove::<(Hp, Stunned)>(some).unwrap(),
            7 => world.despawn(some).unwrap(),
            8 => _ = world.select::<With<Pos>>().insert(Frozen),
            9 => _ = world.select::<With<Hp>>().remove::<Frozen>(),
            10 => world.get_mut::<Pos>(some).into_iter().for_each(|pos| pos.1 += 1.0),
            11 => world.send(Hit(some)),
            12 => _ = world.insert_resource(Score(number.into())),
            _ => world.shrink(),
        }
    }
}

/// A world, with its schedule, after some steps.
pub(crate) fn played(steps: u64) -> (World, Schedule) {
    let (mut world, mut schedule) = (world(), schedule());
    (0..steps).for_each(|seed| step(&mut world, &mut schedule, seed));
    (world, schedule)
}

/// In visiting order.
pub(crate) fn entities(world: &World) -> Vec<Entity> {
    world.query::<Entity>().iter().collect()
}

pub(crate) fn save_with(world: &World, options: &SaveOptions) -> Result<Vec<u8>, SaveError> {
    let mut bytes = Vec::new();
    let report = world.save_with(&mut bytes, options)?;
    assert_eq!((report.bytes(), report.entities()), (bytes.len() as u64, world.len()));
    Ok(bytes)
}

/// An uncompressed save, which shows all that a later step can depend on.
pub(crate) fn bytes(world: &World) -> Vec<u8> {
    save_with(world, &SaveOptions::new().uncompressed()).unwrap()
}

pub(crate) fn both_options() -> [SaveOptions; 2] {
    [SaveOptions::new(), SaveOptions::new().uncompressed()]
}

pub(crate) fn loaded(bytes: &[u8]) -> World {
    let mut world = world();
    world.load(bytes).unwrap();
    world
}

/// The error of loading `input`, which must leave the world as it was.
#[track_caller]
pub(crate) fn refusal(world: &mut World, input: &[u8]) -> SaveError {
    let before = bytes(world);
    let error = world.load(input).unwrap_err();
    assert!(bytes(world) == before, "the world changed despite: {error}");
    error
}
