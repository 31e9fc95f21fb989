//! What decoded data counts towards `Limits::bytes`. Saves and loads use the same figures.

use shoal_comp::Descriptor;

use crate::SaveError;

/// About what a chunk of `rows` entities takes, besides its columns.
pub(crate) fn chunk_memory(rows: usize) -> u64 {
    256 + 8 * rows as u64
}

/// About what a page of `rows` values takes.
pub(crate) fn column_memory(descriptor: &Descriptor, rows: usize) -> u64 {
    let stamps = if descriptor.is_tracked() { 16 } else { 0 };
    128 + (descriptor.layout().size() as u64 + stamps) * rows as u64
}

/// About what `count` decoded values take, each in a box of its own.
pub(crate) fn boxed_memory(descriptor: &Descriptor, count: usize) -> u64 {
    (32 + descriptor.layout().size() as u64) * count as u64
}

/// About what an entry of `section` takes before it is decoded, besides its bytes.
pub(crate) fn entry_memory(section: &str) -> u64 {
    256 + section.len() as u64
}

/// About what a record of a patch takes, which lists so many entities, besides its bytes.
pub(crate) fn record_memory(entities: usize) -> u64 {
    128 + 8 * entities as u64
}

/// Checks the number of chunks in one save. A store can address 2²⁰ - 1, and needs some to go on.
pub(crate) fn check_chunks(chunks: usize) -> Result<(), SaveError> {
    const MAX_CHUNKS: usize = (1 << 20) - (1 << 16);
    if chunks > MAX_CHUNKS {
        return Err(SaveError::damaged(format_args!("it has more than {MAX_CHUNKS} chunks")));
    }
    Ok(())
}
