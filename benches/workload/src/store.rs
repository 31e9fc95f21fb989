//! Sets up, resets and checks the storage, query and command rows around a library's timed calls.

use std::collections::HashSet;
use std::hash::Hash;

use crate::data::{self, Columns};
use crate::digest::{Digest, mix};
use crate::heap;
use crate::route::{Case, Route};
use crate::rows::{self, Row};

/// The untimed operations on one library's world.
pub trait Store: Sized + 'static {
    type Id: Copy + Eq + Hash;

    fn new() -> Self;

    /// Spawns entity number `i`; see [`with_bundle`](crate::with_bundle).
    fn spawn(&mut self, shape: Shape, i: usize) -> Self::Id;

    /// Adds filler component number `filler`; see [`with_filler`](crate::with_filler).
    fn fill(&mut self, id: Self::Id, filler: usize);

    /// Removes `Extra` from an entity, if it has one.
    fn unmark(&mut self, id: Self::Id);

    /// Every entity with `Pos`, in the order that a query visits them.
    fn list(&mut self) -> Vec<Self::Id>;

    /// Despawns everything, keeping the memory where the library can.
    fn clear(&mut self);

    /// Adds every match of `(Pos, Vel)`, `(Pos, Extra)`, `(Pos, Acc, Rot)` and `([X, Y, Z])`.
    /// A sparse or tracked stand-in for `Extra` counts as `Extra`.
    fn digest(&mut self, digest: &mut Digest);
}

/// The components that an entity is spawned with.
#[derive(Clone, Copy)]
pub enum Shape {
    /// `Pos` and `Vel`.
    Pair,
    /// `Pos`, `Vel` and `Extra`.
    Marked,
    /// `Pos`, `Vel`, `Acc` and `Rot`.
    Quad,
    /// `X`, `Y`, `Z`, `Dx`, `Dy` and `Dz`.
    Scalars,
}

/// What a timed step works on.
pub struct Fixture<S: Store> {
    pub store: S,
    /// The entities that the row names one by one, in the order to visit them.
    pub ids: Vec<S::Id>,
    /// The values that the spawn rows spawn.
    pub input: Columns,
    /// Where the seek rows leave the [`tally`](crate::digest::tally) of what they read.
    pub found: u64,
}

/// A route whose step needs nothing but the fixture.
pub fn direct<S: Store>(
    row: &'static Row,
    name: &'static str,
    step: impl Fn(&mut Fixture<S>) + Copy + 'static,
) -> Route {
    prepared(row, name, |_| (), move |fixture, ()| step(fixture))
}

/// A route that keeps something between steps, such as a query or a buffer.
pub fn prepared<S: Store, K: 'static>(
    row: &'static Row,
    name: &'static str,
    prepare: impl Fn(&mut S) -> K + 'static,
    step: impl Fn(&mut Fixture<S>, &mut K) + Copy + 'static,
) -> Route {
    round_trip(row, name, prepare, step, |_, _| {})
}

/// A route whose step has two halves, both timed. The checksum also sees the state between them.
pub fn round_trip<S: Store, K: 'static>(
    row: &'static Row,
    name: &'static str,
    prepare: impl Fn(&mut S) -> K + 'static,
    there: impl Fn(&mut Fixture<S>, &mut K) + Copy + 'static,
    back: impl Fn(&mut Fixture<S>, &mut K) + Copy + 'static,
) -> Route {
    Route::sized(row, name, move |count| {
        let mut stage = Stage::new(Row { count, ..*row });
        let kept = prepare(&mut stage.fixture.store);
        Trip { kept, stage, there, back }
    })
}

/// The memory rows, for a library that allocates through Rust's allocator.
pub fn memory<S: Store>() -> [Route; 2] {
    [(&rows::MEMORY_ENTITIES, 1), (&rows::MEMORY_ARCHETYPES, 4096)].map(|(row, archetypes)| {
        let build = move || {
            let mut store = S::new();
            for i in 0..row.count {
                spawn_filled(&mut store, i, i % archetypes);
            }
            store
        };
        Route::weighed(row, "spawn", move || heap::held_by(build))
    })
}

/// Spawns a pair with one filler for each set bit of `fillers`.
pub fn spawn_filled<S: Store>(store: &mut S, i: usize, fillers: usize) -> S::Id {
    let id = store.spawn(Shape::Pair, i);
    (0..12).filter(|bit| fillers >> bit & 1 == 1).for_each(|bit| store.fill(id, bit));
    id
}

