//! The rows as Shoal does them.

mod edits;
mod game;
mod persist;
mod queries;
mod rollback;
mod scaling;
mod shapes;
mod sizes;
mod store;
mod systems;
mod tree;
mod upkeep;

fn main() {
    let groups = [
        queries::routes(),
        edits::routes(),
        systems::routes(),
        tree::routes(),
        persist::routes(),
        rollback::routes(),
        upkeep::routes(),
        scaling::routes(),
        game::routes(),
        shapes::routes(),
        sizes::routes(),
    ];
    workload::serve(groups.into_iter().flatten());
}
