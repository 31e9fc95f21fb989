//! The bytes of a recording, which `docs/recording-format.md` specifies.

use std::fmt::Display;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::RollbackError;
use crate::changes::Writes;
use crate::edit::Edit;

pub(super) const MAGIC: [u8; 8] = *b"\x89SHOREC\n";
pub(super) const VERSION: u16 = 1;
pub(super) const HEADER_LEN: usize = MAGIC.len() + 2;

pub(super) const MAX_FILE_BYTES: u64 = 2 << 30;
/// A decoded step takes some tens of times its bytes, and one is decoded at a time.
pub(super) const MAX_STEP_BYTES: usize = 64 << 20;

/// The bytes of a frame besides its payload: the kind and length with their check, and the checksum.
pub(super) const FRAME_OVERHEAD: usize = HEAD_LEN + 8;
const HEAD_LEN: usize = 9;

/// The first byte of a frame.
pub(super) mod kind {
    pub(crate) const START: u8 = 1;
    pub(crate) const STEP: u8 = 2;
    pub(crate) const END: u8 = 3;
}

/// What comes before the save in the first frame.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    pub(super) step: u64,
    #[serde(with = "postcard::fixint::le")]
    pub(super) fingerprint: u64,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Step {
    /// Made before the step.
    pub(super) edits: Vec<Edit>,
    /// By player: the input as JSON, and whether the player is connected.
    pub(super) inputs: Vec<(String, bool)>,
    /// Of the state after the step.
    #[serde(with = "postcard::fixint::le")]
    pub(super) fingerprint: u64,
    pub(super) changes: Option<Vec<Writes>>,
}

pub(super) fn header() -> Vec<u8> {
    [&MAGIC[..], &VERSION.to_le_bytes()].concat()
}

/// `bytes` are a file's first, up to the length of a header.
pub(super) fn check_header(bytes: &[u8]) -> Result<(), RollbackError> {
    let Some(version) = bytes.strip_prefix(&MAGIC) else {
        let is_cut = !bytes.is_empty() && MAGIC.starts_with(bytes);
        return Err(if is_cut { cut_short() } else { RollbackError::Foreign });
    };
    match u16::from_le_bytes(version.try_into().map_err(|_| cut_short())?) {
        VERSION => Ok(()),
        0 => Err(damaged("it claims to have format 0")),
        found => Err(RollbackError::NewerFormat { found }),
    }
}

/// Frame number `index`. The caller has checked that the payload is within the file's limit.
pub(super) fn frame(index: u64, kind: u8, payload: &[u8]) -> Vec<u8> {
    let checksum = xxh3_64_with_seed(payload, index).to_le_bytes();
    [&head(kind, (payload.len() as u32).to_le_bytes())[..], payload, &checksum].concat()
}

/// The length has a check of its own, since a damaged one would pass for a file that was cut short.
fn head(kind: u8, [a, b, c, d]: [u8; 4]) -> [u8; HEAD_LEN] {
    let [e, f, g, h, ..] = xxh3_64(&[kind, a, b, c, d]).to_le_bytes();
    [kind, a, b, c, d, e, f, g, h]
}

/// Checks frame number `index`, with which `bytes` begin, and gives its kind and payload. It gives
/// `None` if the file was cut short there.
pub(super) fn read_frame(index: u64, bytes: &[u8]) -> Result<Option<(u8, &[u8])>, ()> {
    // After a power cut, a file system can leave zeros in place of the last bytes written.
    let mismatch = |check_end: usize| match bytes[check_end - 1..].iter().all(|&byte| byte == 0) {
        true => Ok(None),
        false => Err(()),
    };
    let Some((found, rest)) = bytes.split_first_chunk::<HEAD_LEN>() else { return Ok(None) };
    let [kind, a, b, c, d, ..] = *found;
    if *found != head(kind, [a, b, c, d]) {
        return mismatch(HEAD_LEN);
    }
    let body = rest.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize);
    let Some((payload, checksum)) =
        body.and_then(|(payload, rest)| Some((payload, rest.first_chunk()?)))
    else {
        return Ok(None);
    };
    if u64::from_le_bytes(*checksum) != xxh3_64_with_seed(payload, index) {
        return mismatch(FRAME_OVERHEAD + payload.len());
    }
    Ok(Some((kind, payload)))
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("the format's own types have known lengths")
}

pub(super) fn cut_short() -> RollbackError {
    damaged("it is cut short before the end of its starting save")
}

pub(super) fn damaged(reason: impl Display) -> RollbackError {
    RollbackError::Damaged { reason: reason.to_string() }
}
