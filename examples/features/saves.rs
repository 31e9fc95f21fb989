//! Saving a world, looking into the save, and loading it into a later version of the game.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{Limits, SaveSummary};

#[derive(Component, Serialize, Deserialize)]
#[component(save = "health")]
struct OldHealth(u8);

#[derive(Component, Debug, Serialize, Deserialize)]
#[component(save, version = 2)]
struct Health {
    now: u32,
    most: u32,
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut old = World::new();
    let knight = old.spawn(OldHealth(70));
    let mut save = Vec::new();
    old.save(&mut save)?;
    println!("{}", SaveSummary::read(&save[..], Limits::default())?);

    let mut new = World::new();
    new.register::<Health>();
    new.migrate::<Health, OldHealth, _>(1, |old| Health { now: old.0.into(), most: 100 });
    new.load(&save[..])?;
    println!("{}", new.inspect(knight)?);
    assert_eq!(new.get::<Health>(knight).map(|health| health.now), Some(70));
    Ok(())
}
