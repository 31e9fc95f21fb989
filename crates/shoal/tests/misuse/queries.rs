//! Queries that ask for what their entry point cannot give.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Pos(f32);
#[derive(Component)]
#[component(sparse)]
struct Stunned;
#[derive(Component)]
#[component(tracked)]
struct Hp(i32);

fn a_write_through_a_shared_world(world: &World) {
    world.query::<&mut Pos>();
}

fn a_change_filter_with_no_reader(world: &mut World) {
    world.select::<Changed<Hp>>().despawn();
}

fn a_row_filter_on_an_untracked_type(_: Query<Entity, Changed<Pos>>) {}

fn a_sparse_term_in_a_chunk_loop(mut query: Query<&mut Stunned>) {
    query.iter_chunks_mut();
}

fn a_row_filter_in_a_chunk_loop(mut query: Query<&mut Pos, Changed<Hp>>) {
    query.iter_chunks_mut();
}

struct Peek;

// It would make a `&Pos` beside a query's `&mut Pos`.
impl shoal_ecs::QueryFilter for Peek {
    type Term = <&'static Pos as QueryData>::Term;
}

fn main() {}
