//! The rows as hecs does them.

mod edits;
mod persist;
mod queries;
mod rollback;
mod shapes;
mod sizes;
mod store;

fn main() {
    let groups = [
        queries::routes(),
        edits::routes(),
        persist::routes(),
        rollback::routes(),
        shapes::routes(),
        sizes::routes(),
    ];
    workload::serve(groups.into_iter().flatten());
}
