//! The hierarchy rows, through `ChildOf`.

use bevy_ecs::prelude::*;
use workload::digest::Digest;
use workload::kernel::compose;
use workload::tree::{Tree, parent};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    let batched = workload::tree::routes::<Nodes<true>>("ChildOf, spawn_batch");
    batched.into_iter().chain(workload::tree::routes::<Nodes<false>>("ChildOf")).collect()
}

#[derive(Component)]
struct Offset(V3);

#[derive(Component)]
struct Place(V3);

/// With `BULK`, each level of the tree is spawned in one batch.
struct Nodes<const BULK: bool> {
    world: World,
    query: QueryState<(&'static Offset, &'static mut Place, Option<&'static Children>)>,
    ids: Vec<Entity>,
    /// Nodes to visit, breadth first, each with its parent's place.
    queue: Vec<(Entity, V3)>,
}

impl<const BULK: bool> Tree for Nodes<BULK> {
    fn new() -> Self {
        let mut world = World::new();
        Self { query: world.query(), world, ids: Vec::new(), queue: Vec::new() }
    }

    fn build(&mut self, offsets: &[V3]) {
        self.ids.clear();
        let node = |i: usize| (Offset(offsets[i]), Place([0.0; 3]));
        self.ids.push(self.world.spawn(node(0)).id());
        while self.ids.len() < offsets.len() {
            let done = self.ids.len();
            let level = done..offsets.len().min(done * 4 + 1);
            let children = level.map(|i| (node(i), ChildOf(self.ids[parent(i).unwrap()])));
            let born: Vec<_> = if BULK {
                self.world.spawn_batch(children).collect()
            } else {
                children.map(|child| self.world.spawn(child).id()).collect()
            };
            self.ids.extend(born);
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
