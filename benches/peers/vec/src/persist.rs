//! The rows that save, load, snapshot and restore, with postcard and `clone`.

use workload::data::Columns;
use workload::digest::Digest;
use workload::persist::{Archive, Rollback, archive_routes, rollback_routes};
use workload::{Route, V3};

pub fn routes() -> Vec<Route> {
    let saves = archive_routes::<Saved>("postcard");
    saves.into_iter().chain(rollback_routes::<Rewound>("clone")).collect()
}

struct Saved([Vec<V3>; 3]);

impl Archive for Saved {
    fn new(input: &Columns) -> Self {
        Self([&input.pos, &input.vel, &input.acc].map(Vec::clone))
    }

    fn save(&mut self, bytes: &mut Vec<u8>) {
        *bytes = postcard::to_extend(&self.0, std::mem::take(bytes)).unwrap();
    }

    fn load(bytes: &[u8]) -> Self {
        Self(postcard::from_bytes(bytes).unwrap())
    }

    fn digest(&mut self, digest: &mut Digest) {
        let [pos, vel, acc] = &self.0;
        pos.iter().zip(vel).zip(acc).for_each(|((p, v), a)| digest.add(&[*p, *v, *a]));
    }
}

struct Rewound(Columns);

impl Rollback for Rewound {
    type Snapshot = Columns;

    fn new(input: &Columns) -> Self {
        Self(input.clone())
    }

    fn write_pos(&mut self, value: f32) {
        self.0.pos.iter_mut().for_each(|pos| pos[0] = value);
    }

    fn write_rest(&mut self, value: f32) {
        let Columns { vel, acc, rot, .. } = &mut self.0;
        [vel, acc, rot].into_iter().flatten().for_each(|lanes| lanes[0] = value);
    }

    fn snapshot(&mut self) -> Columns {
        self.0.clone()
    }

    fn restore(&mut self, snapshot: &Columns) {
        self.0 = snapshot.clone();
    }

    fn digest(&mut self, digest: &mut Digest) {
        self.0.rows().for_each(|row| digest.add(&<[V3; 4]>::from(row)));
    }
}
