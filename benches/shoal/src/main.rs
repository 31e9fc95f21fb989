//! The rows as Shoal does them.

mod edits;
mod persist;
mod queries;
mod scaling;
mod shapes;
mod sizes;
mod store;
mod systems;
mod upkeep;

fn main() {
    let groups = [
        queries::routes(),
        edits::routes(),
        systems::routes(),
        persist::routes(),
        upkeep::routes(),
        scaling::routes(),
        shapes::routes(),
        sizes::routes(),
    ];
    workload::serve(groups.into_iter().flatten());
}
