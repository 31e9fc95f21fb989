//! The rows as shipyard does them.

mod edits;
mod queries;
mod store;

fn main() {
    let groups = [queries::routes(), edits::routes()];
    workload::serve(groups.into_iter().flatten());
}
