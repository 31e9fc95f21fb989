//! Moving, striking and dying.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use crate::actors::{Edge, Goblin, Health, Knight};
use crate::space::{Cell, Offset, place, towards};

/// What the player wants the knight to do. It is an input, so it is not saved.
#[derive(Resource, Default)]
#[resource(transient)]
pub(crate) struct Orders {
    pub(crate) walk: [i32; 2],
    pub(crate) aim: [i32; 2],
}

/// A goblin has died.
#[derive(Event, Clone, Serialize, Deserialize)]
#[event(save)]
pub(crate) struct Slain;

/// The systems that play out one step.
#[derive(SystemSet)]
pub(crate) struct Combat;

pub(crate) struct CombatPlugin;

impl Plugin for CombatPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().register::<(Offset, Cell, Knight, Goblin, Health, Edge, Slain)>();
        app.insert_resource(Orders::default());
        app.add_systems(FixedUpdate, (obey, chase, place, strike).chain().in_set(Combat));
    }
}

fn obey(
    orders: Res<Orders>,
    hierarchy: Hierarchy,
    mut knights: Query<(&Knight, &mut Offset)>,
    mut parts: Query<&mut Offset, Without<Knight>>,
) {
    for (&Knight(sword), offset) in &mut knights {
        offset.walk(orders.walk);
        for part in hierarchy.children(sword).chain([sword]).filter(|_| orders.aim != [0, 0]) {
            if let Ok(offset) = parts.get_mut(part) {
                offset.0 = orders.aim;
            }
        }
    }
}

fn chase(
    time: Res<Time>,
    knights: Query<&Cell, With<Knight>>,
    mut goblins: Query<&mut Offset, With<Goblin>>,
) {
    if let Ok(knight) = knights.single()
        && time.steps().is_multiple_of(3)
    {
        goblins.for_each(|offset| offset.walk(towards(offset.0, knight.0)));
    }
}

fn strike(
    mut commands: Commands,
    mut slain: EventWriter<Slain>,
    (hierarchy, occupants): (Hierarchy, Indexed<Cell>),
    edges: Query<(Entity, &Cell, &Edge)>,
    mut fighters: Query<(&mut Health, Has<Goblin>)>,
) {
    for (weapon, cell, edge) in &edges {
        let bearer = hierarchy.ancestors(weapon).last().and_then(|root| fighters.get(root).ok());
        let Some((_, by_goblin)) = bearer else { continue };
        for victim in occupants.get(&cell.0) {
            let Ok((health, is_goblin)) = fighters.get_mut(victim) else { continue };
            if is_goblin == by_goblin || health.0 == 0 {
                continue;
            }
            health.0 = health.0.saturating_sub(edge.0);
            if health.0 == 0 {
                // Its weapon goes with it.
                commands.despawn(victim);
                slain.send_batch(is_goblin.then_some(Slain));
            }
        }
    }
}
