//! A component that is defined while the program runs, as a script or an editor would.

use std::alloc::Layout;

use shoal_ecs::prelude::*;
use shoal_ecs::{Descriptor, DynamicQuery, StorageKind};

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut world = World::new();
    let colour = Descriptor::dynamic("colour", Layout::new::<[u8; 3]>(), StorageKind::Table);
    let colour = world.define_component(colour)?;
    let lamp = world.spawn(());
    world.insert_by_id(lamp, colour, &[200, 100, 0])?;

    DynamicQuery::new(&world, &[colour], &[])?.for_each_mut(&mut world, |row| {
        row.get_mut(colour).expect("the query asks for it").reverse();
    });
    println!("{}", world.inspect(lamp)?);
    assert_eq!(world.get_by_id(lamp, colour)?, [0, 100, 200]);
    Ok(())
}
