//! Rolling back to a snapshot when a late input shows that a guess was wrong.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Pos(i32);

fn steer(mut players: Query<&mut Pos>, input: Arg<i32>) {
    players.for_each(|pos| pos.0 += *input);
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let player = world.spawn(Pos(0));
    schedule.add_systems(steer);
    let confirmed = world.snapshot()?;

    let mut replay = |inputs: [i32; 3]| -> anyhow::Result<u64> {
        world.restore(&confirmed)?;
        for mut input in inputs {
            schedule.run_with(&mut world, &mut input)?;
        }
        println!("{inputs:?} ends at {}", world.query::<&Pos>().get(player)?.0);
        Ok(world.checksum()?)
    };
    let (guessed, corrected) = (replay([1, 1, 1])?, replay([1, -1, 1])?);
    assert_ne!(guessed, corrected);
    assert_eq!(replay([1, -1, 1])?, corrected);
    Ok(())
}
