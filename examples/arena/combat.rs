//! Moving, striking, dying and looting.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shoal_ecs::{game::*, prelude::*};

use crate::actors::{Coin, Goblin, Health, Knight, Weapon};
use crate::flow::Mode;
use crate::space::{Cell, Offset, towards};

pub(crate) const COIN_LIFE: Duration = Duration::from_secs(4);

/// What the player wants the knight to do. It is an input, so it is not saved.
#[derive(Resource, Default)]
#[resource(transient)]
pub(crate) struct Orders {
    pub(crate) walk: [i32; 2],
    pub(crate) aim: [i32; 2],
}

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
pub(crate) struct Score {
    pub(crate) slain: u32,
    pub(crate) gold: u32,
}

#[derive(Event)]
struct Hit(u32);

pub(crate) fn plugin(app: &mut App) {
    app.world_mut().register::<(Knight, Goblin, Weapon, Coin)>();
    app.init_resource::<Orders>().init_resource::<Score>().add_observer(take_damage);
    // The goblins that are left when a game ends are despawned too, but they drop nothing.
    app.add_observer(drop_loot.run_if(in_state(Mode::Playing)));
}

pub(crate) fn obey(
    orders: Res<Orders>,
    mut knight: Single<&mut Offset, With<Knight>>,
    mut sword: Query<(&Weapon, &mut Offset, Parent<&Knight>), Without<Knight>>,
) {
    knight.walk(orders.walk);
    if orders.aim != [0, 0] {
        sword.for_each(|(part, offset, _)| offset.0 = orders.aim.map(|along| along * part.reach));
    }
}

pub(crate) fn chase(
    time: Res<Time>,
    knight: Single<&Cell, With<Knight>>,
    mut goblins: Query<(&mut Goblin, &mut Offset)>,
) {
    for (Goblin(pace), offset) in &mut goblins {
        if pace.tick(time.delta()).just_finished() {
            offset.walk(towards(offset.0, knight.0));
        }
    }
}

pub(crate) fn strike(
    time: Res<Time>,
    occupants: Indexed<Cell>,
    mut weapons: Query<(&mut Weapon, &Cell, Parent<Has<Goblin>>)>,
    fighters: Query<Has<Goblin>, With<Health>>,
    mut commands: Commands,
) {
    for (weapon, cell, by_goblin) in &mut weapons {
        if weapon.cooldown.tick(time.delta()).is_finished() {
            for foe in occupants.get(&cell.0).filter(|&it| fighters.get(it) == Ok(!by_goblin)) {
                commands.trigger(foe, Hit(weapon.damage));
                weapon.cooldown.reset();
            }
        }
    }
}

fn take_damage(hit: On<Hit>, mut fighters: Query<&mut Health>, mut commands: Commands) {
    let Ok(health) = fighters.get_mut(hit.entity()) else { return };
    health.0 = health.0.saturating_sub(hit.0);
    if health.0 == 0 {
        // Its weapons go with it.
        commands.despawn(hit.entity());
    }
}

fn drop_loot(
    dying: On<Despawn<Goblin>>,
    places: Query<&Offset>,
    mut score: ResMut<Score>,
    mut spawner: Spawner,
    mut commands: Commands,
) {
    let Ok(&place) = places.get(dying.entity()) else { return };
    let coin = spawner.spawn(&mut commands, (Coin, place));
    commands.after(COIN_LIFE).despawn(coin);
    score.slain += 1;
}

pub(crate) fn collect(
    knight: Single<&Cell, With<Knight>>,
    coins: Query<(Entity, &Cell), With<Coin>>,
    mut score: ResMut<Score>,
    mut commands: Commands,
) {
    for (coin, _) in coins.iter().filter(|(_, cell)| cell.0 == knight.0) {
        commands.despawn(coin);
        score.gold += 1;
    }
}
