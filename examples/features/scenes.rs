//! An app whose plugin defines a scene, of which two copies run apart from each other.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Rabbit;

struct Meadows;

impl Plugin for Meadows {
    fn build(&self, app: &mut App) {
        app.define_scene("meadow", |scene| {
            scene.add_systems(Startup, |mut commands: Commands| commands.spawn(Rabbit));
            scene.add_systems(FixedUpdate, breed);
        });
    }
}

/// It sees its own scene's rabbits, and the young land in that scene too.
fn breed(mut commands: Commands, rabbits: SceneQuery<&Rabbit>) {
    commands.spawn_batch((0..rabbits.count()).map(|_| Rabbit));
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut app = App::new();
    app.add_plugins(Meadows).build()?;
    app.load_scene("north", "meadow")?;
    app.step()?;
    app.load_scene("south", "meadow")?;
    app.step()?;
    println!("{}", app.world().inspect_storage());
    assert_eq!(app.world().len(), 4 + 2);

    app.world_mut().unload_scene("north")?;
    assert_eq!(app.world().len(), 2);
    Ok(())
}
