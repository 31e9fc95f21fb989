//! The components, and the untimed operations on a flecs world.

use flecs_ecs::prelude::*;
use workload::digest::Digest;
use workload::store::{Shape, Store};
use workload::{V3, data, with_filler};

workload::components!(#[derive(Component)]);

#[derive(Component, Clone, Copy, Default)]
#[flecs(traits(DontFragment))]
pub struct SparseExtra(pub V3);

pub type Fixture = workload::store::Fixture<Flecs>;

pub struct Flecs(pub World);

impl Store for Flecs {
    type Id = Entity;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, shape: Shape, i: usize) -> Entity {
        let (entity, p, v) = (self.0.entity(), data::pos(i), data::vel(i));
        let pair = || entity.set(Pos(p)).set(Vel(v));
        match shape {
            Shape::Pair => pair(),
            Shape::Marked => pair().set(Extra(data::EXTRA)),
            Shape::Quad => pair().set(Acc(data::acc(i))).set(Rot(data::rot(i))),
            Shape::Scalars => {
                entity.set(X(p[0])).set(Y(p[1])).set(Z(p[2]));
                entity.set(Dx(v[0])).set(Dy(v[1])).set(Dz(v[2]))
            }
        };
        entity.id()
    }

    fn fill(&mut self, id: Entity, filler: usize) {
        with_filler!(filler, |value| self.0.entity_from_id(id).set(value));
    }

    fn unmark(&mut self, id: Entity) {
        self.0.entity_from_id(id).remove(Extra::id());
    }

    fn list(&mut self) -> Vec<Entity> {
        let mut ids = Vec::new();
        self.0.each_entity::<&Pos>(|entity, _| ids.push(entity.id()));
        ids
    }

    fn clear(&mut self) {
        self.0.delete_entities_with(Pos::id());
    }

    fn digest(&mut self, digest: &mut Digest) {
        let world = &self.0;
        world.each::<(&Pos, &Vel)>(|(pos, vel)| digest.add(&[pos.0, vel.0]));
        world.each::<(&Pos, &Extra)>(|(pos, extra)| digest.add(&[pos.0, extra.0]));
        world.each::<(&Pos, &SparseExtra)>(|(pos, extra)| digest.add(&[pos.0, extra.0]));
        world.each::<(&Pos, &Acc, &Rot)>(|(pos, acc, rot)| digest.add(&[pos.0, acc.0, rot.0]));
        world.each::<(&X, &Y, &Z)>(|(x, y, z)| digest.add(&[[x.0, y.0, z.0]]));
    }
}
