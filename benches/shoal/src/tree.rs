//! The hierarchy rows.

use shoal_ecs::prelude::*;
use workload::digest::Digest;
use workload::kernel::compose;
use workload::tree::{Tree, parent};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    workload::tree::routes::<Nodes>("set_parent").into()
}

#[derive(Component)]
struct Offset(V3);

#[derive(Component)]
struct Place(V3);

#[derive(Default)]
struct Nodes {
    world: World,
    ids: Vec<Entity>,
    /// Nodes to visit, breadth first, each with its parent's place.
    queue: Vec<(Entity, V3)>,
}

impl Tree for Nodes {
    fn new() -> Self {
        Self::default()
    }

    fn build(&mut self, offsets: &[V3]) {
        self.ids.clear();
        for (i, &offset) in offsets.iter().enumerate() {
            let id = self.world.spawn((Offset(offset), Place([0.0; 3])));
            if let Some(parent) = parent(i) {
                self.world.set_parent(id, self.ids[parent]).unwrap();
            }
            self.ids.push(id);
        }
    }

    fn propagate(&mut self) {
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
