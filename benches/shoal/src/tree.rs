//! The hierarchy rows.

use shoal_ecs::prelude::*;
use workload::digest::Digest;
use workload::kernel::compose;
use workload::tree::{Tree, parent};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    let passes = workload::tree::routes::<Nodes<true>>("spawn_batch, propagate");
    passes.into_iter().chain(workload::tree::routes::<Nodes<false>>("spawn, children")).collect()
}

#[derive(Component)]
struct Offset(V3);

#[derive(Component)]
struct Place(V3);

/// With `BULK`, nodes are spawned in one batch and visited by the built-in pass.
#[derive(Default)]
struct Nodes<const BULK: bool> {
    world: World,
    ids: Vec<Entity>,
    /// Nodes to visit, breadth first, each with its parent's place.
    queue: Vec<(Entity, V3)>,
}

impl<const BULK: bool> Tree for Nodes<BULK> {
    fn new() -> Self {
        Self::default()
    }

    fn build(&mut self, offsets: &[V3]) {
        self.ids.clear();
        let nodes = offsets.iter().map(|&offset| (Offset(offset), Place([0.0; 3])));
        if BULK {
            self.ids.extend(self.world.spawn_batch(nodes));
        } else {
            self.ids.extend(nodes.map(|node| self.world.spawn(node)));
        }
        for (i, &id) in self.ids.iter().enumerate() {
            if let Some(parent) = parent(i) {
                self.world.set_parent(id, self.ids[parent]).unwrap();
            }
        }
    }

    fn propagate(&mut self) {
        if BULK {
            return self.world.propagate::<(&Offset, &mut Place), V3>(|above, (offset, place)| {
                place.0 = compose(above.unwrap_or(&[0.0; 3]), &offset.0);
                place.0
            });
        }
        self.queue.clear();
        self.queue.push((self.ids[0], [0.0; 3]));
        let mut next = 0;
        while let Some(&(id, above)) = self.queue.get(next) {
            next += 1;
            let here = compose(&above, &self.world.get::<Offset>(id).unwrap().0);
            self.world.get_mut::<Place>(id).unwrap().0 = here;
            self.queue.extend(self.world.children(id).map(|child| (child, here)));
        }
    }

    fn despawn(&mut self) {
        self.world.despawn(self.ids[0]).unwrap();
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (offset, place) in self.world.query::<(&Offset, &Place)>() {
            digest.add(&[offset.0, place.0]);
        }
    }
}
