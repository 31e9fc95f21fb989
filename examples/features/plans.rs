//! A plan, in which your own function decides what runs, and how often.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Rock(u32);

fn split(mut commands: Commands, rocks: Query<(Entity, &Rock)>) {
    for (rock, Rock(mass)) in rocks.iter() {
        commands.despawn(rock);
        commands.spawn_batch([Rock(mass / 2), Rock(mass - mass / 2)]);
    }
}

fn report(rocks: Query<&Rock>) {
    println!("splitting {} rocks", rocks.count());
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut world = World::new();
    world.spawn(Rock(64));

    let mut plan = Plan::new();
    let both = [plan.add_system(split), plan.add_system(report)];
    plan.run(&mut world, |runner| {
        while runner.state().query::<&Rock>().iter().any(|rock| rock.0 > 4) {
            runner.run_parallel(&both)?;
            runner.sync()?;
        }
        Ok(())
    })?;
    assert_eq!(world.len(), 16);
    Ok(())
}
