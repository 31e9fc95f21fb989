//! Functions as systems, with a resource, commands, an order and a run condition.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Fuse(u32);
#[derive(Resource)]
struct Rockets(u32);

fn launch(mut commands: Commands, mut rockets: ResMut<Rockets>) {
    rockets.0 -= 1;
    commands.spawn(Fuse(2));
}

fn burn(mut commands: Commands, mut fuses: Query<(Entity, &mut Fuse)>) {
    for (rocket, fuse) in fuses.iter_mut() {
        fuse.0 -= 1;
        if fuse.0 == 0 {
            println!("{rocket} bursts");
            commands.despawn(rocket);
        }
    }
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut world = World::new();
    world.insert_resource(Rockets(3));

    let mut schedule = Schedule::new();
    schedule.add_systems((launch.run_if(|left: Res<Rockets>| left.0 > 0), burn).chain());
    for _ in 0..4 {
        schedule.run(&mut world)?;
    }
    assert_eq!((world.len(), world.resource::<Rockets>().0), (0, 0));
    Ok(())
}
