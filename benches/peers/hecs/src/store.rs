//! The components, and the untimed operations on a hecs world.

use hecs::{Entity, World};
use workload::digest::Digest;
use workload::store::{Shape, Store};
use workload::{with_bundle, with_filler};

workload::components!(#[derive(serde::Serialize, serde::Deserialize)]);

pub type Fixture = workload::store::Fixture<Hecs>;

pub struct Hecs(pub World);

impl Store for Hecs {
    type Id = Entity;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, shape: Shape, i: usize) -> Entity {
        with_bundle!(shape, i, |bundle| self.0.spawn(bundle))
    }

    fn fill(&mut self, id: Entity, filler: usize) {
        with_filler!(filler, |value| self.0.insert_one(id, value).unwrap());
    }

    fn unmark(&mut self, id: Entity) {
        self.0.remove_one::<Extra>(id).ok();
    }

    fn list(&mut self) -> Vec<Entity> {
        self.0.query_mut::<hecs::With<Entity, &Pos>>().into_iter().collect()
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (pos, vel) in self.0.query_mut::<(&Pos, &Vel)>() {
            digest.add(&[pos.0, vel.0]);
        }
        for (pos, extra) in self.0.query_mut::<(&Pos, &Extra)>() {
            digest.add(&[pos.0, extra.0]);
        }
        for (pos, acc, rot) in self.0.query_mut::<(&Pos, &Acc, &Rot)>() {
            digest.add(&[pos.0, acc.0, rot.0]);
        }
        for (x, y, z) in self.0.query_mut::<(&X, &Y, &Z)>() {
            digest.add(&[[x.0, y.0, z.0]]);
        }
    }
}
