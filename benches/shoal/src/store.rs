//! The components, and the untimed operations on a Shoal world.

use shoal_ecs::prelude::*;
use workload::digest::Digest;
use workload::store::{Shape, Store};
use workload::{V3, with_bundle, with_filler};

workload::components!(#[derive(Component)]);

#[derive(Component, Clone, Copy)]
#[component(sparse)]
pub struct SparseExtra(pub V3);

#[derive(Component, Clone, Copy)]
#[component(tracked)]
pub struct TrackedExtra(pub V3);

pub type Fixture = workload::store::Fixture<Shoal>;

pub struct Shoal(pub World);

impl Store for Shoal {
    type Id = Entity;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, shape: Shape, i: usize) -> Entity {
        with_bundle!(shape, i, |bundle| self.0.spawn(bundle))
    }

    fn fill(&mut self, id: Entity, filler: usize) {
        with_filler!(filler, |value| self.0.insert(id, value).unwrap());
    }

    fn unmark(&mut self, id: Entity) {
        self.0.remove::<(Extra, TrackedExtra)>(id).unwrap();
    }

    fn list(&mut self) -> Vec<Entity> {
        self.0.query::<(Entity, &Pos)>().into_iter().map(|(id, _)| id).collect()
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (pos, vel) in self.0.query::<(&Pos, &Vel)>() {
            digest.add(&[pos.0, vel.0]);
        }
        for (pos, extra) in self.0.query::<(&Pos, &Extra)>() {
            digest.add(&[pos.0, extra.0]);
        }
        for (pos, extra) in self.0.query::<(&Pos, &SparseExtra)>() {
            digest.add(&[pos.0, extra.0]);
        }
        for (pos, extra) in self.0.query::<(&Pos, &TrackedExtra)>() {
            digest.add(&[pos.0, extra.0]);
        }
        for (pos, acc, rot) in self.0.query::<(&Pos, &Acc, &Rot)>() {
            digest.add(&[pos.0, acc.0, rot.0]);
        }
        for (x, y, z) in self.0.query::<(&X, &Y, &Z)>() {
            digest.add(&[[x.0, y.0, z.0]]);
        }
    }
}
