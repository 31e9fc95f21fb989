//! Reacting to what happened: a change filter, an event and an observer.

use shoal_ecs::prelude::*;

#[derive(Component)]
#[component(tracked)]
struct Hp(i32);
#[derive(Component)]
struct Purse(u32);
#[derive(Component)]
struct Coin;
#[derive(Event)]
struct Died(Entity);

fn notice(hurt: Query<(Entity, &Hp), Changed<Hp>>, mut died: EventWriter<Died>) {
    for (entity, hp) in hurt.iter() {
        println!("{entity} now has {} hp", hp.0);
        if hp.0 <= 0 {
            died.send(Died(entity));
        }
    }
}

fn bury(mut died: EventReader<Died>, mut commands: Commands) {
    died.read().for_each(|Died(entity)| commands.despawn(*entity));
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut world = World::new();
    world.on_remove::<Purse>(|_owner, purse, _world, commands| {
        commands.spawn_batch((0..purse.0).map(|_| Coin));
    });
    world.spawn((Hp(9), Purse(1)));
    let thief = world.spawn((Hp(2), Purse(5)));

    let mut schedule = Schedule::new();
    schedule.add_systems((notice, bury)).run(&mut world)?;
    world.query_mut::<&mut Hp>().get_mut(thief)?.0 = 0;
    schedule.run(&mut world)?;
    assert_eq!(world.query::<&Coin>().count(), 5);
    Ok(())
}
