//! The spellings that programs are written against.

use shoal_ecs::prelude::*;

#[derive(Component, Clone, Copy, Default, Debug, PartialEq)]
struct Pos(f32);
#[derive(Component, Clone, Copy, Default, Debug, PartialEq)]
struct Vel(f32);
#[derive(Component, Clone, Debug, PartialEq)]
struct Home(Pos);
#[derive(Component, Clone, Debug, PartialEq)]
#[component(tracked)]
struct Hp(i32);
#[derive(Component, Clone)]
struct Frozen;
#[derive(Component, Clone)]
#[component(sparse)]
struct Stunned;
#[derive(Component, Clone)]
struct Target(#[entity] Entity);
#[derive(Bundle, Default)]
struct Body {
    pos: Pos,
    vel: Vel,
}
#[derive(Fields, Clone, Default)]
struct Particle {
    x: f32,
    y: f32,
}
#[derive(QueryData)]
struct Mover<'a> {
    id: Entity,
    pos: &'a mut Pos,
    vel: Option<&'a Vel>,
}

type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

#[test]
fn entities_are_made_read_and_edited() -> Outcome {
    let mut world = World::new();
    let e = world.spawn((Pos::default(), Hp(3), Target(Entity::PLACEHOLDER)));
    let all: Vec<Entity> = world.spawn_batch((0..3).map(|_| Body::default())).collect();
    world.factory::<(Pos, Vel)>().spawn(5000, |ids, (pos, vel)| {
        assert_eq!((ids.len(), ids.len()), (pos.len(), vel.len()));
        vel.fill(Vel(1.0));
    });
    assert_eq!((all.len(), world.len()), (3, 5004));

    world.insert(e, (Frozen, Stunned))?;
    world.remove::<(Frozen, Vel)>(e)?;
    world.get_mut::<Hp>(e).unwrap().0 += 1;
    let pos: &mut Pos = world.get_mut::<Pos>(e).unwrap();
    pos.0 = 2.0;
    assert_eq!(world.take::<(Hp, Pos)>(e)?, (Hp(4), Pos(2.0)));
    assert!(world.has::<Stunned>(e) && !world.has::<Frozen>(e));
    world.despawn(e)?;
    assert!(!world.contains(e));
    Ok(())
}

#[test]
fn queries_walk_and_seek() -> Outcome {
    let mut world = World::new();
    let [a, b] = [(); 2].map(|()| world.spawn((Pos(0.0), Vel(1.0))));
    let frozen = world.spawn((Pos(0.0), Vel(1.0), Frozen));

    for (pos, vel) in world.query_mut::<(&mut Pos, &Vel)>().filter::<Without<Frozen>>() {
        pos.0 += vel.0;
    }
    let mut q = world.query_mut::<(&mut Pos, &Vel)>();
    q.for_each(|(pos, vel)| pos.0 += vel.0);
    q.for_each_chunk(|(pos, vel): (&mut [Pos], &[Vel])| pos[0].0 += vel[0].0);
    q.par_for_each(|(pos, vel)| pos.0 += vel.0);
    q.par_for_each_chunk(|(pos, vel)| pos[0].0 += vel[0].0);
    let [(first, _), (second, _)] = q.get_many_mut([a, b])?;
    std::mem::swap(first, second);
    q.get_mut(frozen)?.0.0 += 0.5;
    assert_eq!(q.iter_many(&[b, a]).map(|(pos, _)| pos.0).collect::<Vec<_>>(), [5.0, 3.0]);
    assert!(q.contains(a) && !q.is_empty() && q.single().is_err() && q.count() == 3);

    let mut kept = QueryState::<Mover, Without<Frozen>>::new(&mut world);
    kept.query_mut(&mut world).for_each(|mover| {
        assert_ne!(mover.id, frozen);
        mover.pos.0 -= mover.vel.unwrap().0;
    });
    assert!(kept.query_mut(&mut world).iter().map(|m| (m.id, m.pos.0)).eq([(a, 2.0), (b, 4.0)]));

    let pos = world.query::<&Pos>().get(frozen)?;
    let (read_only, mut sum) = (world.query::<&Pos>(), 0.0);
    read_only.for_each(|pos| sum += pos.0);
    assert_eq!((pos.0, sum), (4.5, 10.5));
    Ok(())
}

#[test]
fn bulk_edits_count_their_entities() {
    let mut world = World::new();
    let ids: Vec<_> = world.spawn_batch((0..10).map(|n| (Pos(n as f32), Hp(n)))).collect();
    assert_eq!(world.select::<With<Pos>>().insert(Frozen), 10);
    assert_eq!(world.select::<With<Pos>>().insert_with::<&Pos, _>(|pos| Home(*pos)), 10);
    assert_eq!(world.select::<With<Frozen>>().exchange::<Frozen, _>(Vel::default()), 10);
    assert_eq!(world.select::<With<Frozen>>().remove::<Frozen>(), 0);
    assert_eq!(world.select::<()>().matching::<&Hp>(|hp| hp.0 <= 0).despawn(), 1);
    assert_eq!(world.select_entities(&[ids[0], ids[1], ids[1]]).despawn(), 1);
    assert_eq!(world.get::<Home>(ids[9]), Some(&Home(Pos(9.0))));
}

#[test]
fn fields_are_reached_by_proxy_and_by_slice() {
    let mut world = World::new();
    let e = world.spawn((Particle { x: 1.0, y: 2.0 }, Frozen));
    world.query_mut::<&mut Particle>().for_each(|p| *p.x += 1.0);
    world.query_mut::<&mut Particle>().for_each_chunk(|p| p.y[0] += p.x[0]);
    *world.get_mut::<Particle>(e).unwrap().x = 0.0;
    assert_eq!(*world.get::<Particle>(e).unwrap().y, 4.0);
    assert!(world.query::<Has<Particle>>().filter::<With<Particle>>().single().unwrap());
    assert_eq!(world.take::<Particle>(e).unwrap().x, 0.0);
    assert!(!world.has::<Particle>(e));
}
