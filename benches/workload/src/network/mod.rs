//! The rows for games over a network: a ggrs session, and a server with its clients.

pub mod replication;
pub mod sync_test;

use crate::rows::Stepping::{Cumulative, Repeated, Reset};
use crate::rows::Target::{Beat, Sends};
use crate::rows::{Row, rows};

rows! {
    NETWORK:
    SYNC_TEST_2K "network-synctest-2k", 2000, Cumulative, Beat(30.0),
        "a frame of a ggrs SyncTest at distance 7, with checksums, 2k";
    SYNC_TEST_20K "network-synctest-20k", 20_000, Cumulative, Beat(30.0),
        "a frame of a ggrs SyncTest at distance 7, with checksums, 20k";
    SERVER_MOVED "network-replicate-moved", 20_000, Reset, Beat(10.0),
        "a server's tick, 16 clients, 20k, a tenth moved";
    SERVER_IDLE "network-replicate-idle", 20_000, Reset, Beat(100.0),
        "the same, nothing moved";
    SERVER_ROOMS "network-replicate-rooms", 20_000, Reset, Beat(10.0),
        "the same, a tenth moved, each client sees a fifth";
    CLIENT "network-replicate-client", 20_000, Reset, Beat(2.0),
        "a client applies one tick, 20k, a tenth moved";
    BYTES "network-replicate-bytes", 2000, Repeated, Sends(2.0),
        "bytes to a client, per moved entity, lossless";
    BYTES_QUANTISED "network-replicate-quantised", 2000, Repeated, Sends(4.0),
        "the same, to the nearest 0.01, against the peer's whole floats";
}
