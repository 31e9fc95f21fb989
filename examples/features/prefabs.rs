//! A template for an entity and its children, a variant of it, and a batch of instances.

use shoal_ecs::prelude::*;

#[derive(Component, Clone, Debug)]
struct Hull(u32);
#[derive(Component, Clone, Debug)]
struct Calibre(u32);

/// Names the child, so that each instance can tell which entity it became.
struct Gun;

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let sloop = Prefab::of(Hull(10)).child(Gun, &Prefab::of(Calibre(6)));
    let frigate = sloop.with(Hull(40));

    let mut world = World::new();
    let flagship = frigate.spawn(&mut world, ());
    sloop.spawn_batch(&mut world, [Hull(8), Hull(9)]);

    let gun = flagship.slot(Gun).entity();
    println!("{}\n{}", world.inspect(flagship.entity())?, world.inspect(gun)?);
    assert_eq!(world.parent(gun), Some(flagship.entity()));
    assert_eq!(world.query::<&Hull>().iter().map(|hull| hull.0).sum::<u32>(), 57);
    assert_eq!(world.query::<&Calibre>().iter().map(|gun| gun.0).sum::<u32>(), 18);
    Ok(())
}
