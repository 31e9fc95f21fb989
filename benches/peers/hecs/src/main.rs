//! The rows as hecs does them.

mod edits;
mod persist;
mod queries;
mod shapes;
mod sizes;
mod store;

fn main() {
    let groups =
        [queries::routes(), edits::routes(), persist::routes(), shapes::routes(), sizes::routes()];
    workload::serve(groups.into_iter().flatten());
}
