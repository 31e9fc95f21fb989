//! The display scene, which lasts when the level is gone.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

use crate::actors::{Health, Knight};
use crate::combat::{CombatPlugin, Slain};
use crate::level::Outcome;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
enum Gauge {
    Health(u32),
    Slain(usize),
}

pub(crate) struct HudPlugin;

impl Plugin for HudPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().register::<Gauge>();
        app.add_systems(Startup, |mut commands: Commands| commands.load_scene("hud", "hud"));
        app.define_scene("hud", |scene| {
            scene.add_systems(Startup, lay_out).add_systems(Update, refresh);
        });
    }

    fn needs(&self) -> Vec<PluginId> {
        vec![PluginId::of::<CombatPlugin>()]
    }
}

fn lay_out(mut commands: Commands) {
    commands.spawn_batch([Gauge::Health(0), Gauge::Slain(0)]);
}

/// The gauges are its own, while the plain query finds the knight in the level.
fn refresh(
    mut gauges: SceneQuery<&mut Gauge>,
    knights: Query<&Health, With<Knight>>,
    outcome: Option<Res<Outcome>>,
    mut slain: EventReader<Slain>,
) {
    for gauge in gauges.iter_mut() {
        match (gauge, knights.single()) {
            (Gauge::Slain(count), _) => *count += slain.read().count(),
            (Gauge::Health(shown), Ok(health)) => *shown = health.0,
            (Gauge::Health(shown), _) if outcome.as_deref() == Some(&Outcome::Defeat) => *shown = 0,
            (Gauge::Health(_), _) => {}
        }
    }
}

/// What the display says.
pub(crate) fn text(world: &World) -> String {
    let gauges = world.query::<&Gauge>().into_iter().map(|gauge| match gauge {
        Gauge::Health(health) => format!("health {health}"),
        Gauge::Slain(count) => format!("slain {count}"),
    });
    let outcome = world.get_resource::<Outcome>().map(|outcome| format!("{outcome:?}"));
    gauges.chain(outcome).collect::<Vec<_>>().join(", ")
}
