//! No view lets a short-lived value into a stored one.

use shoal_ecs::prelude::*;

#[derive(Component)]
struct Name(&'static str);

fn through_a_guard<'a>(guard: Mut<'a, &'static str>) -> Mut<'a, &'a str> {
    guard
}

fn through_a_system<'w>(query: Query<'w, 'w, &'static Name>) -> &'static Name {
    query.into_single().unwrap()
}

#[derive(Resource)]
struct Callback<T>(T);

fn through_a_supertype<'w>(
    callback: ResMut<'w, Callback<for<'a> fn(&'a u8)>>,
) -> ResMut<'w, Callback<fn(&'static u8)>> {
    callback
}

fn main() {}
