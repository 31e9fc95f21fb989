//! Sets up, resets and checks the rows for saving, loading, snapshots and restoring.

use crate::data::Columns;
use crate::digest::Digest;
use crate::route::{Case, Route};
use crate::rows::{LOAD, RESTORE, SAVE, SNAPSHOT_ALL, SNAPSHOT_ONE};

/// A world of entities with `Pos`, `Vel` and `Acc` that can be written to bytes and read back.
pub trait Archive: Sized + 'static {
    fn new(input: &Columns) -> Self;

    /// Appends the world to `bytes`, uncompressed.
    fn save(&mut self, bytes: &mut Vec<u8>);

    fn load(bytes: &[u8]) -> Self;

    /// Adds the three values of every entity.
    fn digest(&mut self, digest: &mut Digest);
}

/// A world of entities with all four columns that can go back to an earlier state.
pub trait Rollback: 'static {
    type Snapshot;

    fn new(input: &Columns) -> Self;

    /// Sets the first lane of every `Pos`.
    fn write_pos(&mut self, value: f32);

    /// Sets the first lane of every `Vel`, `Acc` and `Rot`.
    fn write_rest(&mut self, value: f32);

    fn snapshot(&mut self) -> Self::Snapshot;

    fn restore(&mut self, snapshot: &Self::Snapshot);

    /// Adds the four values of every entity.
    fn digest(&mut self, digest: &mut Digest);
}

/// The save and load rows.
pub fn archive_routes<A: Archive>(name: &'static str) -> [Route; 2] {
    let save = || Save { world: A::new(&Columns::new(SAVE.count)), bytes: Vec::new() };
    let load = move || {
        let mut saved = save();
        saved.step();
        Load::<A> { bytes: saved.bytes, world: None }
    };
    [Route::new(&SAVE, name, save), Route::new(&LOAD, name, load)]
}

/// The snapshot and restore rows.
pub fn rollback_routes<R: Rollback>(name: &'static str) -> [Route; 3] {
    [(&SNAPSHOT_ALL, true, false), (&SNAPSHOT_ONE, false, false), (&RESTORE, false, true)].map(
        |(row, writes_all, restores)| {
            Route::new(row, name, move || {
                let mut world = R::new(&Columns::new(row.count));
                let snapshot = world.snapshot();
                Rewind { world, snapshot, retired: None, writes_all, restores, stamp: 0.0 }
            })
        },
    )
}

struct Save<A> {
    world: A,
    bytes: Vec<u8>,
}

impl<A: Archive> Case for Save<A> {
    fn reset(&mut self) {
        self.bytes.clear();
    }

    fn step(&mut self) {
        self.world.save(&mut self.bytes);
    }

    fn checksum(&mut self) -> u64 {
        let mut digest = Digest::default();
        A::load(&self.bytes).digest(&mut digest);
        digest.finish()
    }
}

struct Load<A> {
    bytes: Vec<u8>,
    world: Option<A>,
}

impl<A: Archive> Case for Load<A> {
    fn reset(&mut self) {
        self.world = None;
    }

    fn step(&mut self) {
        self.world = Some(A::load(&self.bytes));
    }

    fn checksum(&mut self) -> u64 {
        let mut digest = Digest::default();
        if let Some(world) = &mut self.world {
            world.digest(&mut digest);
        }
        digest.finish()
    }
}

struct Rewind<R: Rollback> {
    world: R,
    snapshot: R::Snapshot,
    /// The snapshot before, kept until the next reset so that dropping it is not timed.
    retired: Option<R::Snapshot>,
    writes_all: bool,
    restores: bool,
    stamp: f32,
}

impl<R: Rollback> Case for Rewind<R> {
    fn reset(&mut self) {
        self.retired = None;
        self.stamp += 1.0;
        self.world.write_pos(self.stamp);
        if self.writes_all {
            self.world.write_rest(self.stamp);
        }
    }

    fn step(&mut self) {
        if self.restores {
            self.world.restore(&self.snapshot);
        } else {
            self.retired = Some(std::mem::replace(&mut self.snapshot, self.world.snapshot()));
        }
    }

    fn checksum(&mut self) -> u64 {
        self.stamp = -2.0;
        self.reset();
        self.step();
        if !self.restores {
            self.world.write_pos(-3.0);
            self.world.write_rest(-3.0);
            self.world.restore(&self.snapshot);
        }
        let mut digest = Digest::default();
        self.world.digest(&mut digest);
        digest.finish()
    }
}
