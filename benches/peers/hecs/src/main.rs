//! The rows as hecs does them.

mod edits;
mod persist;
mod queries;
mod store;

fn main() {
    let groups = [queries::routes(), edits::routes(), persist::routes()];
    workload::serve(groups.into_iter().flatten());
}
