//! Two ships that shoot at each other across a field. It knows nothing of rollback.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

const WIDTH: i32 = 40;
const DEPTH: i32 = 20;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Input {
    pub(crate) steer: i8,
    pub(crate) fire: bool,
}

/// Set before each tick, so there is nothing to roll back.
#[derive(Resource)]
#[resource(transient)]
pub(crate) struct Inputs(pub(crate) [Input; 2]);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
struct Pos {
    x: i32,
    y: i32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Ship {
    player: usize,
    reload: u8,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Shot {
    player: usize,
}

#[derive(Event, Clone)]
struct Hit {
    by: usize,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Score([u32; 2]);

pub(crate) fn start() -> (World, Schedule) {
    let mut world = World::new();
    world.insert_resource(Score::default());
    world.spawn_batch(
        [(0, 0), (1, DEPTH)].map(|(player, y)| (Pos { x: 0, y }, Ship { player, reload: 0 })),
    );
    let mut schedule = Schedule::new();
    // `tally` is first, so each hit waits a tick as a pending event, and rolls back as one.
    schedule.add_systems((tally, pilot, fly, strike).chain());
    (world, schedule)
}

pub(crate) fn score(world: &World) -> [u32; 2] {
    world.resource::<Score>().0
}

fn tally(mut hits: EventReader<Hit>, mut score: ResMut<Score>) {
    hits.read().for_each(|hit| score.0[hit.by] += 1);
}

fn pilot(inputs: Res<Inputs>, mut ships: Query<(&mut Pos, &mut Ship)>, mut commands: Commands) {
    for (pos, ship) in ships.iter_mut() {
        let input = inputs.0[ship.player];
        pos.x = (pos.x + i32::from(input.steer)).rem_euclid(WIDTH);
        ship.reload = ship.reload.saturating_sub(1);
        if input.fire && ship.reload == 0 {
            ship.reload = 4;
            commands.spawn((*pos, Shot { player: ship.player }));
        }
    }
}

fn fly(mut shots: Query<(&mut Pos, &Shot)>) {
    shots.for_each(|(pos, shot)| pos.y += [1, -1][shot.player]);
}

fn strike(
    shots: Query<(Entity, &Pos, &Shot)>,
    ships: Query<&Pos, With<Ship>>,
    mut hits: EventWriter<Hit>,
    mut commands: Commands,
) {
    for (entity, at, shot) in shots.iter().filter(|(_, at, _)| at.y == 0 || at.y == DEPTH) {
        if ships.iter().any(|ship| ship.y == at.y && (ship.x - at.x).abs() <= 2) {
            hits.send(Hit { by: shot.player });
        }
        commands.despawn(entity);
    }
}
