//! The scene of the fight: its waves, and how it ends.

use serde::{Deserialize, Serialize};
use shoal_ecs::{game::*, prelude::*};

use crate::actors::{Goblin, Knight, goblin, knight};
use crate::combat::{Score, chase, collect, obey, strike};
use crate::flow::Mode;
use crate::space::{RADIUS, place};

const WAVES: i32 = 4;

/// It is the level's own, so each game starts with a new one.
#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Waves {
    sent: i32,
    /// Runs while no goblin is left.
    rest: Timer,
}

pub(crate) fn plugin(app: &mut App) {
    app.world_mut().register::<Waves>();
    app.define_scene("arena", |scene| {
        let fight = (obey, chase, place, collect, strike).chain();
        let referee = (
            send_wave.run_if(not(any_with_component::<Goblin>)),
            lose.run_if(not(any_with_component::<Knight>)),
        );
        scene.add_systems(Startup, open).add_systems(FixedUpdate, (fight, referee).chain());
    });
}

fn open(mut commands: Commands) {
    let rest = Timer::from_seconds(1.0, TimerMode::Repeating);
    commands.insert_scene_resource(Waves { sent: 0, rest });
    commands.insert_resource(Score::default());
    commands.spawn_tree(knight());
}

fn send_wave(
    time: Res<Time>,
    mut waves: ResMut<Waves>,
    mut next: ResMut<NextState<Mode>>,
    mut commands: Commands,
) {
    if !waves.rest.tick(time.delta()).just_finished() {
        return;
    }
    if waves.sent == WAVES {
        return next.set(Mode::Victory);
    }
    waves.sent += 1;
    for at in (0..waves.sent).flat_map(|i| [[RADIUS, i * 3 - 4], [2 - i * 2, -RADIUS]]) {
        commands.spawn_tree(goblin(at, 3, 1));
    }
    if waves.sent == WAVES {
        commands.spawn_tree(goblin([-RADIUS, RADIUS], 12, 2));
    }
}

fn lose(mut next: ResMut<NextState<Mode>>) {
    next.set(Mode::Defeat);
}
