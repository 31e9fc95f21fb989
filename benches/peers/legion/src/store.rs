//! The components, and the untimed operations on a legion world.

use legion::{Entity, IntoQuery, World};
use workload::digest::Digest;
use workload::store::{Shape, Store};
use workload::{with_bundle, with_filler};

workload::components!();

pub type Fixture = workload::store::Fixture<Legion>;

pub struct Legion(pub World);

impl Store for Legion {
    type Id = Entity;

    fn new() -> Self {
        Self(World::default())
    }

    fn spawn(&mut self, shape: Shape, i: usize) -> Entity {
        with_bundle!(shape, i, |bundle| self.0.push(bundle))
    }

    fn fill(&mut self, id: Entity, filler: usize) {
        with_filler!(filler, |value| self.0.entry(id).unwrap().add_component(value));
    }

    fn unmark(&mut self, id: Entity) {
        self.0.entry(id).unwrap().remove_component::<Extra>();
    }

    fn list(&mut self) -> Vec<Entity> {
        <(Entity, &Pos)>::query().iter(&self.0).map(|(&id, _)| id).collect()
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn digest(&mut self, digest: &mut Digest) {
        let world = &self.0;
        <(&Pos, &Vel)>::query().for_each(world, |(pos, vel)| digest.add(&[pos.0, vel.0]));
        <(&Pos, &Extra)>::query().for_each(world, |(pos, extra)| digest.add(&[pos.0, extra.0]));
        <(&Pos, &Acc, &Rot)>::query().for_each(world, |(p, a, r)| digest.add(&[p.0, a.0, r.0]));
        <(&X, &Y, &Z)>::query().for_each(world, |(x, y, z)| digest.add(&[[x.0, y.0, z.0]]));
    }
}
