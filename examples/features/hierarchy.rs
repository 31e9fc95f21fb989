//! Parents and children: placing each part relative to its parent, and despawning a branch.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Offset(f32);
#[derive(Component, Default)]
struct Pos(f32);

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut world = World::new();
    let [tank, turret, barrel] =
        [100.0, 2.0, 5.0].map(|x| world.spawn((Offset(x), Pos::default())));
    world.set_parent(turret, tank)?;
    world.set_parent(barrel, turret)?;
    println!("{}", world.set_parent(tank, barrel).expect_err("that would be a cycle"));

    world.propagate::<(&Offset, &mut Pos), f32>(|parent, (offset, pos)| {
        pos.0 = parent.unwrap_or(&0.0) + offset.0;
        pos.0
    });
    assert_eq!(world.query::<&Pos>().get(barrel)?.0, 107.0);

    world.despawn(turret)?;
    assert!(world.contains(tank) && !world.contains(barrel));
    Ok(())
}
