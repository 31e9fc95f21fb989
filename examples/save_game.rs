//! A game's third release opens a save that its first release wrote.
//!
//! Run it with `cargo run --example save_game`.

use std::fs::File;

use anyhow::Result;
use shoal_ecs::{Limits, LoadOptions, SaveOptions, SaveSummary};

mod first_release {
    use serde::{Deserialize, Serialize};
    use shoal_ecs::prelude::*;

    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Name(String);

    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Hp(u8);

    #[derive(Component, Serialize, Deserialize)]
    #[component(save)]
    struct Hunger(f32);

    pub(crate) fn play() -> World {
        let mut world = World::new();
        world.spawn((Name("Ada".into()), Hp(7), Hunger(0.5)));
        world.spawn((Name("Brom".into()), Hp(12)));
        world
    }
}

mod third_release {
    use serde::{Deserialize, Serialize};
    use shoal_ecs::prelude::*;

    /// The same as ever, though it has moved to another module.
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    pub(crate) struct Name(pub(crate) String);

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, version = 3, renamed_from = "hp")]
    pub(crate) struct Health {
        pub(crate) now: i32,
        pub(crate) most: i32,
    }

    #[derive(Deserialize)]
    struct HealthV1(u8);

    #[derive(Deserialize)]
    struct HealthV2(i32);

    pub(crate) fn world() -> World {
        let mut world = World::new();
        world.register::<(Name, Health)>();
        world.migrate::<Health, HealthV1, _>(1, |old| HealthV2(i32::from(old.0) * 10));
        world.migrate::<Health, HealthV2, _>(2, |old| Health { now: old.0, most: old.0.max(100) });
        world
    }
}

fn main() -> Result<()> {
    upgrade().map(drop)
}

/// Describes each character of the upgraded save.
fn upgrade() -> Result<Vec<String>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("slot1.shoal");
    first_release::play().save_file(&path)?;
    println!("The first release saved {}", SaveSummary::read(File::open(&path)?, Limits::new())?);

    // Hunger has been cut from the game, which is an error unless it is expected.
    let mut world = third_release::world();
    if let Err(error) = world.load_file(&path) {
        println!("A strict load fails: {error}");
    }
    let report = world.load_with(File::open(&path)?, &LoadOptions::new().skip_unknown())?;
    println!("A lenient one migrates {:?} and skips {:?}.", report.migrated(), report.skipped());

    // A game would play on here, and call `poll` each frame.
    let saving = world.save_in_background(&path, &SaveOptions::new().verify())?;
    println!("Saved again, in {} bytes.", saving.wait()?.bytes());

    world.load_file(&path)?;
    let characters = world.query::<(&third_release::Name, &third_release::Health)>();
    let lines = characters
        .iter()
        .map(|(name, health)| format!("{}: {}/{}", name.0, health.now, health.most));
    Ok(lines.inspect(|line| println!("{line}")).collect())
}

#[test]
fn the_old_save_is_migrated_through_both_steps() {
    let mut lines = upgrade().unwrap();
    lines.sort();
    assert_eq!(lines, ["Ada: 70/100", "Brom: 120/120"]);
}
