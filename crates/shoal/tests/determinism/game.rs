//! What every generated game is made of, and how its state is compared.

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use crate::rules::RULES;

pub(crate) const STEPS: u64 = 40;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Pos(pub(crate) u64);

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save, tracked)]
pub(crate) struct Hp(pub(crate) u64);

impl Index for Hp {
    type Component = Self;
    type Key = u64;

    fn key(hp: &Self) -> u64 {
        hp.0 % 5
    }
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Bag(pub(crate) Vec<u64>);

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Frozen;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, sparse, tracked)]
pub(crate) struct Stunned(pub(crate) u64);

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(save)]
pub(crate) struct Likes(pub(crate) u64);

/// Compared by value in a replay.
#[derive(Event, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[event(save)]
pub(crate) struct Shot(pub(crate) u64);

/// Compared by its saved form in a replay.
#[derive(Event, Clone, Debug, Serialize, Deserialize)]
#[event(save)]
pub(crate) struct Bell(pub(crate) u64);

/// What the players did in this step.
#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Input(pub(crate) u64);

/// A hash of all that the systems have read, in which order shows.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Tally(pub(crate) u64);

impl Tally {
    pub(crate) fn add(&mut self, value: u64) {
        self.0 = (self.0 ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29) ^ 1;
    }

    pub(crate) fn add_entities(&mut self, entities: impl IntoIterator<Item = Entity>) {
        entities.into_iter().for_each(|entity| self.add(entity.to_bits()));
    }
}

/// Every shot so far. It rewinds, so it ends as the true history.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Fired(pub(crate) Vec<u64>);

/// One generated game.
#[derive(Clone, Copy)]
pub(crate) struct Game {
    pub(crate) seed: u64,
    /// Adds a fault, to show that the test can fail.
    pub(crate) plant: fn(&mut App),
}

impl Plugin for Game {
    fn build(&self, app: &mut App) {
        let mut rng = Rng::with_seed(self.seed);
        app.world_mut().register::<(Pos, Hp, Bag, Frozen, Stunned, Likes, Shot, Bell, Input)>();
        app.insert_resource(Tally(0)).insert_resource(Fired::default());
        // A few games fill several chunks.
        let crowd = if self.seed % 16 == 3 { 4500 } else { rng.u64(0..200) };
        app.add_systems(Startup, move |mut commands: Commands, mut bells: EventWriter<Bell>| {
            commands.spawn_batch((0..crowd).map(|n| (Pos(n), Hp(n))));
            bells.send(Bell(crowd));
        });
        let mut rules = RULES.to_vec();
        rng.shuffle(&mut rules);
        for rule in rules {
            if rng.u8(..4) > 0 {
                rule(app, &mut rng);
            }
        }
        (self.plant)(app);
    }
}

impl Game {
    /// An app whose plugins have yet to build.
    pub(crate) fn app(self) -> App {
        let mut app = App::new();
        app.add_plugins(self).insert_resource(Input(0));
        app
    }

    pub(crate) fn input(self, step: u64) -> u64 {
        Rng::with_seed(self.seed << 20 | step).u64(..)
    }

    /// Inputs come as a resource and, now and then, as an event from outside.
    pub(crate) fn step(self, app: &mut App, input: u64) {
        app.run_phase(Startup).unwrap();
        app.insert_resource(Input(input));
        if input.is_multiple_of(3) {
            app.world_mut().send(Bell(input % 4));
        }
        app.step().unwrap();
    }
}

/// The fingerprint, and beside it the ids, order and values as queries give them.
#[derive(PartialEq)]
pub(crate) struct State {
    fingerprint: u64,
    tally: u64,
    rows: Vec<(Entity, Option<Pos>, Option<Hp>, bool, Option<Entity>)>,
    stunned: Vec<(Entity, Stunned)>,
}

impl State {
    pub(crate) fn of(world: &World) -> Self {
        let rows = world.query::<(Entity, Option<&Pos>, Option<&Hp>, Has<Frozen>)>();
        let rows = rows
            .iter()
            .map(|(id, pos, hp, frozen)| (id, pos.copied(), hp.copied(), frozen, world.parent(id)));
        Self {
            fingerprint: world.fingerprint().unwrap(),
            tally: world.resource::<Tally>().0,
            rows: rows.collect(),
            stunned: world.query::<(Entity, &Stunned)>().iter().map(|(id, it)| (id, *it)).collect(),
        }
    }
}
