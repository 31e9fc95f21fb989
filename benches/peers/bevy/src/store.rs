//! The components, and the untimed operations on a bevy_ecs world.

use bevy_ecs::prelude::*;
use workload::digest::Digest;
use workload::store::{Shape, Store};
use workload::{V3, with_bundle, with_filler};

workload::components!(#[derive(Component)]);

#[derive(Component)]
#[component(storage = "SparseSet")]
pub struct SparseExtra(pub V3);

pub type Fixture = workload::store::Fixture<Bevy>;

pub struct Bevy(pub World);

impl Store for Bevy {
    type Id = Entity;

    fn new() -> Self {
        Self(World::new())
    }

    fn spawn(&mut self, shape: Shape, i: usize) -> Entity {
        with_bundle!(shape, i, |bundle| self.0.spawn(bundle).id())
    }

    fn fill(&mut self, id: Entity, filler: usize) {
        with_filler!(filler, |value| self.0.entity_mut(id).insert(value));
    }

    fn unmark(&mut self, id: Entity) {
        self.0.entity_mut(id).remove::<Extra>();
        self.0.clear_trackers();
    }

    fn list(&mut self) -> Vec<Entity> {
        self.0.query_filtered::<Entity, With<Pos>>().iter(&self.0).collect()
    }

    fn clear(&mut self) {
        self.0.despawn_all::<With<Pos>>();
        self.0.clear_trackers();
    }

    fn digest(&mut self, digest: &mut Digest) {
        let world = &mut self.0;
        for (pos, vel) in world.query::<(&Pos, &Vel)>().iter(world) {
            digest.add(&[pos.0, vel.0]);
        }
        for (pos, extra) in world.query::<(&Pos, &Extra)>().iter(world) {
            digest.add(&[pos.0, extra.0]);
        }
        for (pos, extra) in world.query::<(&Pos, &SparseExtra)>().iter(world) {
            digest.add(&[pos.0, extra.0]);
        }
        for (pos, acc, rot) in world.query::<(&Pos, &Acc, &Rot)>().iter(world) {
            digest.add(&[pos.0, acc.0, rot.0]);
        }
        for (x, y, z) in world.query::<(&X, &Y, &Z)>().iter(world) {
            digest.add(&[[x.0, y.0, z.0]]);
        }
    }
}
