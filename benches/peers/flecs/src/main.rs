//! The rows as flecs does them.

mod edits;
mod join;
mod queries;
mod store;

fn main() {
    let groups = [queries::routes(), edits::routes(), join::routes()];
    workload::serve(groups.into_iter().flatten());
}
