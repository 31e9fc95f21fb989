//! The rows on plain `Vec` columns: the floor, with no ids, archetypes or checks.

mod edits;
mod persist;
mod queries;
mod store;
mod systems;
mod tree;

fn main() {
    let groups =
        [queries::routes(), edits::routes(), persist::routes(), systems::routes(), tree::routes()];
    workload::serve(groups.into_iter().flatten());
}
