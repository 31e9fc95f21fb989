//! The rows that libraries offer routes for, each with its size and its target.

use Stepping::{Cumulative, Repeated, Reset};
use Target::{Allocates, AtMost, Beat, BeatBySimd, BeatTables, Within};

/// One line of the results table.
#[derive(Clone, Copy)]
pub struct Row {
    /// The name that filters match.
    pub id: &'static str,
    /// The id of the row whose routes it runs: its own, unless it is a variant at another size.
    pub base: &'static str,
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
    /// The fastest peer's time, divided by Shoal's. In an unoptimised build, every such target is 1.
    Beat(f64),
    /// The same, but only 1 under `target-cpu=native`, where the peers get wide SIMD too.
    BeatBySimd(f64),
    /// The same, among the peers that keep entities in tables.
    BeatTables(f64),
    /// Heap bytes, divided by the row's count. Such a row is weighed rather than timed.
    AtMost(f64),
    /// The bytes that the best peer sends, divided by Shoal's. Such a row is weighed too.
    Sends(f64),
    /// Calls to the allocator, which are counted rather than timed.
    Allocates(f64),
    /// Shoal's time per item, divided by its own on the row with this id at this count.
    Within(f64, &'static str, usize),
}

macro_rules! rows {
    ($list:ident: $($name:ident $id:literal, $count:expr, $stepping:expr, $target:expr,
        $title:literal;)+) => {
        $(
            #[doc = $title]
            pub static $name: Row = Row {
                id: $id,
                base: $id,
                title: $title,
                count: $count,
                stepping: $stepping,
                target: $target,
            };
        )+

        pub(crate) static $list: &[&Row] = &[$(&$name),+];
    };
}
pub(crate) use rows;

/// Ten times the items may cost this much more for each. A quadratic step would cost ten times.
pub(crate) const GROWTH: f64 = 3.0;

rows! {
    MAIN:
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
    JOIN_CROWDED "join-crowded", 100_000, Repeated, Beat(1.0),
        "a three-link join as text, 100k ships, 100 to a planet";
    JOIN_SCATTERED "join-scattered", 100_000, Repeated, Beat(1.0),
        "a three-link join as text, 100k ships, 5 to a planet";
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
    FRAME_2K "frame-2k", 2000, Repeated, Beat(2.0),
        "a frame: restore, 8 steps, snapshot and a hash, 2k";
    FRAME_100K "frame-100k", 100_000, Repeated, Beat(2.0),
        "a frame: restore, 8 steps, snapshot and a hash, 100k";
    CHECKSUM_ONE "checksum-one", 200_000, Reset, Within(0.1, "checksum-all", 200_000),
        "`checksum` after one write, 200k, against all written";
    FINGERPRINT_ONE "fingerprint-one", 200_000, Reset, Within(0.1, "fingerprint-all", 200_000),
        "`fingerprint` after one write, 200k, against all written";
    REWIND_INDEX "rewind-index", 200_000, Repeated, Within(10.0, "rewind-tracked", 200_000),
        "one write and a restore, 200k, with an index that is then asked, against none";
    REWIND_PARENT "rewind-parent", 200_000, Repeated, Within(10.0, "rewind-family", 200_000),
        "one `set_parent` and a restore, 200k in families of ten, against one write";
    REWIND_DEAD "rewind-dead", 100, Repeated, Within(10.0, "rewind-fresh", 100),
        "a spawn and a restore of 100 entities after 1M have died, against none dead";
    SNAPSHOT_EVENTS "snapshot-events", 200, Repeated, Within(5.0, "snapshot-events-read", 200),
        "a step and a snapshot, 200 events a step, their reader gated off, against it running";
    // Just under a power of two, so that nobody is caught having just doubled a `Vec`.
    MEMORY_ENTITIES "memory-entities", 1_048_000, Repeated, AtMost(41.0),
        "memory, 1M entities of 24 bytes, spawned one by one";
    MEMORY_ARCHETYPES "memory-archetypes", 4096, Repeated, AtMost(7.5e6 / 4096.0),
        "memory, 4,096 archetypes of one entity";
    MEMORY_SHRINK "memory-shrink", 10_000, Repeated, AtMost(2.0 * 24.0),
        "pages for 24 bytes of payload, after despawning a random 99% of 1M and `shrink`";
    ALLOCATIONS "allocations", 1, Repeated, Allocates(0.0),
        "heap allocations in 1,000 steady ticks of queries, commands and events";
    CHURN "churn", 20_000, Cumulative, Within(1.2, "churn-fresh", 20_000),
        "iteration after 1,000 ticks of churn, against a fresh world";
    SCALE_ARCHETYPES "scale-archetypes", 4000, Reset, Within(GROWTH, "scale-archetypes", 400),
        "create, query, edit and empty 4,000 archetypes, against 400";
    SCALE_SYSTEMS "scale-systems", 1000, Reset, Within(GROWTH, "scale-systems", 100),
        "add, order and run 1,000 systems, against 100";
    SCALE_SIBLINGS "scale-siblings", 100_000, Reset, Within(GROWTH, "scale-siblings", 10_000),
        "attach 100k siblings and despawn them at random, against 10k";
}

rows! {
    EXTRA:
    GAME "game", 100_000, Cumulative, Beat(3.0),
        "a tick of a whole game, 100k";
    PICK "pick", 10_000, Repeated, Beat(1.0),
        "visit a shuffled list of entities, 10k";
    CLOSURE "closure", 10_000, Cumulative, Beat(1.0),
        "a closure of 240 flops, scalar columns, 10k";
    TERMS_1 "terms-1", 10_000, Cumulative, Beat(1.0),
        "a query of 1 term, 10k";
    TERMS_3 "terms-3", 10_000, Cumulative, Beat(1.0),
        "a query of 3 terms, 10k";
    TERMS_5 "terms-5", 10_000, Cumulative, Beat(1.0),
        "a query of 5 terms, 10k";
    TERMS_10 "terms-10", 10_000, Cumulative, Beat(1.0),
        "a query of 10 terms, 10k";
}

/// What [`CHURN`] is compared with. It has no line of its own.
pub static CHURN_FRESH: Row = Row { id: "churn-fresh", base: "churn-fresh", ..CHURN };

/// What the rows on hashes and restores are compared with. They have no lines of their own.
pub static CHECKSUM_ALL: Row = baseline("checksum-all", &CHECKSUM_ONE);
pub static FINGERPRINT_ALL: Row = baseline("fingerprint-all", &FINGERPRINT_ONE);
pub static REWIND_TRACKED: Row = baseline("rewind-tracked", &REWIND_INDEX);
pub static REWIND_FAMILY: Row = baseline("rewind-family", &REWIND_PARENT);
pub static REWIND_FRESH: Row = baseline("rewind-fresh", &REWIND_DEAD);
pub static SNAPSHOT_EVENTS_READ: Row = baseline("snapshot-events-read", &SNAPSHOT_EVENTS);

const fn baseline(id: &'static str, of: &Row) -> Row {
    Row { id, base: id, ..*of }
}
