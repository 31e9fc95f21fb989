//! A player for when there is no display.

use shoal_ecs::prelude::*;

use crate::actors::{Goblin, Knight};
use crate::combat::{Combat, CombatPlugin, Orders};
use crate::space::{Cell, distance, towards};

pub(crate) struct ScriptPlugin;

impl Plugin for ScriptPlugin {
    fn build(&self, app: &mut App) {
        app.add_systems(FixedUpdate, decide.before(Combat));
    }

    fn needs(&self) -> Vec<PluginId> {
        vec![PluginId::of::<CombatPlugin>()]
    }
}

/// Points the sword at the nearest goblin, and steps back from one that is too near to hit.
fn decide(
    mut orders: ResMut<Orders>,
    knights: Query<&Cell, With<Knight>>,
    goblins: Query<&Cell, With<Goblin>>,
) {
    *orders = Orders::default();
    let Ok(&Cell(here)) = knights.single() else { return };
    let Some(&Cell(foe)) = goblins.iter().min_by_key(|foe| distance(here, foe.0)) else { return };
    orders.aim = towards(here, foe);
    if foe == here {
        orders.walk = [if here[0] > 0 { -1 } else { 1 }, 0];
        orders.aim = [-orders.walk[0], 0];
    }
}
