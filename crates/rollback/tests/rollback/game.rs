//! A duel that has spawns, despawns, events, change filters, a scene and edits.

use serde::{Deserialize, Serialize};
use shoal_app::Phase::{FixedUpdate, Startup};
use shoal_app::{App, Time};
use shoal_ids::Entity;
use shoal_macros::{Component, Event, Resource};
use shoal_orch::IntoSystems;
use shoal_query::{Changed, Query};
use shoal_reg::{Commands, EventReader, EventWriter, Register, Res, ResMut};
use shoal_rollback::{Inputs, define_edit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Input {
    pub(crate) steer: i8,
    pub(crate) fire: bool,
}

/// What the two players press in a step. Each holds an input for a few steps.
pub(crate) fn inputs(step: u64) -> [Input; 2] {
    [0, 1].map(|player| {
        let mut rng = fastrand::Rng::with_seed(step / (3 + player) * 2 + player);
        Input { steer: rng.i8(-1..=1), fire: rng.u8(..3) > 0 }
    })
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Pos {
    pub(crate) x: i32,
    pub(crate) y: i32,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Ship(pub(crate) usize);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Shot(usize);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, tracked)]
pub(crate) struct Hp(pub(crate) i32);

#[derive(Event, Clone, PartialEq, Serialize, Deserialize)]
#[event(save)]
pub(crate) struct Hit(Entity);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Score {
    pub(crate) hits: usize,
    pub(crate) wounds_seen: usize,
}

pub(crate) fn game() -> App {
    game_with_damage(3)
}

pub(crate) fn game_with_damage(damage: i32) -> App {
    let hurt =
        move |mut hits: EventReader<Hit>, mut ships: Query<&mut Hp>, mut score: ResMut<Score>| {
            for Hit(ship) in hits.read() {
                ships.get_mut(*ship).unwrap().0 -= damage;
                score.hits += 1;
            }
        };
    let mut app = App::new();
    app.world_mut().register::<(Pos, Ship, Shot, Hp, Hit)>();
    app.insert_resource(Score::default()).add_systems(Startup, |mut commands: Commands| {
        commands.spawn((Ship(0), Pos { x: 0, y: 0 }, Hp(1000)));
        commands.spawn((Ship(1), Pos { x: 0, y: 6 }, Hp(1000)));
    });
    // `hurt` is first, so that each hit is pending between two steps.
    app.add_systems(
        FixedUpdate,
        (hurt.named("hurt"), count_wounds, pilot, fly, strike, storm).chain(),
    );
    app.define_scene("storm", |scene| {
        scene.add_systems(Startup, |mut commands: Commands| {
            commands.spawn((Shot(0), Pos { x: 0, y: 2 }))
        });
    });
    define_edit(&mut app, "heal", |world, (ship, hp): (Entity, i32)| {
        world.get_mut::<Hp>(ship).ok_or("that is no ship")?.0 = hp;
        Ok(())
    });
    define_edit(
        &mut app,
        "load storm",
        |world, path: String| Ok(world.load_scene(&path, "storm")?),
    );
    app
}

pub(crate) fn ship(app: &App, player: usize) -> Entity {
    let ships = app.world().query::<(Entity, &Ship)>();
    ships.iter().find(|(_, ship)| ship.0 == player).unwrap().0
}

fn count_wounds(wounded: Query<(), Changed<Hp>>, mut score: ResMut<Score>) {
    score.wounds_seen += wounded.count();
}

fn pilot(inputs: Res<Inputs<Input>>, mut ships: Query<(&mut Pos, &Ship)>, mut commands: Commands) {
    for (pos, &Ship(player)) in &mut ships {
        pos.x = (pos.x + i32::from(inputs[player].steer)).rem_euclid(5);
        if inputs[player].fire {
            commands.spawn((*pos, Shot(player)));
        }
        if !inputs.is_connected(player) {
            pos.x = -100;
        }
    }
}

fn fly(mut shots: Query<(&mut Pos, &Shot)>) {
    shots.for_each(|(pos, shot)| pos.y += [1, -1][shot.0]);
}

fn strike(
    shots: Query<(Entity, &Pos, &Shot)>,
    ships: Query<(Entity, &Pos, &Ship)>,
    mut hits: EventWriter<Hit>,
    mut commands: Commands,
) {
    for (shot, at, _) in shots.iter().filter(|(_, at, _)| at.y == 0 || at.y == 6) {
        let struck =
            ships.iter().filter(|(_, ship, _)| ship.y == at.y && (ship.x - at.x).abs() <= 1);
        hits.send_batch(struck.map(|(ship, ..)| Hit(ship)));
        commands.despawn(shot);
    }
}

fn storm(time: Res<Time>, mut commands: Commands) {
    match time.steps() % 20 {
        5 => commands.load_scene("weather", "storm"),
        8 => commands.unload_scene("weather"),
        _ => {}
    }
}
