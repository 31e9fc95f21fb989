//! The rows for ordinary games: small, fragmented, branchy, and written with plain `for` loops.

pub mod branchy;
pub mod small;

use crate::rows::Stepping::{Cumulative, Repeated, Reset};
use crate::rows::Target::{AtMost, Beat, Within};
use crate::rows::{Row, rows};

rows! {
    ORDINARY:
    SMALL "ordinary-small", 2000, Cumulative, Beat(1.6),
        "2,000 entities in 60 archetypes, 60 small systems";
    BRANCHY_16K "ordinary-branchy-16k", 16_000, Cumulative, Beat(1.5),
        "7 branchy systems over 6 archetypes, 16k";
    BRANCHY_1M "ordinary-branchy-1m", 1_000_000, Cumulative, Beat(1.5),
        "7 branchy systems over 6 archetypes, 1M";
    TINY "ordinary-tiny", 26 * 20, Cumulative, Beat(1.0),
        "one term over 26 archetypes of 20 rows";
    TRACKED "ordinary-tracked", 1_000_000, Cumulative, Beat(1.0),
        "random writes to a tracked component, 1M";
    PARENT_2K "ordinary-parent-2k", 2000, Repeated, Beat(1.0),
        "each child reads its parent, 2k";
    PARENT_100K "ordinary-parent-100k", 100_000, Repeated, Beat(1.0),
        "each child reads its parent, 100k";
    LISTS "ordinary-lists", 10_000, Repeated, Beat(1.0),
        "visit lists of 8 entities, 10k in all";
    SPAWN_FRESH "ordinary-spawn-fresh", 100_000, Reset, Beat(1.0),
        "batch spawn, 100k × 4, fresh world";
    DEFERRED_SHUFFLED "ordinary-deferred-shuffled", 100_000, Reset, Beat(3.0),
        "100k deferred inserts in shuffled order";
    DEFERRED_MIXED "ordinary-deferred-mixed", 100_000, Repeated, Beat(3.0),
        "100k deferred inserts and removals in turn, and back";
    DEFERRED_TRACKED "ordinary-deferred-tracked", 100_000, Reset, Beat(3.0),
        "100k deferred inserts of a tracked type";
    SPARSE_REMOVE "ordinary-sparse-remove", 100_000, Reset, Beat(10.0),
        "remove a sparse component from all 100k that have it";
    OBSERVED "ordinary-observed", 100_000, Repeated, Within(1.05, "toggle-2", 100_000),
        "add then remove one by one beside an observer of another type, against none";
    DESPAWN_SPARSE "ordinary-despawn-sparse", 100_000, Reset, Within(3.0, "despawn-all", 100_000),
        "despawn 100k matches beside 300 sparse types, against none";
    SCENES "ordinary-scenes", 1000, Repeated, Within(1.5, "ordinary-scenes", 100),
        "a step with 1,000 scenes, against 100, per scene";
    THREADS_100K "ordinary-collisions-100k", 100_000, Repeated, Within(0.67, "one-thread", 100_000),
        "a tick of `collisions`, 100k, on two threads against one";
    THREADS_1M "ordinary-collisions-1m", 1_000_000, Repeated, Within(0.67, "one-thread", 1_000_000),
        "a tick of `collisions`, 1M, on two threads against one";
    MEMORY_BATCH "ordinary-memory-batch", 1_048_000, Repeated, AtMost(41.0),
        "memory, 1M entities of 24 bytes, spawned in one batch";
    MEMORY_LINK "ordinary-memory-link", 131_000, Repeated, AtMost(64.0),
        "memory, a link with no data";
    MEMORY_EXCLUSIVE "ordinary-memory-exclusive", 131_000, Repeated, AtMost(48.0),
        "memory, an exclusive link with no data";
    MEMORY_SPARSE "ordinary-memory-sparse", 100, Repeated, AtMost(50_000.0),
        "memory, 100 sparse types with one value each in a world of 1M, per type";
    MEMORY_SCENES "ordinary-memory-scenes", 10_000, Repeated, AtMost(10.0),
        "memory, after 10,000 scenes of distinct paths came and went, per scene";
}

/// What the `collisions` rows are compared with. It has no line of its own.
pub static ONE_THREAD: Row = Row { id: "one-thread", base: "one-thread", ..THREADS_100K };

/// How many entities one of the lists in [`LISTS`] names.
pub const LIST_LEN: usize = 8;

/// The parent of child number `child`, among as many parents as a quarter of `children`.
pub fn parent_of(child: usize, children: usize) -> usize {
    crate::digest::mix(child as u64) as usize % (children / 4)
}
