//! The game's types and rules. Both `flare` and `repair` write `Hp`, so there is a writer to look for.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Pos {
    pub(crate) x: f32,
    pub(crate) y: f32,
}

/// Radians a second, around the star.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Orbit(pub(crate) f32);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Ship;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Hp {
    pub(crate) now: i32,
    pub(crate) max: i32,
}

/// Safe from flares until it is whole again.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save, sparse)]
pub(crate) struct Docked;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) enum Banner {
    Azure,
    Ember,
    Iris,
    Rose,
    Tide,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) enum Orders {
    Patrol,
    Escort {
        #[entity]
        ward: Entity,
        distance: f32,
    },
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Cargo {
    pub(crate) slots: Vec<Stack>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Stack {
    pub(crate) item: String,
    pub(crate) count: u16,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Turret {
    pub(crate) heat: f32,
    pub(crate) armed: bool,
}

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Ore(pub(crate) u16);

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
pub(crate) struct Player {
    pub(crate) credits: u64,
}

/// It has no serde, so the explorer shows its `Debug` text.
#[derive(Component, Clone, Copy, Debug)]
#[component(transient)]
pub(crate) struct Sprite(#[expect(dead_code)] pub(crate) &'static str);

#[derive(Relation, Clone, Copy, Serialize, Deserialize)]
#[relation(save, exclusive)]
pub(crate) struct OwnedBy;

#[derive(Relation, Clone, Copy, Serialize, Deserialize)]
#[relation(save)]
pub(crate) struct AtWar {
    pub(crate) since: u32,
}

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Rules {
    flare_damage: i32,
    repair_rate: i32,
    dock_below: i32,
    taxes: bool,
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Star {
    flares: u32,
    ships_hit: usize,
}

pub(crate) fn app() -> App {
    let mut app = App::new();
    app.insert_resource(Rules { flare_damage: 7, repair_rate: 4, dock_below: 20, taxes: true });
    app.init_resource::<Star>().world_mut().register::<Docked>();
    app.add_systems(FixedUpdate, (orbit, flare.run_if(flare_is_due), repair.run_if(repair_is_due)));
    app.add_systems(FixedUpdate, (dock, undock.after(dock), cool_turrets));
    app.add_systems(FixedUpdate, collect_taxes.run_if(taxes_are_on));
    app.define_scene("nebula", |scene| _ = scene.add_systems(FixedUpdate, mine));
    app
}

fn orbit(time: Res<Time>, mut bodies: Query<(&mut Pos, &Orbit)>) {
    let seconds = time.delta_secs();
    bodies.for_each(|(pos, orbit)| {
        // Using the new `x` for `y` keeps the radius from drifting.
        pos.x -= pos.y * orbit.0 * seconds;
        pos.y += pos.x * orbit.0 * seconds;
    });
}

fn flare_is_due(time: Res<Time>) -> bool {
    time.steps().is_multiple_of(10)
}

fn repair_is_due(time: Res<Time>) -> bool {
    time.steps() % 10 == 5
}

fn taxes_are_on(rules: Res<Rules>) -> bool {
    rules.taxes
}

/// Burns the ships that are near the star, or in its sweeping beam.
fn flare(
    rules: Res<Rules>,
    mut star: ResMut<Star>,
    mut ships: Query<(&mut Hp, &Pos), Without<Docked>>,
) {
    let (sin, cos) = (star.flares as f32 * -0.06).sin_cos();
    let mut hit = 0;
    ships.for_each(|(hp, pos)| {
        let radius = (pos.x * pos.x + pos.y * pos.y).sqrt();
        if radius < 100.0 || pos.x * cos + pos.y * sin > 0.7 * radius {
            hp.now = hp.now.saturating_sub(rules.flare_damage);
            hit += 1;
        }
    });
    *star = Star { flares: star.flares.wrapping_add(1), ships_hit: hit };
}

fn repair(rules: Res<Rules>, mut ships: Query<&mut Hp>) {
    ships.for_each(|hp| hp.now = hp.now.saturating_add(rules.repair_rate).min(hp.max));
}

fn dock(rules: Res<Rules>, ships: Query<(Entity, &Hp), Without<Docked>>, mut commands: Commands) {
    let wrecks = ships.iter().filter(|(_, hp)| hp.now < rules.dock_below);
    wrecks.for_each(|(ship, _)| commands.insert(ship, Docked));
}

fn undock(ships: Query<(Entity, &Hp), With<Docked>>, mut commands: Commands) {
    let whole = ships.iter().filter(|(_, hp)| hp.now >= hp.max);
    whole.for_each(|(ship, _)| commands.remove::<Docked>(ship));
}

fn cool_turrets(mut turrets: Query<&mut Turret>) {
    turrets.for_each(|turret| {
        turret.heat = if turret.armed && turret.heat < 10.0 { 100.0 } else { turret.heat * 0.99 };
    });
}

fn collect_taxes(star: Res<Star>, mut players: Query<&mut Player>) {
    players.for_each(|player| {
        player.credits = player.credits.saturating_add(star.ships_hit as u64 / 100)
    });
}

fn mine(mut rocks: SceneQuery<&mut Ore>) {
    rocks.for_each(|ore| ore.0 = ore.0.checked_sub(1).unwrap_or(900));
}
