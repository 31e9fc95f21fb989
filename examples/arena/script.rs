//! A player for when there is no display.

use shoal_ecs::{game::*, prelude::*};

use crate::actors::{Coin, Goblin, Knight};
use crate::combat::{Orders, obey};
use crate::flow::{Button, Mode};
use crate::space::{Cell, distance, towards};

pub(crate) fn plugin(app: &mut App) {
    app.on_enter(Mode::Menu, |mut commands: Commands| commands.broadcast(Button));
    app.add_systems(FixedUpdate, decide.before(obey));
}

/// Points the sword at the nearest goblin, and steps back from one that is too near to hit. While
/// none is near, fetches coins.
fn decide(
    If(knight): If<Single<&Cell, With<Knight>>>,
    goblins: Query<&Cell, With<Goblin>>,
    coins: Query<&Cell, With<Coin>>,
    mut orders: ResMut<Orders>,
) {
    let here = knight.0;
    let away = |cell: &&Cell| distance(here, cell.0);
    let (foe, coin) = (goblins.iter().min_by_key(away), coins.iter().min_by_key(away));
    *orders = Orders::default();
    match (foe, coin) {
        (Some(foe), _) if foe.0 == here => {
            orders.walk = [if here[0] > 0 { -1 } else { 1 }, 0];
            orders.aim = [-orders.walk[0], 0];
        }
        (Some(foe), _) if away(&foe) <= 3 => orders.aim = towards(here, foe.0),
        (_, Some(coin)) => orders.walk = towards(here, coin.0),
        _ => {}
    }
}
