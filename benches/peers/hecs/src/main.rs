//! The rows as hecs does them.

mod access;
mod branchy;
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
        access::routes(),
        branchy::routes(),
    ];
    workload::serve(groups.into_iter().flatten());
}
