//! The rows for levels as text, and for components that are defined at run time. Only Shoal has them.

use crate::rows::Stepping::{Cumulative, Repeated, Reset};
use crate::rows::Target::{AtMost, Within};
use crate::rows::{Row, rows};

rows! {
    LEVELS:
    JSON "level-json", 100_000, Reset, Within(3.0, "level-value", 100_000),
        "read and spawn a JSON level of 100k, against parsing it to a `serde_json::Value`";
    RON "level-ron", 100_000, Reset, Within(3.0, "level-value", 100_000),
        "the same level as RON, against the same";
    MEMORY_10K "level-memory-10k", 10_000, Repeated, AtMost(2048.0),
        "peak memory while a JSON level of 10k loads";
    MEMORY_100K "level-memory-100k", 100_000, Repeated, AtMost(2048.0),
        "the same, 100k";
    RUN_TIME "level-mod-loop", 100_000, Cumulative, Within(3.0, "level-rust-loop", 100_000),
        "`now += regain` on a run-time component, 100k, against a Rust type";
}

/// What the rows are compared with. They have no lines of their own.
pub static JSON_VALUE: Row = Row { id: "level-value", base: "level-value", ..JSON };
pub static COMPILED: Row = Row { id: "level-rust-loop", base: "level-rust-loop", ..RUN_TIME };

/// The listed rows, and each format against itself at a tenth of the size.
pub(crate) fn all() -> Vec<Row> {
    let scaled = [
        ("level-scale-json", "a JSON level of 100k, against 10k", &JSON),
        ("level-scale-ron", "a RON level of 100k, against 10k", &RON),
    ];
    let scaled = scaled.map(|(id, title, row)| Row {
        id,
        title,
        target: Within(1.5, row.id, row.count / 10),
        ..*row
    });
    LEVELS.iter().map(|&&row| row).chain(scaled).collect()
}
