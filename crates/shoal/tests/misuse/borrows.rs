//! No item outlives the borrow that keeps it unique.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Pos(f32);

fn two_results_of_get_mut(world: &mut World, e: Entity) {
    let first = world.get_mut::<Pos>(e).unwrap();
    let second = world.get_mut::<Pos>(e).unwrap();
    first.0 = second.0;
}

fn two_results_of_a_query(mut query: Query<&mut Pos>, e: Entity) {
    let first = query.get_mut(e).unwrap();
    let second = query.get_mut(e).unwrap();
    first.0 = second.0;
}

fn two_results_of_a_seeker(mut query: Query<&mut Pos>, e: Entity) {
    let mut seeker = query.seeker();
    let first = seeker.get(e).unwrap();
    let second = seeker.get(e).unwrap();
    first.0 = second.0;
}

fn a_read_kept_across_a_write(mut query: Query<&mut Pos>, e: Entity) {
    let read = query.as_readonly().get(e).unwrap();
    query.for_each(|pos| pos.0 = read.0);
}

fn a_slice_kept_across_a_write(mut query: Query<&mut Pos>) {
    let slice = query.iter_chunks().next().unwrap();
    query.for_each(|pos| pos.0 = slice[0].0);
}

fn an_item_kept_across_a_despawn(world: &mut World, e: Entity) -> f32 {
    let pos = world.query::<&Pos>().get(e).unwrap();
    world.despawn(e).unwrap();
    pos.0
}

fn a_copy_of_a_query_that_writes(query: Query<&mut Pos>) {
    drop((query, query));
}

fn an_item_kept_past_its_predicate(world: &mut World) {
    let mut kept = &Pos(0.0);
    world.select::<()>().matching::<&Pos>(|pos| { kept = pos; true }).despawn();
}

fn a_slice_kept_past_its_factory(world: &mut World) {
    let mut kept = None;
    world.factory::<()>().spawn(1, |ids, ()| kept = Some(ids));
}

fn two_members_of_a_set(mut set: ParamSet<(Query<&mut Pos>, Query<&Pos>)>) {
    let (first, second) = (set.p0(), set.p1());
    drop((first, second));
}

fn main() {}
