//! The rows as bevy_ecs does them.

mod edits;
mod queries;
mod store;
mod systems;
mod tree;

fn main() {
    let groups = [queries::routes(), edits::routes(), systems::routes(), tree::routes()];
    workload::serve(groups.into_iter().flatten());
}
