//! Every row of the table, with its size and its target.

use Stepping::{Cumulative, Repeated, Reset};
use Target::{AtMost, Beat, BeatBySimd, BeatTables};

/// One line of the results table.
pub struct Row {
    /// The name that filters match.
    pub id: &'static str,
    pub title: &'static str,
    /// What a step's time, or a world's size, is divided by: entities, unless the title says not.
    pub count: usize,
    pub stepping: Stepping,
    pub target: Target,
}

/// How one step of a row relates to the next.
#[derive(Clone, Copy, PartialEq)]
pub enum Stepping {
    /// A step leaves the same values behind however often it runs.
    Repeated,
    /// Steps build on each other, so every library takes as many before its checksum.
    Cumulative,
    /// Each step follows an untimed reset.
    Reset,
}

/// What Shoal has to reach on a row.
#[derive(Clone, Copy)]
pub enum Target {
    /// The fastest peer's time, divided by Shoal's.
    Beat(f64),
    /// The same, but only 1 under `target-cpu=native`, where the peers get wide SIMD too.
    BeatBySimd(f64),
    /// The same, among the peers that keep entities in tables.
    BeatTables(f64),
    /// Heap bytes, divided by the row's count. Such a row is weighed rather than timed.
    AtMost(f64),
}

macro_rules! rows {
    ($($name:ident $id:literal, $count:expr, $stepping:expr, $target:expr, $title:literal;)+) => {
        $(
            #[doc = $title]
            pub static $name: Row =
                Row { id: $id, title: $title, count: $count, stepping: $stepping, target: $target };
        )+

        /// Every row, in the table's order.
        pub static ALL: &[&Row] = &[$(&$name),+];
    };
}

rows! {
    MOVE_10K "move-10k", 10_000, Cumulative, BeatBySimd(2.0),
        "`pos += vel * dt`, 10k";
    MOVE_1M "move-1m", 1_000_000, Cumulative, BeatBySimd(1.0),
        "`pos += vel * dt`, 1M";
    MOVE_FLAT "move-flat", 10_000, Cumulative, BeatBySimd(1.0),
        "the same, slices cast to `[f32]`, 10k";
    MOVE_LOOP "move-loop", 10_000, Cumulative, BeatBySimd(1.0),
        "the same, a plain `for` loop, 10k";
    ORBIT "orbit", 10_000, Cumulative, BeatBySimd(1.8),
        "30 flops with a root, scalar columns, 10k";
    FRAGMENTED "fragmented", 100_000, Cumulative, BeatBySimd(1.0),
        "`pos += vel * dt`, 100k over 1,024 archetypes";
    SEEK_10K "seek-10k", 10_000, Repeated, Beat(1.2),
        "random seek through a query, 10k";
    SEEK_1M "seek-1m", 1_000_000, Repeated, Beat(1.2),
        "random seek through a query, 1M";
    GET "get", 10_000, Repeated, Beat(2.0),
        "random `World::get`, 10k";
    SPAWN_BATCH "spawn-batch", 100_000, Reset, Beat(2.0),
        "batch spawn, 100k × 4, warm world";
    SPAWN_EACH "spawn-each", 100_000, Reset, Beat(1.5),
        "spawn one by one, 100k × 4";
    DESPAWN_EACH "despawn-each", 100_000, Reset, Beat(1.2),
        "despawn one by one, random order, 100k";
    DESPAWN_ALL "despawn-all", 100_000, Reset, Beat(10.0),
        "despawn a query's 100k matches";
    TOGGLE_2 "toggle-2", 100_000, Repeated, BeatTables(1.5),
        "add then remove one by one, 2 columns";
    TOGGLE_10 "toggle-10", 100_000, Repeated, BeatTables(3.0),
        "add then remove one by one, 10 columns";
    TOGGLE_SPARSE "toggle-sparse", 100_000, Repeated, Beat(3.0),
        "add then remove one by one, sparse, through the world";
    BULK_2 "bulk-2", 100_000, Repeated, Beat(5.0),
        "add to all 100k matches, then remove, 2 columns";
    BULK_10 "bulk-10", 100_000, Repeated, Beat(5.0),
        "add to all 100k matches, then remove, 10 columns";
    HALF_2 "half-2", 50_000, Reset, BeatTables(8.0),
        "add to a random half of 100k, then remove, 2 columns";
    HALF_10 "half-10", 50_000, Reset, BeatTables(15.0),
        "add to a random half of 100k, then remove, 10 columns";
    DEFERRED "deferred", 100_000, Reset, Beat(3.0),
        "100k deferred inserts, recorded and applied";
    SYSTEMS_TRIVIAL "systems-trivial", 100, Cumulative, Beat(2.0),
        "100 trivial systems, per system";
    SYSTEMS_HEAVY "systems-heavy", 100_000, Cumulative, Beat(2.0),
        "3 heavy disjoint systems, 100k, all cores";
    CHANGED "changed", 1_000_000, Reset, Beat(6.0),
        "find the 0.1% changed among 1M";
    TREE_BUILD "tree-build", 100_000, Reset, Beat(3.0),
        "tree of 100k, fan-out 4: build";
    TREE_PROPAGATE "tree-propagate", 100_000, Repeated, Beat(2.0),
        "tree of 100k, fan-out 4: propagate";
    TREE_DESPAWN "tree-despawn", 100_000, Reset, Beat(5.0),
        "tree of 100k, fan-out 4: despawn";
    SAVE "save", 1_000_000, Reset, Beat(1.2),
        "save 1M × 3, uncompressed";
    LOAD "load", 1_000_000, Reset, Beat(1.0),
        "load 1M × 3, uncompressed";
    SNAPSHOT_ALL "snapshot-all", 100_000, Reset, Beat(1.5),
        "snapshot of 100k × 4, all written since the last";
    SNAPSHOT_ONE "snapshot-one", 100_000, Reset, Beat(6.0),
        "snapshot of 100k × 4, one column written";
    RESTORE "restore", 100_000, Reset, Beat(6.0),
        "restore 100k × 4, one column written";
    // Just under a power of two, so that nobody is caught having just doubled a `Vec`.
    MEMORY_ENTITIES "memory-entities", 1_048_000, Repeated, AtMost(41.0),
        "memory, 1M entities of 24 bytes, spawned one by one";
    MEMORY_ARCHETYPES "memory-archetypes", 4096, Repeated, AtMost(7.5e6 / 4096.0),
        "memory, 4,096 archetypes of one entity";
}
