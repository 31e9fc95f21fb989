//! The rows that save, load, snapshot and restore.

use serde::{Deserialize, Serialize};
use shoal_ecs::prelude::*;
use shoal_ecs::{SaveOptions, Snapshot};
use workload::data::Columns;
use workload::digest::Digest;
use workload::persist::{Archive, Rollback, archive_routes, rollback_routes};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    let saves = archive_routes::<Kept>("save, load");
    saves.into_iter().chain(rollback_routes::<Kept>("snapshot, restore")).collect()
}

workload::columns!(
    [#[derive(Component, Serialize, Deserialize)] #[component(save)]] V3: Pos Vel Acc Rot
);

struct Kept(World);

impl Archive for Kept {
    fn new(input: &Columns) -> Self {
        let mut world = World::new();
        world.spawn_batch(input.rows().map(|(p, v, a, _)| (Pos(p), Vel(v), Acc(a))));
        Self(world)
    }

    fn save(&mut self, bytes: &mut Vec<u8>) {
        self.0.save_with(bytes, &SaveOptions::new().uncompressed()).unwrap();
    }

    fn load(bytes: &[u8]) -> Self {
        let mut world = World::new();
        world.register::<(Pos, Vel, Acc)>();
        world.load(bytes).unwrap();
        Self(world)
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (pos, vel, acc) in self.0.query::<(&Pos, &Vel, &Acc)>() {
            digest.add(&[pos.0, vel.0, acc.0]);
        }
    }
}

impl Rollback for Kept {
    type Snapshot = Snapshot;

    fn new(input: &Columns) -> Self {
        let mut world = World::new();
        world.spawn_batch(input.rows().map(|(p, v, a, r)| (Pos(p), Vel(v), Acc(a), Rot(r))));
        Self(world)
    }

    fn write_pos(&mut self, value: f32) {
        self.0.query_mut::<&mut Pos>().for_each(|pos| pos.0[0] = value);
    }

    fn write_rest(&mut self, value: f32) {
        for (vel, acc, rot) in self.0.query_mut::<(&mut Vel, &mut Acc, &mut Rot)>() {
            [vel.0[0], acc.0[0], rot.0[0]] = [value; 3];
        }
    }

    fn snapshot(&mut self) -> Snapshot {
        self.0.snapshot().unwrap()
    }

    fn restore(&mut self, snapshot: &Snapshot) {
        self.0.restore(snapshot).unwrap();
    }

    fn digest(&mut self, digest: &mut Digest) {
        for (pos, vel, acc, rot) in self.0.query::<(&Pos, &Vel, &Acc, &Rot)>() {
            digest.add(&[pos.0, vel.0, acc.0, rot.0]);
        }
    }
}
