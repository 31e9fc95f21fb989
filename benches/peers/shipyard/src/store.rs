//! The components, and the untimed operations on a shipyard world.

use shipyard::{Component, EntityId, IntoIter, View, World};
use workload::digest::Digest;
use workload::store::{Shape, Store};
use workload::{with_bundle, with_filler};

workload::components!(#[derive(Component)]);

pub type Fixture = workload::store::Fixture<Shipyard>;

pub struct Shipyard(pub World);

impl Store for Shipyard {
    type Id = EntityId;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, shape: Shape, i: usize) -> EntityId {
        with_bundle!(shape, i, |bundle| self.0.add_entity(bundle))
    }

    fn fill(&mut self, id: EntityId, filler: usize) {
        with_filler!(filler, |value| self.0.add_component(id, value));
    }

    fn unmark(&mut self, id: EntityId) {
        self.0.delete_component::<Extra>(id);
    }

    fn list(&mut self) -> Vec<EntityId> {
        self.0.run(|pos: View<Pos>| pos.iter().ids().collect())
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn digest(&mut self, digest: &mut Digest) {
        self.0.run(|pos: View<Pos>, vel: View<Vel>, extra: View<Extra>| {
            (&pos, &vel).iter().for_each(|(pos, vel)| digest.add(&[pos.0, vel.0]));
            (&pos, &extra).iter().for_each(|(pos, extra)| digest.add(&[pos.0, extra.0]));
        });
        self.0.run(|pos: View<Pos>, acc: View<Acc>, rot: View<Rot>| {
            (&pos, &acc, &rot).iter().for_each(|(p, a, r)| digest.add(&[p.0, a.0, r.0]));
        });
        self.0.run(|x: View<X>, y: View<Y>, z: View<Z>| {
            (&x, &y, &z).iter().for_each(|(x, y, z)| digest.add(&[[x.0, y.0, z.0]]));
        });
    }
}
