//! The simulation that `cargo xtask package` builds outside the checkout.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Fuse(u32);

fn burn(mut commands: Commands, mut fuses: Query<(Entity, &mut Fuse)>) {
    for (entity, fuse) in fuses.iter_mut() {
        fuse.0 -= 1;
        if fuse.0 == 0 {
            commands.despawn(entity);
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    world.spawn_batch((1..=10_000).map(Fuse));
    schedule.add_systems(burn);
    for _ in 0..100 {
        schedule.run(&mut world)?;
    }

    let mut save = Vec::new();
    world.save(&mut save)?;
    let mut loaded = World::new();
    loaded.register::<Fuse>();
    loaded.load(&save[..])?;
    assert_eq!((loaded.len(), loaded.checksum()?), (9_900, world.checksum()?));
    println!("{} entities, checksum {:016x}", loaded.len(), loaded.checksum()?);
    Ok(())
}
