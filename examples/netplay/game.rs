//! Two ships that shoot at each other across a field. Only `Inputs` shows that it is played online.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_rollback::Inputs;

const WIDTH: i32 = 24;
const DEPTH: i32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub(crate) steer: i8,
    pub(crate) fire: bool,
}

/// It is tracked, so that a renderer can ask which ones are new.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save, tracked)]
pub(crate) struct Pos {
    x: i32,
    y: i32,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
struct Ship {
    player: usize,
    reload: u8,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
struct Shot {
    player: usize,
}

#[derive(Event, Clone, PartialEq, Serialize, Deserialize)]
#[event(save)]
pub(crate) struct Hit {
    pub(crate) by: usize,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Score(pub(crate) [u32; 2]);

/// The game, in which a shot hits a ship that is at most `reach` cells away.
pub(crate) fn new(reach: i32) -> App {
    let mut app = App::new();
    app.world_mut().register::<(Pos, Ship, Shot, Hit)>();
    app.insert_resource(Score::default()).add_systems(Startup, launch);
    app.add_systems(FixedUpdate, (pilot, fly, strike(reach).named("strike"), tally).chain());
    app
}

fn launch(mut commands: Commands) {
    for (player, y) in [(0, 0), (1, DEPTH)] {
        commands.spawn((Pos { x: 0, y }, Ship { player, reload: 0 }));
    }
}

fn pilot(
    inputs: Res<Inputs<Input>>,
    mut ships: Query<(&mut Pos, &mut Ship)>,
    mut commands: Commands,
) {
    for (mut pos, ship) in &mut ships {
        let input = inputs[ship.player];
        pos.x = (pos.x + i32::from(input.steer)).rem_euclid(WIDTH);
        ship.reload = ship.reload.saturating_sub(1);
        if input.fire && ship.reload == 0 {
            ship.reload = 3;
            commands.spawn((*pos, Shot { player: ship.player }));
        }
    }
}

fn fly(mut shots: Query<(&mut Pos, &Shot)>) {
    shots.for_each(|(mut pos, shot)| pos.y += [1, -1][shot.player]);
}

fn strike(
    reach: i32,
) -> impl Fn(Query<(Entity, &Pos, &Shot)>, Query<&Pos, With<Ship>>, EventWriter<Hit>, Commands) {
    move |shots, ships, mut hits, mut commands| {
        for (entity, at, shot) in shots.iter().filter(|(_, at, _)| at.y == 0 || at.y == DEPTH) {
            if ships.iter().any(|ship| ship.y == at.y && (ship.x - at.x).abs() <= reach) {
                hits.send(Hit { by: shot.player });
                commands.despawn(entity);
            }
        }
        commands
            .select::<With<Shot>>()
            .matching::<&Pos>(|at| !(0..=DEPTH).contains(&at.y))
            .despawn();
    }
}

fn tally(mut hits: EventReader<Hit>, mut score: ResMut<Score>) {
    hits.read().for_each(|hit| score.0[hit.by] += 1);
}
