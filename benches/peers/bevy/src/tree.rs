//! The hierarchy rows, through `ChildOf`.

use bevy_ecs::prelude::*;
use workload::digest::Digest;
use workload::kernel::compose;
use workload::tree::{Tree, parent};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    workload::tree::routes::<Nodes>("ChildOf").into()
}

#[derive(Component)]
struct Offset(V3);

#[derive(Component)]
struct Place(V3);

struct Nodes {
    world: World,
    query: QueryState<(&'static Offset, &'static mut Place, Option<&'static Children>)>,
    ids: Vec<Entity>,
    /// Nodes to visit, breadth first, each with its parent's place.
    queue: Vec<(Entity, V3)>,
}

impl Tree for Nodes {
    fn new() -> Self {
        let mut world = World::new();
        Self { query: world.query(), world, ids: Vec::new(), queue: Vec::new() }
    }

    fn build(&mut self, offsets: &[V3]) {
        self.ids.clear();
        for (i, &offset) in offsets.iter().enumerate() {
            let node = (Offset(offset), Place([0.0; 3]));
            self.ids.push(match parent(i) {
                Some(parent) => self.world.spawn((node, ChildOf(self.ids[parent]))).id(),
                None => self.world.spawn(node).id(),
            });
        }
    }

    fn propagate(&mut self) {
        let mut query = self.query.query_mut(&mut self.world);
        self.queue.clear();
        self.queue.push((self.ids[0], [0.0; 3]));
        let mut next = 0;
        while let Some(&(id, above)) = self.queue.get(next) {
            next += 1;
            let (offset, mut place, children) = query.get_mut(id).unwrap();
            let here = compose(&above, &offset.0);
            place.bypass_change_detection().0 = here;
            if let Some(children) = children {
                self.queue.extend(children.iter().map(|child| (child, here)));
            }
        }
    }

    fn despawn(&mut self) {
        self.world.despawn(self.ids[0]);
        self.world.clear_trackers();
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (offset, place, _) in self.query.iter(&self.world) {
            digest.add(&[offset.0, place.0]);
        }
    }
}
