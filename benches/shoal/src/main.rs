//! The rows as Shoal does them.

mod access;
mod branchy;
mod edits;
mod game;
mod join;
mod levels;
mod ordinary;
mod persist;
mod queries;
mod replication;
mod rollback;
mod scaling;
mod shapes;
mod sizes;
mod small;
mod spatial;
mod store;
mod sync_test;
mod systems;
mod tree;
mod upkeep;

fn main() {
    let groups = [
        queries::routes(),
        edits::routes(),
        systems::routes(),
        tree::routes(),
        join::routes(),
        persist::routes(),
        rollback::routes(),
        upkeep::routes(),
        scaling::routes(),
        game::routes(),
        levels::routes(),
        shapes::routes(),
        sizes::routes(),
        access::routes(),
        branchy::routes(),
        ordinary::routes(),
        small::routes(),
        spatial::routes(),
        sync_test::routes(),
        replication::routes(),
    ];
    workload::serve(groups.into_iter().flatten());
}
