//! Editing many entities at once, which hands whole pages from one archetype to another.

use shoal_ecs::prelude::*;

#[derive(Component, Clone, Default)]
struct Hp(u32);
#[derive(Component)]
struct MaxHp(u32);
#[derive(Component, Clone)]
struct Asleep;
#[derive(Component, Clone)]
struct Alert;

#[cfg_attr(test, test)]
fn main() {
    let mut world = World::new();
    world.factory::<(Hp,)>().spawn(10_000, |ids, (hps,)| {
        hps.iter_mut().zip(ids).for_each(|(hp, id)| hp.0 = id.index() % 10);
    });

    world.select::<With<Hp>>().insert(Asleep);
    world.select::<()>().insert_with::<&Hp, _>(|hp| MaxHp(hp.0));
    let died = world.select::<()>().matching::<&Hp>(|hp| hp.0 == 0).despawn();
    let strong = world.select::<With<Asleep>>().matching::<&MaxHp>(|max| max.0 >= 8);
    let woken = strong.exchange::<Asleep, _>(Alert);

    println!("{died} died, {woken} woke, {} sleep on", world.query::<&Asleep>().count());
    assert_eq!((died, woken), (1000, 2000));
}
