//! The rows for a frame of rollback. hecs has no snapshots, so its columns are cloned to `Vec`s.

use bytemuck::cast_slice;
use hecs::{Archetype, Component, World};
use workload::kernel::{advance, advance_rows};
use workload::rollback::{Game, frame_routes, unit};
use workload::{Route, V3};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::store::{Pos, Vel};

pub fn routes() -> Vec<Route> {
    let by_rows = frame_routes::<Units<false>>("query_mut, columns cloned, xxh3");
    by_rows.into_iter().chain(frame_routes::<Units<true>>("slices, columns cloned, xxh3")).collect()
}

workload::columns!([] u32: Hp);
workload::columns!([] u8: Team);

struct Units<const BY_SLICES: bool>(World);

impl<const BY_SLICES: bool> Units<BY_SLICES> {
    fn archetype(&self) -> &Archetype {
        self.0.archetypes().find(|archetype| !archetype.is_empty()).unwrap()
    }

    fn cloned<T: Component + Copy>(&self) -> Vec<T> {
        self.archetype().get::<&T>().unwrap().to_vec()
    }

    fn overwrite<T: Component + Copy>(&self, values: &[T]) {
        self.archetype().get::<&mut T>().unwrap().copy_from_slice(values);
    }

    fn hashed<T: Component + bytemuck::Pod>(&self, seed: u64) -> u64 {
        xxh3_64_with_seed(cast_slice(&self.archetype().get::<&T>().unwrap()), seed)
    }
}

/// Nothing spawns or despawns, so a restore writes the columns back in place. A game in which
/// anything does would have to build a new world, which is slower.
impl<const BY_SLICES: bool> Game for Units<BY_SLICES> {
    type Snapshot = (Vec<Pos>, Vec<Vel>, Vec<Hp>, Vec<Team>);

    fn new(count: usize) -> Self {
        let mut world = World::new();
        world.spawn_batch(
            (0..count).map(unit).map(|(p, v, hp, team)| (Pos(p), Vel(v), Hp(hp), Team(team))),
        );
        Self(world)
    }

    fn step(&mut self) {
        if !BY_SLICES {
            for (pos, vel) in self.0.query_mut::<(&mut Pos, &Vel)>() {
                advance(&mut pos.0, &vel.0);
            }
            return;
        }
        let archetype = self.archetype();
        let (mut pos, vel) =
            (archetype.get::<&mut Pos>().unwrap(), archetype.get::<&Vel>().unwrap());
        advance_rows(bytemuck::cast_slice_mut(&mut pos), cast_slice(&vel));
    }

    fn snapshot(&mut self) -> Self::Snapshot {
        (self.cloned(), self.cloned(), self.cloned(), self.cloned())
    }

    fn restore(&mut self, (pos, vel, hp, team): &Self::Snapshot) {
        self.overwrite(pos);
        self.overwrite(vel);
        self.overwrite(hp);
        self.overwrite(team);
    }

    fn hash(&mut self) -> u64 {
        let ids = xxh3_64_with_seed(cast_slice(self.archetype().ids()), 0);
        self.hashed::<Team>(self.hashed::<Hp>(self.hashed::<Vel>(self.hashed::<Pos>(ids))))
    }

    fn units(&mut self, visit: &mut dyn FnMut(V3, V3, u32, u8)) {
        for (pos, vel, hp, team) in self.0.query_mut::<(&Pos, &Vel, &Hp, &Team)>() {
            visit(pos.0, vel.0, hp.0, team.0);
        }
    }
}
