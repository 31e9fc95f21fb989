//! The rows as bevy_ecs does them.

mod access;
mod branchy;
mod edits;
mod game;
mod queries;
mod shapes;
mod sizes;
mod small;
mod store;
mod systems;
mod tree;

fn main() {
    let groups = [
        queries::routes(),
        edits::routes(),
        systems::routes(),
        tree::routes(),
        game::routes(),
        shapes::routes(),
        sizes::routes(),
        access::routes(),
        branchy::routes(),
        small::routes(),
    ];
    workload::serve(groups.into_iter().flatten());
}
