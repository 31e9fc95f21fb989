//! The level scene: its waves, and how it ends.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use crate::actors::{Goblin, Knight, chief, goblin, knight};
use crate::combat::{Combat, CombatPlugin};
use crate::space::{Offset, RADIUS};

const WAVES: i32 = 4;

/// How the game ended. It is the root's, so it outlasts the level.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub(crate) enum Outcome {
    Victory,
    Defeat,
}

/// How many waves have come. It is the level's own.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Wave(i32);

pub(crate) struct LevelPlugin;

impl Plugin for LevelPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().register::<(Outcome, Wave)>();
        app.add_systems(Startup, |mut commands: Commands| commands.load_scene("level", "arena"));
        app.define_scene("arena", |scene| {
            scene.add_systems(Startup, open).add_systems(FixedUpdate, referee.after(Combat));
        });
    }

    fn needs(&self) -> Vec<PluginId> {
        vec![PluginId::of::<CombatPlugin>()]
    }
}

fn open(mut commands: Commands) {
    commands.insert_scene_resource(Wave(0));
    knight().queue(&mut commands, ());
}

fn referee(
    mut commands: Commands,
    mut wave: ResMut<Wave>,
    knights: SceneQuery<(), With<Knight>>,
    goblins: SceneQuery<(), With<Goblin>>,
) {
    if knights.is_empty() || (goblins.is_empty() && wave.0 == WAVES) {
        commands.insert_resource(if knights.is_empty() {
            Outcome::Defeat
        } else {
            Outcome::Victory
        });
        commands.unload_scene("level");
    } else if goblins.is_empty() {
        wave.0 += 1;
        let rank = (0..wave.0).flat_map(|i| [[RADIUS, i * 3 - 4], [2 - i * 2, -RADIUS]]);
        commands.queue(|world| _ = goblin().spawn_batch(world, rank.map(Offset)));
        if wave.0 == WAVES {
            chief().queue(&mut commands, Offset([-RADIUS, RADIUS]));
        }
    }
}
