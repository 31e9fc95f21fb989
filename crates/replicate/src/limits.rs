//! The limits that the manual states, in one place.

use std::time::Duration;

/// No packet is longer, and a peer that sends a longer one is dropped.
pub const MAX_PACKET_BYTES: usize = 1190;

/// The most types in a protocol.
pub(crate) const MAX_TYPES: usize = 1024;
/// The most words in one entity's values, in all resources together, or in a server's event.
pub(crate) const MAX_WORDS: usize = 1_000_000;
/// The most words in a client's event or input.
pub(crate) const MAX_CLIENT_WORDS: usize = 15_000;
/// The most entities that one client sees, counting those whose despawn it has yet to acknowledge.
pub(crate) const MAX_ENTITIES: u32 = 1 << 20;
/// The most words that a client holds for all of its entities.
pub(crate) const MAX_VIEW_WORDS: usize = 1 << 26;
/// How deeply a value nests.
pub(crate) const MAX_DEPTH: u32 = 128;

/// The most bytes of reliable messages that wait for a peer.
pub(crate) const MAX_BACKLOG_BYTES: usize = 8 << 20;
/// The most inputs that a client makes beyond the last one that the server has applied.
pub(crate) const MAX_UNAPPLIED_INPUTS: u64 = 256;

/// What a server takes from one client in a step. More is a flood.
pub(crate) const MAX_PACKETS_PER_STEP: u32 = 64;
pub(crate) const MAX_MESSAGES_PER_STEP: usize = 256;
/// A client is dropped once its steps of flooding outnumber its calm ones by this many.
pub(crate) const MAX_FLOODED_STEPS: u32 = 120;

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// The longest message that holds a value of this many words, each of which takes up to 34 bits.
pub(crate) const fn message_bytes(words: usize) -> usize {
    words * 17 / 4 + 8 * MAX_TYPES
}
