//! What decoded data counts towards `Limits::bytes`. Saves and loads use the same figures.

use shoal_comp::Descriptor;

/// About what a chunk of `rows` entities takes, besides its columns.
pub(crate) fn chunk_memory(rows: usize) -> u64 {
    256 + 8 * rows as u64
}

/// About what a page of `rows` values takes.
pub(crate) fn column_memory(descriptor: &Descriptor, rows: usize) -> u64 {
    let stamps = if descriptor.is_tracked() { 16 } else { 0 };
    128 + (descriptor.layout().size() as u64 + stamps) * rows as u64
}
