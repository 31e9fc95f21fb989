//! Visiting entities one by one, a chunk at a time, and by handle.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Pos(f32);
#[derive(Component)]
struct Vel(f32);
#[derive(Component)]
struct Anchored;

/// One column for each field, so that a loop over `heat` reads nothing else.
#[derive(Fields)]
struct Ember {
    heat: f32,
    size: f32,
}

#[cfg_attr(test, test)]
fn main() -> anyhow::Result<()> {
    let mut world = World::new();
    let boat = world.spawn((Pos(0.0), Vel(2.0)));
    let buoy = world.spawn((Pos(9.0), Vel(2.0), Anchored));
    world.spawn_batch((0..1000).map(|_| Ember { heat: 8.0, size: 1.0 }));

    let mut drifting = world.query_mut::<(&mut Pos, &Vel)>().filter::<Without<Anchored>>();
    drifting.for_each(|(pos, vel)| pos.0 += vel.0);
    for (entity, pos, anchored) in world.query::<(Entity, &Pos, Has<Anchored>)>() {
        println!("{entity} is at {}, anchored: {anchored}", pos.0);
    }

    world.query_mut::<&mut Ember>().for_each_chunk(|embers| {
        embers.heat.iter_mut().for_each(|heat| *heat /= 2.0);
    });
    assert!(world.query::<&Ember>().iter().all(|ember| *ember.heat == 4.0 * ember.size));

    let mut places = world.query_mut::<&mut Pos>();
    let [from, to] = places.get_many_mut([boat, buoy])?;
    assert_eq!(to.0 - from.0, 7.0);
    Ok(())
}
