//! Observers as systems, stored systems, names, trees, clones and disabled entities.

mod entities;
mod observers;
mod reads;
mod systems;

mod prelude {
    pub(crate) use shoal_ids::Entity;
    pub(crate) use shoal_macros::*;
    pub(crate) use shoal_orch::{If, In, IntoSystems};
    pub(crate) use shoal_query::*;
    pub(crate) use shoal_reg::*;
}

use prelude::*;

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(tracked)]
struct Hp(u32);

#[derive(Resource, Clone, Default)]
#[resource(init)]
struct Log(Vec<String>);

fn logged(world: &mut World) -> String {
    std::mem::take(&mut world.resource_mut::<Log>().0)[..].join(" ")
}

/// A root with two children, of which the first has one. Each has a name, and its place as `Hp`.
fn family(world: &mut World) -> [Entity; 4] {
    let member = |name: &'static str, hp| (Name::new(name), Hp(hp));
    let a = Tree::new(member("a", 1)).child(member("x", 2));
    let root = world.spawn_tree(Tree::new(member("root", 0)).child(a).child(member("b", 3)));
    let below = ["a", "a/x", "b"].map(|path| world.names().find_from(root, path).unwrap());
    [root, below[0], below[1], below[2]]
}
