//! Looking into an entity, the storage and a schedule.

use shoal_ecs::prelude::*;

#[derive(Component, Debug)]
struct Pos(f32);
#[derive(Component, Debug)]
struct Vel(f32);
#[derive(Component)]
#[component(sparse)]
struct Stunned;

fn movement(mut query: Query<(&mut Pos, &Vel), Without<Stunned>>) {
    query.for_each(|(pos, vel)| pos.0 += vel.0);
}

fn stun(mut commands: Commands, query: Query<(Entity, &Pos)>) {
    for (entity, _) in query.iter().filter(|(_, pos)| pos.0 > 9900.0) {
        commands.insert(entity, Stunned);
    }
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut world = World::new();
    world.spawn_batch((0..10_000).map(|n| (Pos(n as f32), Vel(1.0))));
    let post = world.spawn(Pos(1e4));
    let mut schedule = Schedule::new();
    schedule.add_systems((movement, stun)).run(&mut world)?;

    println!("{}\n", world.inspect(post)?);
    println!("{}\n", world.inspect_storage());
    schedule.systems().for_each(|system| println!("{system}"));
    println!("\n{}", schedule.to_dot(&mut world)?);
    assert_eq!(world.inspect(post)?.components().len(), 2);
    Ok(())
}