/// Entities that the despawn rows must leave alone, so that clearing the world is no answer.
const BYSTANDERS: usize = 1000;

/// The eight fillers that bring a pair to ten columns.
const WIDE: usize = 0xff;

/// A fixture, and what it takes to reset it.
struct Stage<S: Store> {
    row: Row,
    fixture: Fixture<S>,
    population: Vec<S::Id>,
    resets: u64,
}

impl<S: Store> Stage<S> {
    fn new(row: Row) -> Self {
        let mut store = S::new();
        let count = match row.id {
            "spawn-batch" | "spawn-each" | "ordinary-spawn-fresh" => 0,
            "despawn-each" | "despawn-all" | "ordinary-despawn-sparse" => BYSTANDERS,
            "half-2" | "half-10" => row.count * 2,
            _ => row.count,
        };
        let spawn = |i| match row.id {
            "orbit" | "closure" => store.spawn(Shape::Scalars, i),
            "ordinary-tiny" => {
                let id = store.spawn(Shape::Scalars, i);
                (0..5).filter(|bit| (i % 26) >> bit & 1 == 1).for_each(|bit| store.fill(id, bit));
                id
            }
            "systems-heavy" => store.spawn(Shape::Quad, i),
            "fragmented" => spawn_filled(&mut store, i, i % 1024),
            "toggle-10" | "bulk-10" | "half-10" => spawn_filled(&mut store, i, WIDE),
            id if id.starts_with("terms-") => spawn_filled(&mut store, i, WIDE),
            _ => store.spawn(Shape::Pair, i),
        };
        let population: Vec<_> = (0..count).map(spawn).collect();
        let mut ids = population.clone();
        if matches!(row.id, "seek-10k" | "seek-1m" | "get" | "pick" | "ordinary-lists") {
            data::shuffle(&mut ids, 0);
        }
        let input = Columns::new(if count == 0 { row.count } else { 0 });
        Self { row, fixture: Fixture { store, ids, input, found: 0 }, population, resets: 0 }
    }

    fn reset(&mut self, seed: u64) {
        let Fixture { store, ids, .. } = &mut self.fixture;
        match self.row.id {
            "spawn-batch" | "spawn-each" => store.clear(),
            "ordinary-spawn-fresh" => *store = S::new(),
            "despawn-each" | "despawn-all" | "ordinary-despawn-sparse" => {
                ids.clear();
                ids.extend((0..self.row.count).map(|i| store.spawn(Shape::Marked, BYSTANDERS + i)));
                if self.row.id == "despawn-each" {
                    data::shuffle(ids, seed);
                }
            }
            // A new half each time: the last one has just been moved into one unbroken run.
            "half-2" | "half-10" => {
                ids.clone_from(&self.population);
                data::shuffle(ids, seed);
                let picked: HashSet<_> = ids[..self.row.count].iter().copied().collect();
                // In the order that a system would have picked them.
                *ids = store.list();
                ids.retain(|id| picked.contains(id));
            }
            "deferred" | "ordinary-deferred-tracked" => ids.iter().for_each(|&id| store.unmark(id)),
            // A new order each time, since unmarking puts the rows in the last one.
            "ordinary-deferred-shuffled" => {
                ids.iter().for_each(|&id| store.unmark(id));
                data::shuffle(ids, seed);
            }
            _ => {}
        }
    }

    fn checksum(&mut self) -> u64 {
        let mut digest = Digest::default();
        self.fixture.store.digest(&mut digest);
        digest.finish() ^ self.fixture.found
    }
}

struct Trip<S: Store, K, A, B> {
    // First, because a flecs query has to be dropped before its world.
    kept: K,
    stage: Stage<S>,
    there: A,
    back: B,
}

impl<S: Store, K, A, B> Case for Trip<S, K, A, B>
where
    A: Fn(&mut Fixture<S>, &mut K),
    B: Fn(&mut Fixture<S>, &mut K),
{
    fn reset(&mut self) {
        self.stage.resets += 1;
        self.stage.reset(self.stage.resets);
    }

    fn step(&mut self) {
        (self.there)(&mut self.stage.fixture, &mut self.kept);
        (self.back)(&mut self.stage.fixture, &mut self.kept);
    }

    fn checksum(&mut self) -> u64 {
        self.stage.reset(0);
        (self.there)(&mut self.stage.fixture, &mut self.kept);
        let halfway = self.stage.checksum();
        (self.back)(&mut self.stage.fixture, &mut self.kept);
        mix(halfway) ^ self.stage.checksum()
    }
}
