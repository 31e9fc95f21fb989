//! A simulation that has every kind of saved state, and the same checksum on every platform.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{SaveError, SaveOptions, Systems};

#[derive(Fields, Clone, Default)]
#[component(save)]
pub(crate) struct Body {
    x: f32,
    pub(crate) speed: f32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, tracked)]
pub(crate) struct Hp(pub(crate) i32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Hurt;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, sparse)]
struct Grudge(#[entity] Entity, String);

#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
struct Died(Entity);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Ledger {
    dice: u64,
    deaths: BTreeMap<u32, usize>,
}

impl Ledger {
    fn roll(&mut self) -> u32 {
        self.dice = self.dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.dice >> 40) as u32
    }

    fn recruit(&mut self) -> (Body, Hp) {
        (Body { x: 0.0, speed: self.roll() as f32 / 7e5 }, Hp(1 + self.roll() as i32 % 9))
    }
}

fn fall(mut bodies: Query<&mut Body>) {
    bodies.par_for_each(|body| *body.x = (*body.x + *body.speed * 0.1).sqrt());
}

fn fight(
    mut commands: Commands,
    mut fighters: Query<(Entity, &mut Hp)>,
    mut ledger: ResMut<Ledger>,
) {
    let mut last = Entity::PLACEHOLDER;
    for (entity, mut hp) in &mut fighters {
        if ledger.roll().is_multiple_of(3) {
            hp.0 -= 2;
            commands.insert(entity, (Hurt, Grudge(last, format!("at {}", hp.0))));
        }
        last = entity;
    }
}

fn reap(
    mut commands: Commands,
    hurt: Query<(Entity, &Hp), Changed<Hp>>,
    mut died: EventWriter<Died>,
) {
    died.send_batch(hurt.iter().filter(|(_, hp)| hp.0 <= 0).map(|(entity, _)| Died(entity)));
    commands.select::<With<Hurt>>().matching::<&Hp>(|hp| hp.0 <= 0).despawn();
}

fn replace(mut commands: Commands, mut died: EventReader<Died>, mut ledger: ResMut<Ledger>) {
    for Died(entity) in died.read() {
        *ledger.deaths.entry(entity.generation()).or_default() += 1;
        commands.spawn(ledger.recruit());
    }
}

/// Registers the types, and starts a ledger with `entities` more fighters.
pub(crate) fn populate(world: &mut World, entities: usize) {
    let mut ledger = Ledger::default();
    world.register::<(Body, Hp, Hurt, Grudge, Died, Ledger)>();
    world.spawn_batch((0..entities).map(|_| ledger.recruit()));
    world.insert_resource(ledger);
}

/// Deaths are read a tick late, so that every save has pending events.
pub(crate) fn systems() -> Systems {
    (replace, fall, fight, reap).chain()
}

/// A world and its schedule.
pub struct Game {
    /// The world.
    pub world: World,
    schedule: Schedule,
}

impl Game {
    /// The start of a game of `entities` fighters.
    pub fn new(entities: usize) -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::named("tick"));
        populate(&mut world, entities);
        schedule.add_systems(systems());
        Self { world, schedule }
    }

    /// Runs `ticks` ticks, and gives the checksum.
    pub fn play(&mut self, ticks: usize) -> u64 {
        (0..ticks).for_each(|_| self.schedule.run(&mut self.world).unwrap());
        self.world.checksum().unwrap()
    }

    /// An uncompressed save.
    pub fn save(&self) -> Result<Vec<u8>, SaveError> {
        let mut file = Vec::new();
        self.world.save_with(&mut file, &SaveOptions::new().uncompressed()).map(|_| file)
    }
}

/// Plays a game of several chunks, with a rollback on the way, and gives it with its checksum.
pub fn simulate() -> (Game, u64) {
    let mut game = Game::new(9_000);
    game.play(10);
    let snapshot = game.world.snapshot().unwrap();
    game.play(3);
    game.world.restore(&snapshot).unwrap();
    let checksum = game.play(10);
    (game, checksum)
}

/// Loads a save, plays on, and gives the checksum.
pub fn resume(save: &[u8]) -> u64 {
    let mut game = Game::new(0);
    game.world.load(save).unwrap();
    game.play(10)
}

/// What node calls. A file arrives a byte at a time, so that no pointer is shared.
#[cfg(target_arch = "wasm32")]
mod exports {
    use std::sync::Mutex;

    static FILE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

    #[unsafe(no_mangle)]
    extern "C" fn receive(byte: u8) {
        FILE.lock().unwrap().push(byte);
    }

    #[unsafe(no_mangle)]
    extern "C" fn simulate() -> u64 {
        super::simulate().1
    }

    #[unsafe(no_mangle)]
    extern "C" fn resume() -> u64 {
        super::resume(&FILE.lock().unwrap())
    }

    #[unsafe(no_mangle)]
    extern "C" fn replay(is_planted: u32) -> u64 {
        crate::replay::agreeing_steps(&FILE.lock().unwrap(), is_planted != 0).unwrap()
    }
}
